// Sizes, positions and regions, counted in elements.
#pragma once

#include <pitchkit/core/config.hpp>

#ifndef __CUDACC_RTC__
#include <ostream>
#endif

namespace pitchkit {
namespace detail {

/// As an aggregate's first member, refuses `{1080, 1920}` and so leaves only `{.width = 1920, .height = 1080}`.
struct NameTheSizes {
  NameTheSizes() = default;
  template <std::integral Size>
  PITCHKIT_HOST_DEVICE constexpr NameTheSizes(Size /*size*/) {  // NOLINT(google-explicit-constructor)
    static_assert(sizeof(Size) == 0, "name the sizes, as in {.width = 1920, .height = 1080}, or use pk::shape");
  }
};

}  // namespace detail

/// The sizes of an array. `extent[axis]` counts axes outermost first, so the last is the width.
/// Ranks 1 to 3 name their sizes, as in `{.width = 1920, .height = 1080}`; `shape` makes any rank.
template <int N>
struct Extent {
  static_assert(N > 0, "an extent has at least one axis");
  detail::NameTheSizes named{};
  std::int64_t outer[N - 3]{};  ///< the axes outside the depth, outermost first
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t depth = 0;

  PITCHKIT_HOST_DEVICE constexpr std::int64_t& operator[](int axis) { return size_along(*this, axis); }
  PITCHKIT_HOST_DEVICE constexpr std::int64_t operator[](int axis) const { return size_along(*this, axis); }

 private:
  template <class Self>
  static PITCHKIT_HOST_DEVICE constexpr auto& size_along(Self& self, int axis) {
    if (axis < N - 3) return self.outer[axis];
    if (axis == N - 3) return self.depth;
    return axis == N - 2 ? self.height : self.width;
  }
};

template <>
struct Extent<1> {
  detail::NameTheSizes named{};
  std::int64_t width = 0;

  PITCHKIT_HOST_DEVICE constexpr std::int64_t& operator[](int /*axis*/) { return width; }
  PITCHKIT_HOST_DEVICE constexpr std::int64_t operator[](int /*axis*/) const { return width; }
};

template <>
struct Extent<2> {
  detail::NameTheSizes named{};
  std::int64_t width = 0;
  std::int64_t height = 0;

  PITCHKIT_HOST_DEVICE constexpr std::int64_t& operator[](int axis) { return axis == 0 ? height : width; }
  PITCHKIT_HOST_DEVICE constexpr std::int64_t operator[](int axis) const { return axis == 0 ? height : width; }
};

template <>
struct Extent<3> {
  detail::NameTheSizes named{};
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t depth = 0;

  PITCHKIT_HOST_DEVICE constexpr std::int64_t& operator[](int axis) {
    if (axis == 0) return depth;
    return axis == 1 ? height : width;
  }
  PITCHKIT_HOST_DEVICE constexpr std::int64_t operator[](int axis) const {
    if (axis == 0) return depth;
    return axis == 1 ? height : width;
  }
};

/// An extent from its sizes, outermost first, as NumPy writes a shape.
template <std::integral... Sizes>
PITCHKIT_HOST_DEVICE constexpr Extent<sizeof...(Sizes)> shape(Sizes... sizes) {
  Extent<sizeof...(Sizes)> extent;
  int axis = 0;
  ((extent[axis++] = static_cast<std::int64_t>(sizes)), ...);
  return extent;
}

/// The product of the sizes.
template <int N>
PITCHKIT_HOST_DEVICE constexpr std::int64_t element_count(const Extent<N>& extent) {
  std::uint64_t count = 1;  // unsigned: the sizes of an empty extent may be huge
  for (int axis = 0; axis < N; ++axis) count *= static_cast<std::uint64_t>(extent[axis]);
  return static_cast<std::int64_t>(count);
}

template <int N>
PITCHKIT_HOST_DEVICE constexpr bool operator==(const Extent<N>& a, const Extent<N>& b) {
  for (int axis = 0; axis < N; ++axis) {
    if (a[axis] != b[axis]) return false;
  }
  return true;
}

/// A position in an image or a volume.
struct Index {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t z = 0;  ///< the slice of a volume, or the image of the innermost batch
};

/// As a size in a `Region`: everything from the region's corner on.
inline constexpr std::int64_t to_the_end = std::numeric_limits<std::int64_t>::max();

/// A rectangle or box in an array's innermost axes, as in `{.x = 8, .y = 8, .width = 64, .height = 32}`.
struct Region {
  detail::NameTheSizes named{};
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t z = 0;
  std::int64_t width = to_the_end;
  std::int64_t height = to_the_end;
  std::int64_t depth = to_the_end;
};

/// A distance in bytes, such as a pitch, so that it is never taken for a number of elements.
struct Bytes {
  template <std::integral Integer>
  PITCHKIT_HOST_DEVICE constexpr explicit Bytes(Integer bytes) : count(static_cast<std::int64_t>(bytes)) {}

  std::int64_t count;
};

#ifndef __CUDACC_RTC__
/// Prints ranks 1 to 3 width first, as "1920x1080", and higher ranks as "shape(8, 3, 224, 224)".
template <int N>
std::ostream& operator<<(std::ostream& out, const Extent<N>& extent) {
  if constexpr (N <= 3) {
    for (int axis = N - 1; axis >= 0; --axis) out << extent[axis] << (axis > 0 ? "x" : "");
  } else {
    for (int axis = 0; axis < N; ++axis) out << (axis == 0 ? "shape(" : ", ") << extent[axis];
    out << ')';
  }
  return out;
}
#endif

}  // namespace pitchkit
