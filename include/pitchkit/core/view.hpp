// Non-owning views of pitched arrays.
//
// Define `PITCHKIT_CHECK_BOUNDS`, for the whole program, to check every index. One outside the view then throws
// `ShapeError` on the host; in a kernel it is printed and stops the kernel, so the next wait throws `CudaError`.
#pragma once

#include <pitchkit/core/layout.hpp>
#include <pitchkit/core/math.hpp>
#include <pitchkit/core/space.hpp>

#if defined(PITCHKIT_CHECK_BOUNDS) && !defined(__CUDACC_RTC__)
#include <cstdio>
#endif

namespace pitchkit {

/// `N` axes of `T` in memory that something else owns. Trivially copyable: pass it to kernels by value.
/// Like a pointer, a const view still writes; a view of `const T` does not.
/// In host code, whatever makes a view throws `ShapeError` for sizes, pitches or regions that do not fit.
template <class T, int N, Space S>
class View {
  static_assert(std::is_trivially_copyable_v<T>, "elements must be trivially copyable");

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  static constexpr int rank = N;
  static constexpr Space space = S;

  /// An empty view.
  PITCHKIT_HOST_DEVICE constexpr View() { layout_.stride[N - 1] = sizeof(T); }

  /// Views foreign memory. `pitches` are the rows', then the slices' and so on; axes without one are packed.
  template <std::same_as<Bytes>... Pitches>
  PITCHKIT_HOST_DEVICE View(T* data, const Extent<N>& extent, Pitches... pitches)
      : data_(data), layout_(detail::make_layout<T>(extent, pitches...)) {
    PITCHKIT_ON_HOST(check_pointer());
  }

  /// Adds `const`, or forgets that memory is pinned or mapped.
  template <class U, Space From>
    requires((std::same_as<U, T> || std::same_as<const U, T>) && converts_to(From, S))
  PITCHKIT_HOST_DEVICE View(const View<U, N, From>& other)  // NOLINT(google-explicit-constructor)
      : data_(other.data()), layout_(other.layout()) {}

  /// A view of a layout that is known to be valid. Checks nothing.
  static PITCHKIT_HOST_DEVICE View unchecked(T* data, const Layout<N>& layout) {
    View view;
    view.data_ = data;
    view.layout_ = layout;
    return view;
  }

  [[nodiscard]] PITCHKIT_HOST_DEVICE T* data() const { return data_; }
  [[nodiscard]] PITCHKIT_HOST_DEVICE const Layout<N>& layout() const { return layout_; }
  [[nodiscard]] PITCHKIT_HOST_DEVICE Extent<N> extent() const { return layout_.extent; }
  [[nodiscard]] PITCHKIT_HOST_DEVICE std::int64_t size() const { return element_count(layout_.extent); }
  [[nodiscard]] PITCHKIT_HOST_DEVICE bool empty() const { return size() == 0; }
  [[nodiscard]] PITCHKIT_HOST_DEVICE View view() const { return *this; }

  /// The bytes from one row to the next.
  [[nodiscard]] PITCHKIT_HOST_DEVICE std::int64_t pitch() const {
    if constexpr (N == 1) {
      return layout_.extent.width * layout_.stride[0];
    } else {
      return layout_.stride[N - 2];
    }
  }

  /// The element at the given indices, outermost first: `image(y, x)`, `volume(z, y, x)`.
  template <std::integral... Indices>
  PITCHKIT_HOST_DEVICE T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == N, "give one index for each axis, outermost first");
    const std::int64_t index[] = {static_cast<std::int64_t>(indices)...};
    for (int axis = 0; axis < N; ++axis) check_bounds(axis, index[axis], 1);
    std::int64_t offset = 0;
    for (int axis = 0; axis < N - 1; ++axis) offset += index[axis] * layout_.stride[axis];
    return detail::add_bytes(data_, offset)[index[N - 1]];
  }

  /// The element at a position, of which the axes that the view lacks are ignored.
  PITCHKIT_HOST_DEVICE T& operator()(const Index& at) const
    requires(N <= 3)
  {
    if constexpr (N == 1) {
      return (*this)(at.x);
    } else if constexpr (N == 2) {
      return (*this)(at.y, at.x);
    } else {
      return (*this)(at.z, at.y, at.x);
    }
  }

  /// `count` positions along one axis from `first` on, and all of the other axes.
  [[nodiscard]] PITCHKIT_HOST_DEVICE View narrow(int axis, std::int64_t first, std::int64_t count = to_the_end) const {
    PITCHKIT_ON_HOST(check_range(axis, first, count));
    check_bounds(axis, first, count == to_the_end ? 0 : count);
    Layout<N> layout = layout_;
    layout.extent[axis] = count == to_the_end ? layout.extent[axis] - first : count;
    return unchecked(empty() ? data_ : detail::add_bytes(data_, first * layout.stride[axis]), layout);
  }

  /// A rectangle or box of the innermost axes, and all of the axes outside them.
  [[nodiscard]] PITCHKIT_HOST_DEVICE View roi(const Region& region) const {
    const std::int64_t first[] = {region.x, region.y, region.z};
    const std::int64_t count[] = {region.width, region.height, region.depth};
    View part = *this;
    for (int inner = 0; inner < 3; ++inner) {
      if (inner < N) {
        part = part.narrow(N - 1 - inner, first[inner], count[inner]);
      } else {
        PITCHKIT_ON_HOST(check_absent_axis(inner, first[inner], count[inner]));
      }
    }
    return part;
  }

  /// What lies at one index of the outermost axis: an image of a stack, or a row of an image.
  [[nodiscard]] PITCHKIT_HOST_DEVICE auto slice(std::int64_t index) const
    requires(N > 1)
  {
    Layout<N - 1> layout;
    for (int axis = 1; axis < N; ++axis) {
      layout.extent[axis - 1] = layout_.extent[axis];
      layout.stride[axis - 1] = layout_.stride[axis];
    }
    return View<T, N - 1, S>::unchecked(narrow(0, index, 1).data(), layout);
  }

 private:
  PITCHKIT_HOST_DEVICE void check_bounds([[maybe_unused]] int axis, [[maybe_unused]] std::int64_t first,
                                         [[maybe_unused]] std::int64_t count) const {
#ifdef PITCHKIT_CHECK_BOUNDS
    const std::int64_t size = layout_.extent[axis];
    if (first >= 0 && count >= 0 && count <= size - first) return;
#if defined(__CUDA_ARCH__) || defined(__CUDACC_RTC__)
    printf("pitchkit: index %lld is outside axis %d, of size %lld\n",
           static_cast<long long>(first < 0 ? first : first + count - 1), axis, static_cast<long long>(size));
    __trap();
#else
    detail::fail<ShapeError>(axis_name(N - 1 - axis), " = ", first, " is outside a view of ", extent());
#endif
#endif
  }

#ifndef __CUDACC_RTC__
  void check_pointer() const {
    if (data_ == nullptr && !empty()) detail::fail<ShapeError>("a view of ", extent(), " has a null pointer");
    if (reinterpret_cast<std::uintptr_t>(data_) % alignof(T) != 0) {
      detail::fail<ShapeError>("the pointer ", static_cast<const void*>(data_), " is not aligned to the ", alignof(T),
                               " bytes that its elements need");
    }
  }

  void check_range(int axis, std::int64_t first, std::int64_t count) const {
    if (axis < 0 || axis >= N) detail::fail<ShapeError>("there is no axis ", axis, " in ", extent());
    const std::int64_t size = layout_.extent[axis];
    if (first < 0 || first > size) {
      detail::fail<ShapeError>(axis_name(N - 1 - axis), " = ", first, " is outside 0 to ", size);
    }
    if (count != to_the_end && (count < 0 || count > size - first)) {
      detail::fail<ShapeError>(count, " elements from ", axis_name(N - 1 - axis), " = ", first, " do not fit in the ",
                               size, " that there are");
    }
  }

  void check_absent_axis(int inner, std::int64_t first, std::int64_t count) const {
    if (first != 0 || (count != 1 && count != to_the_end)) {
      detail::fail<ShapeError>("the region has a range in ", axis_name(inner), ", an axis that ", extent(), " lacks");
    }
  }

  static std::string axis_name(int inner) {
    return inner < 3 ? std::string(1, "xyz"[inner]) : detail::concat("index ", N - 1 - inner);
  }
#endif

  T* data_ = nullptr;
  Layout<N> layout_;
};

template <class T, int N>
using HostView = View<T, N, Space::host>;
template <class T, int N>
using PinnedView = View<T, N, Space::pinned>;
template <class T, int N>
using MappedView = View<T, N, Space::mapped>;
template <class T, int N>
using DeviceView = View<T, N, Space::device>;

/// An array or a view.
template <class Array>
concept Viewable = requires(Array& array) { decltype(array.view())::space; };

namespace detail {

/// A class, because nvcc 12.1 takes an alias of a bare `decltype` for `std::ranges::range_reference_t`.
template <class Array>
struct ViewOf {
  using type = decltype(std::declval<Array&>().view());
};

}  // namespace detail

/// The view that an array or view gives.
template <Viewable Array>
using view_t = typename detail::ViewOf<Array>::type;

/// A view of the same elements that cannot write them.
template <class T, int N, Space S>
PITCHKIT_HOST_DEVICE View<const T, N, S> read_only(const View<T, N, S>& view) {
  return view;
}

}  // namespace pitchkit
