// To and from DLPack 1.x, without a copy. A pixel's channels are the tensor's last axis. DLPack carries no stream, so
// ordering the two sides' work is the caller's part.
#pragma once

#include <pitchkit/interop/dlpack_types.hpp>
#include <pitchkit/interop/strides.hpp>
#include <pitchkit/runtime/device.hpp>
#include <pitchkit/runtime/pointer_facts.hpp>

namespace pitchkit {
namespace detail {

/// Throws `ShapeError` unless the tensor holds `N` axes of `P` in space `S`.
template <class P, int N, Space S>
void check_description(const DLTensor& tensor) {
  static_assert(S != Space::mapped, "DLPack does not say whether memory is mapped: ask for Space::pinned");
  const DLDeviceType device = tensor.device.device_type;
  if (device != dlpack_device(S) && !(S == Space::device && device == kDLCUDAManaged) &&
      !(S == Space::host && device == kDLCUDAHost)) {
    fail<ShapeError>("from_dlpack: the device is ", dlpack_name(device), " but must be ",
                     dlpack_name(dlpack_device(S)));
  }
  constexpr DLDataType type = dlpack_type<P>();
  if (tensor.dtype.code != type.code || tensor.dtype.bits != type.bits || tensor.dtype.lanes != 1) {
    fail<ShapeError>("from_dlpack: the type is ", dlpack_name(tensor.dtype), " but must be ", dlpack_name(type));
  }
  if (tensor.ndim != dlpack_rank<P, N>) {
    fail<ShapeError>("from_dlpack: the rank is ", tensor.ndim, " but must be ", dlpack_rank<P, N>,
                     Scalar<P> ? "" : ", with the channels last");
  }
  if (tensor.shape == nullptr) fail<ShapeError>("from_dlpack: the tensor has no shape");
  if (!Scalar<P> && tensor.shape[N] != channels_v<P>) {
    fail<ShapeError>("from_dlpack: the last axis has ", tensor.shape[N], " channels but must have ", channels_v<P>);
  }
}

/// A tensor, with what it points to.
template <class Owner, int Rank>
struct Exported {
  DLManagedTensorVersioned tensor;
  std::int64_t shape[Rank]{};
  std::int64_t strides[Rank]{};
  Owner owner{};
};

}  // namespace detail

/// A view of a tensor that stays its owner's. Throws `ShapeError`, and names it, if the device, type, rank or a stride
/// is not what the view needs: rows must be contiguous, and may be padded.
template <class T, int N, Space S = Space::device>
View<T, N, S> from_dlpack(const DLTensor& tensor) {
  using P = std::remove_const_t<T>;
  detail::check_description<P, N, S>(tensor);
  Extent<N> extent;
  for (int axis = 0; axis < N; ++axis) extent[axis] = tensor.shape[axis];
  T* const data =
      tensor.data == nullptr ? nullptr : detail::add_bytes(static_cast<T*>(tensor.data), tensor.byte_offset);
  if (tensor.strides == nullptr) return {data, extent};
  if (channels_v<P> > 1 && element_count(extent) > 0 && tensor.strides[N] != 1) {
    detail::fail<ShapeError>("from_dlpack: the stride of the channels is ", tensor.strides[N], " but must be 1");
  }
  return detail::strided_view<T, N, S>("from_dlpack", data, extent, sizeof(scalar_t<P>),
                                       [&](int axis) { return tensor.strides[axis]; });
}

/// The same; it also refuses another major version, and a read-only tensor unless `T` is const.
template <class T, int N, Space S = Space::device>
View<T, N, S> from_dlpack(const DLManagedTensorVersioned& tensor) {
  if (tensor.version.major != DLPACK_MAJOR_VERSION) {
    detail::fail<ShapeError>("from_dlpack: the version is ", tensor.version.major, ".x but must be 1.x");
  }
  if (!std::is_const_v<T> && (tensor.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    detail::fail<ShapeError>("from_dlpack: the tensor is read-only, so ask for const elements");
  }
  return pitchkit::from_dlpack<T, N, S>(tensor.dl_tensor);
}

/// Owns a tensor, and serves as an array. Move-only. Work on it must be over before its end, as its deleter decides
/// whether freeing waits.
template <class T, int N, Space S = Space::device>
class DlpackArray {
 public:
  DlpackArray() = default;

  /// Throws as `from_dlpack` does, and then leaves `tensor` with the caller.
  explicit DlpackArray(DlpackTensor&& tensor) {
    if (!tensor) detail::fail<ShapeError>("from_dlpack: the tensor is null");
    view_ = from_dlpack<T, N, S>(*tensor);
    tensor_ = std::move(tensor);
  }

  [[nodiscard]] View<T, N, S> view() const& { return tensor_ ? view_ : View<T, N, S>(); }
  [[nodiscard]] View<T, N, S> view() const&& {
    static_assert(sizeof(T) == 0, "a view of a temporary tensor would dangle: give it a name first");
    return {};
  }
  [[nodiscard]] T* data() const { return view().data(); }
  [[nodiscard]] Extent<N> extent() const { return view().extent(); }
  [[nodiscard]] Layout<N> layout() const { return view().layout(); }
  [[nodiscard]] std::int64_t size() const { return view().size(); }

 private:
  DlpackTensor tensor_;
  View<T, N, S> view_;
};

/// An array given as an rvalue is moved into the tensor, whose deleter frees it. A view or a named array is only
/// described, and must outlive the tensor. Const elements make it read-only.
template <Viewable Source>
DlpackTensor to_dlpack(Source&& source) {
  static_assert(!std::is_const_v<Source> || std::is_copy_constructible_v<Source>,
                "a const array cannot be given away: pass it without std::move");
  using Given = view_t<Source>;
  using P = typename Given::value_type;
  constexpr int rank = detail::dlpack_rank<P, Given::rank>;
  constexpr bool takes = !std::is_lvalue_reference_v<Source>;
  using Holder = detail::Exported<std::conditional_t<takes, std::remove_cvref_t<Source>, Given>, rank>;

  const Given view = source.view();
  auto holder = std::make_unique<Holder>();
  holder->shape[rank - 1] = channels_v<P>;
  holder->strides[rank - 1] = 1;
  for (int axis = 0; axis < Given::rank; ++axis) {
    holder->shape[axis] = view.extent()[axis];
    holder->strides[axis] = detail::stride_in_units("to_dlpack", view.layout(), axis, sizeof(scalar_t<P>));
  }
  DLDevice device{detail::dlpack_device(Given::space), 0};
  if constexpr (Given::space == Space::device) {
    device.device_id = view.empty() ? current_device() : detail::pointer_facts(view.data()).device;
  }
  if constexpr (takes) holder->owner = std::forward<Source>(source);
  holder->tensor = DLManagedTensorVersioned{
      .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
      .manager_ctx = holder.get(),
      .deleter = [](DLManagedTensorVersioned* self) { delete static_cast<Holder*>(self->manager_ctx); },
      .flags = std::is_const_v<typename Given::element_type> ? DLPACK_FLAG_BITMASK_READ_ONLY : 0,
      .dl_tensor = {const_cast<P*>(view.data()), device, rank, detail::dlpack_type<P>(), holder->shape, holder->strides,
                    0}};
  return DlpackTensor(&holder.release()->tensor);
}

}  // namespace pitchkit
