// Swaps the rows and columns of an image, or of each image of a batch.
#pragma once

#include <pitchkit/memory/permute.hpp>

namespace pitchkit {
namespace detail {

template <int N>
AxisOrder<N> transposing_order() {
  static_assert(N >= 2, "transpose needs rows and columns: give it arrays of rank 2 or more");
  return AxisOrder<N>::moving(N - 1, N - 2);
}

}  // namespace detail

/// `extent` with its width and height swapped.
template <int N>
Extent<N> transposed(const Extent<N>& extent) {
  return permuted(detail::transposing_order<N>(), extent);
}

inline namespace PITCHKIT_KERNEL_ABI {

/// Sets `dst(..., x, y)` to `src(..., y, x)`, for elements of any size. Runs and throws as `permute` does.
template <Viewable Src, Viewable Dst>
void transpose(Src&& src, Dst&& dst) {
  detail::permute_views("transpose", detail::transposing_order<view_t<Src>::rank>(), read_only(src.view()), dst.view());
}

/// Enqueues the same on the GPU.
template <Viewable Src, Viewable Dst>
void transpose(Src&& src, Dst&& dst, StreamRef stream) {
  detail::permute_views("transpose", detail::transposing_order<view_t<Src>::rank>(), read_only(src.view()), dst.view(),
                        stream);
}

/// `transpose` as a value, to store or pass on. It is no stage, and does not compose with `|`.
struct Transpose {
  template <Viewable Src, Viewable Dst>
  void operator()(Src&& src, Dst&& dst) const {
    pitchkit::transpose(src, dst);
  }

  template <Viewable Src, Viewable Dst>
  void operator()(Src&& src, Dst&& dst, StreamRef stream) const {
    pitchkit::transpose(src, dst, stream);
  }
};

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit
