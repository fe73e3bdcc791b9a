// To and from `cuda::std::mdspan`. Both count axes outermost first, so `span(y, x)` is `view(y, x)`.
#pragma once

#include <cuda/std/array>
#include <cuda/std/mdspan>
#include <pitchkit/interop/strides.hpp>

namespace pitchkit {

template <class T, int N>
using Mdspan = cuda::std::mdspan<T, cuda::std::dextents<std::int64_t, N>, cuda::std::layout_stride>;

/// The same elements as an `Mdspan`. Throws `ShapeError` if a pitch is no whole number of them, which only views of
/// foreign memory can have.
template <Viewable Array>
auto to_mdspan(Array&& array) {
  const auto view = std::forward<Array>(array).view();
  constexpr int rank = view_t<Array>::rank;
  using Span = Mdspan<typename view_t<Array>::element_type, rank>;
  cuda::std::array<std::int64_t, rank> sizes{};
  cuda::std::array<std::int64_t, rank> strides{};
  for (int axis = 0; axis < rank; ++axis) {
    sizes[axis] = view.extent()[axis];
    strides[axis] = detail::stride_in_units("to_mdspan", view.layout(), axis, sizeof(*view.data()));
  }
  return Span(view.data(), typename Span::mapping_type(typename Span::extents_type(sizes), strides));
}

/// The same elements as a view. An mdspan does not say where they are, so name their space:
/// `from_mdspan<pk::Space::device>(span)`. Throws `ShapeError` unless rows are contiguous and the axes nest.
template <Space S, class T, class Extents, class Policy>
auto from_mdspan(const cuda::std::mdspan<T, Extents, Policy>& span) {
  constexpr int rank = Extents::rank();
  static_assert(cuda::std::mdspan<T, Extents, Policy>::is_always_strided(), "a view needs a strided layout");
  Extent<rank> extent;
  for (int axis = 0; axis < rank; ++axis) extent[axis] = static_cast<std::int64_t>(span.extent(axis));
  return detail::strided_view<T, rank, S>("from_mdspan", span.data_handle(), extent, sizeof(T),
                                          [&](int axis) { return static_cast<std::int64_t>(span.stride(axis)); });
}

}  // namespace pitchkit
