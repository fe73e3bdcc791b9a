// Where the elements of a pitched array lie, whatever their type.
#pragma once

#include <pitchkit/core/extent.hpp>

#ifndef __CUDACC_RTC__
#include <pitchkit/core/error.hpp>
#endif

namespace pitchkit {

/// Sizes and byte strides, outermost first. The last stride is the size of an element: rows are contiguous.
template <int N>
struct Layout {
  Extent<N> extent{};
  std::int64_t stride[N]{};
};

/// The bytes from the first element's start to the last one's end; 0 if there are none.
template <int N>
PITCHKIT_HOST_DEVICE constexpr std::int64_t span_bytes(const Layout<N>& layout) {
  std::int64_t span = layout.stride[N - 1];
  for (int axis = 0; axis < N; ++axis) {
    if (layout.extent[axis] == 0) return 0;
    span += (layout.extent[axis] - 1) * layout.stride[axis];
  }
  return span;
}

namespace detail {

#ifndef __CUDACC_RTC__
/// Throws `ShapeError` if a size is negative, the bytes overflow, or a pitch is misaligned or makes rows overlap.
template <int N>
void check_layout(const Layout<N>& layout, std::int64_t alignment) {
  const std::int64_t element_size = layout.stride[N - 1];
  std::int64_t inner_span = element_size;
  for (int axis = N - 1; axis >= 0; --axis) {
    const std::int64_t size = layout.extent[axis];
    const std::int64_t pitch = layout.stride[axis];
    if (size < 0) fail<ShapeError>("the extent ", layout.extent, " has a negative size");
    if (size == 0) inner_span = 0;
    if (size <= 1 || inner_span == 0) continue;
    if (pitch < inner_span) {
      fail<ShapeError>("a pitch of ", pitch, " bytes is less than the ", inner_span, " that each ",
                       axis == N - 2 ? "row" : "slice", " of ", layout.extent, " takes");
    }
    if (pitch % alignment != 0) {
      fail<ShapeError>("a pitch of ", pitch, " bytes is no multiple of the element's alignment, ", alignment);
    }
    std::int64_t whole = 0;
    if (__builtin_mul_overflow(size, pitch, &whole)) {
      fail<ShapeError>("the size of ", layout.extent, " elements of ", element_size, " bytes overflows 63 bits");
    }
    inner_span += whole - pitch;
  }
}
#endif

/// The layout of `T`s with the given pitches, the rows' first. Axes without one follow each other without a gap.
/// On the host, throws as `check_layout` does.
template <class T, int N, std::same_as<Bytes>... Pitches>
PITCHKIT_HOST_DEVICE Layout<N> make_layout(const Extent<N>& extent, Pitches... pitches) {
  constexpr int given = sizeof...(Pitches);
  static_assert(given < N, "give at most one pitch for each axis but the width, the rows' first");
  const std::int64_t strides[] = {sizeof(T), pitches.count...};
  Layout<N> layout{extent};
  std::uint64_t gapless = 0;  // unsigned: check_layout reports an overflow before it reads the wrapped value
  for (int axis = N - 1; axis >= 0; --axis) {
    layout.stride[axis] = N - 1 - axis <= given ? strides[N - 1 - axis] : static_cast<std::int64_t>(gapless);
    gapless = static_cast<std::uint64_t>(layout.stride[axis]) * static_cast<std::uint64_t>(extent[axis]);
  }
  PITCHKIT_ON_HOST(check_layout(layout, alignof(T)));
  return layout;
}

}  // namespace detail
}  // namespace pitchkit
