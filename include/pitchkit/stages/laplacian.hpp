// `laplacian`: the sum of the second derivatives along x and y.
#pragma once

#include <pitchkit/stages/derivative.hpp>

namespace pitchkit {
namespace detail {

template <int Size>
struct LaplacianTaps {
  static_assert(Size == 1, "the Laplacian has the sizes 1, 3, 5 and 7");
  using Difference = IntegerTaps<1, 1, -2>;
  using Smooth = IntegerTaps<1, 0, 1>;
};
template <>
struct LaplacianTaps<3> {
  using Difference = IntegerTaps<1, 1, -2>;
  using Smooth = IntegerTaps<1, 1, 2>;
};
template <>
struct LaplacianTaps<5> {
  using Difference = IntegerTaps<1, 1, 0, -2>;
  using Smooth = IntegerTaps<1, 1, 4, 6>;
};
template <>
struct LaplacianTaps<7> {
  using Difference = IntegerTaps<1, 1, 2, -1, -4>;
  using Smooth = IntegerTaps<1, 1, 6, 15, 20>;
};

}  // namespace detail

/// With OpenCV's sizes: 1 is the four neighbours less four times the centre, and 3, 5 and 7 smooth as Sobel does.
/// The result has the type that `sobel_x` of that size gives.
template <int Size = 1>
auto laplacian() {
  return detail::derivative<detail::LaplacianTaps<Size>, detail::Axes::sum>("laplacian");
}

}  // namespace pitchkit
