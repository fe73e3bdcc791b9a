// CUDA arrays: device memory in the opaque layout that textures and surfaces read best.
#pragma once

#include <cstddef>
#include <pitchkit/core/pixel.hpp>
#include <pitchkit/core/view.hpp>
#include <pitchkit/runtime/owned.hpp>

namespace pitchkit {
namespace detail {

template <Pixel T>
cudaChannelFormatDesc channel_format() {
  using Channel = scalar_t<T>;
  constexpr int channels = channels_v<T>;
  constexpr int bits = 8 * sizeof(Channel);
  static_assert(channels != 3 && channels <= 4 && bits <= 32, "a texel has 1, 2 or 4 channels of up to 32 bits");
  constexpr auto integer = std::is_signed_v<Channel> ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
  return {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 2 ? bits : 0,
          std::integral<Channel> ? integer : cudaChannelFormatKindFloat};
}

/// In elements, with `absent` for the axes that `extent` lacks.
template <int N>
cudaExtent cuda_extent(const Extent<N>& extent, std::size_t absent) {
  const auto size = [&](int inner) { return inner < N ? static_cast<std::size_t>(extent[N - 1 - inner]) : absent; };
  return {size(0), size(1), size(2)};
}

}  // namespace detail

/// A box of a CUDA array that something else owns. `copy` takes it as a source or destination.
template <class T, int N>
class CudaArrayView {
  static_assert(N <= 3, "a CUDA array has one to three axes");

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  static constexpr int rank = N;

  CudaArrayView() = default;

  /// All of an array of `context`, such as one mapped from a graphics API.
  /// Throws `ShapeError` if it has another rank or size of element.
  explicit CudaArrayView(cudaArray_t handle, ContextRef context = ContextRef::current())
      : handle_(handle), context_(context.get()) {
    const ContextScope scope(context);
    cudaChannelFormatDesc format{};
    cudaExtent size{};
    detail::check(cudaArrayGetInfo(&format, &size, nullptr, handle), "cudaArrayGetInfo");
    const std::size_t sizes[] = {size.width, size.height, size.depth};
    const int axes = 1 + (size.height > 0 ? 1 : 0) + (size.depth > 0 ? 1 : 0);
    const auto bytes = static_cast<std::size_t>(format.x + format.y + format.z + format.w) / 8;
    if (axes != N || bytes != sizeof(T)) {
      detail::fail<ShapeError>("the CUDA array has ", axes, " axes of ", bytes, "-byte elements, not ", N, " of ",
                               sizeof(T), "-byte ones");
    }
    for (int inner = 0; inner < N; ++inner) extent_[N - 1 - inner] = static_cast<std::int64_t>(sizes[inner]);
  }

  [[nodiscard]] cudaArray_t get() const { return handle_; }
  [[nodiscard]] ContextRef context() const { return context_; }
  [[nodiscard]] Extent<N> extent() const { return extent_; }
  [[nodiscard]] Index origin() const { return origin_; }
  [[nodiscard]] CudaArrayView box() const { return *this; }

  /// Throws `ShapeError` if the region does not fit.
  [[nodiscard]] CudaArrayView roi(const Region& region) const {
    CudaArrayView part = *this;
    part.extent_ = DeviceView<T, N>::unchecked(nullptr, {extent_}).roi(region).extent();
    part.origin_ = {origin_.x + region.x, origin_.y + region.y, origin_.z + region.z};
    return part;
  }

 private:
  template <class, int>
  friend class CudaArray;

  CudaArrayView(cudaArray_t handle, CUcontext context, const Extent<N>& extent)
      : handle_(handle), context_(context), extent_(extent) {}

  cudaArray_t handle_ = nullptr;
  CUcontext context_ = nullptr;
  Extent<N> extent_;
  Index origin_;
};

/// Owns an uninitialised CUDA array of the current context, for textures and surfaces. Freeing waits for the context.
template <class T, int N>
class CudaArray {
 public:
  CudaArray() = default;

  /// Throws `ShapeError` for a negative size, `CudaError` for one beyond the GPU's limits, and `OutOfMemory`.
  explicit CudaArray(const Extent<N>& extent) : extent_(detail::make_layout<T>(extent).extent) {
    if (element_count(extent) == 0) return;
    const cudaChannelFormatDesc format = detail::channel_format<T>();
    array_ = {detail::concat("allocating a CUDA array of ", extent).c_str(), [&](cudaArray_t* array) {
                return cudaMalloc3DArray(array, &format, detail::cuda_extent(extent, 0), cudaArraySurfaceLoadStore);
              }};
  }

  CudaArray(CudaArray&& other) noexcept : array_(std::move(other.array_)), extent_(std::exchange(other.extent_, {})) {}
  CudaArray& operator=(CudaArray&& other) noexcept {
    array_ = std::move(other.array_);
    extent_ = std::exchange(other.extent_, {});
    return *this;
  }
  ~CudaArray() = default;

  [[nodiscard]] cudaArray_t get() const { return array_.get(); }
  [[nodiscard]] ContextRef context() const { return array_.context(); }
  [[nodiscard]] Extent<N> extent() const { return extent_; }

  /// A view of the whole.
  [[nodiscard]] CudaArrayView<T, N> box() & { return {get(), array_.context(), extent_}; }
  [[nodiscard]] CudaArrayView<const T, N> box() const& { return {get(), array_.context(), extent_}; }
  void box() const&& = delete;  // the view would dangle: give the array a name first

  [[nodiscard]] auto roi(const Region& region) & { return box().roi(region); }
  [[nodiscard]] auto roi(const Region& region) const& { return box().roi(region); }
  void roi(const Region&) const&& = delete;  // the view would dangle: give the array a name first

 private:
  detail::Owned<cudaArray_t, cudaFreeArray> array_;
  Extent<N> extent_;
};

/// A `CudaArray` or a `CudaArrayView`.
template <class Array>
concept CudaArrayLike = requires(Array& array) { array.box().origin(); };

}  // namespace pitchkit
