// Reads at any position, inside a view or outside it. Any thread may call, on the CPU too; there are no barriers.
#pragma once

#include <pitchkit/core/border.hpp>
#include <pitchkit/core/view.hpp>

namespace pitchkit {

/// What `border` puts at the given indices, outermost first, of a view that is not empty.
template <class T, int N, Space S, std::signed_integral... Indices>
PITCHKIT_HOST_DEVICE std::remove_const_t<T> read_bordered(const View<T, N, S>& view, const Border& border,
                                                          Indices... indices) {
  static_assert(sizeof...(Indices) == N, "give one index for each axis, outermost first");
  const std::int64_t index[] = {indices...};
  const T* element = view.data();
  PITCHKIT_UNROLL
  for (int axis = 0; axis < N; ++axis) {
    const std::int64_t size = view.extent()[axis];
    if (border.is_constant() && !Border::contains(index[axis], size)) return border.value<std::remove_const_t<T>>();
    element = detail::add_bytes(element, border.index(index[axis], size) * view.layout().stride[axis]);
  }
  return *element;
}

}  // namespace pitchkit
