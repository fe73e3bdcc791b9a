// Views described as other libraries describe arrays: by flat indices, and by strides counted in elements.
#pragma once

#include <pitchkit/core/view.hpp>

namespace pitchkit::detail {

/// The start of row number `row`, where all axes outside the width count as one.
template <class T, int N, Space S>
PITCHKIT_HOST_DEVICE T* row_at(const View<T, N, S>& view, [[maybe_unused]] std::int64_t row) {
  std::int64_t offset = 0;
  if constexpr (N > 1) {
    PITCHKIT_UNROLL
    for (int axis = N - 2; axis > 0; --axis) {
      const std::int64_t size = view.extent()[axis];
      const std::int64_t outer = row < size ? 0 : row / size;
      offset += (row - (outer * size)) * view.layout().stride[axis];
      row = outer;
    }
    offset += row * view.layout().stride[0];
  }
  return add_bytes(view.data(), offset);
}

/// The stride along `axis` in units of `unit` bytes; where it means nothing, that of a packed array. Throws
/// `ShapeError` if it is no whole number.
template <int N>
std::int64_t stride_in_units(const char* what, const Layout<N>& layout, int axis, std::int64_t unit) {
  if (axis < N - 1 && (layout.extent[axis] <= 1 || element_count(layout.extent) == 0)) {
    return stride_in_units(what, layout, axis + 1, unit) * max<std::int64_t>(layout.extent[axis + 1], 1);
  }
  if (layout.stride[axis] % unit != 0) {
    fail<ShapeError>(what, ": strides are counted in elements, and a pitch of ", layout.stride[axis],
                     " bytes is no whole number of ", unit, "-byte ones; copy the view into a pitchkit array");
  }
  return layout.stride[axis] / unit;
}

/// The view whose stride along each axis is `stride_of(axis)` units of `unit` bytes. Throws `ShapeError` unless rows
/// are contiguous and the axes nest, outermost first.
template <class T, int N, Space S, class StrideOf>
View<T, N, S> strided_view(const char* what, T* data, const Extent<N>& extent, std::int64_t unit, StrideOf stride_of) {
  Layout<N> layout = make_layout<T>(extent);
  std::int64_t inner_span = sizeof(T);
  for (int axis = N - 1; axis >= 0 && element_count(extent) > 0; --axis) {
    layout.stride[axis] = inner_span;
    if (extent[axis] == 1) continue;
    const std::int64_t stride = stride_of(axis);
    std::int64_t whole = 0;
    if (__builtin_mul_overflow(stride, unit, &layout.stride[axis]) ||
        __builtin_mul_overflow(layout.stride[axis], extent[axis], &whole)) {
      fail<ShapeError>(what, ": the stride of axis ", axis, ", ", stride, ", overflows 63 bits");
    }
    if (axis == N - 1 ? layout.stride[axis] != inner_span : layout.stride[axis] < inner_span) {
      fail<ShapeError>(what, ": the stride of axis ", axis, " is ", stride, " but must be ",
                       axis == N - 1 ? "" : "at least ", inner_span / unit, "; make a contiguous copy first");
    }
    inner_span += whole - layout.stride[axis];
  }
  check_layout(layout, alignof(T));
  return View<T, N, S>::unchecked(View<T, N, S>(data, extent).data(), layout);  // the inner view checks the pointer
}

}  // namespace pitchkit::detail
