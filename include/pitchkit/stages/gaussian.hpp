// `gaussian`: the Gaussian blur of images. It keeps the pixel type.
//
// Without a size it has `round(6 sigma + 1) | 1` taps for 8-bit pixels and `round(8 sigma + 1) | 1` for others.
// Every form throws `ShapeError` for a size that is even, not positive or over `max_taps`, and for a sigma that is
// negative or not finite.
#pragma once

#include <pitchkit/stages/gaussian_bytes.hpp>

namespace pitchkit {
namespace detail {

template <int Width, int Height>
struct Gaussian : Bordered {
  template <class In>
  [[nodiscard]] auto bind() const {
    static_assert(Pixel<In>, "filters take scalars, Vec and CUDA's vector types; map other pixels to one of those");
    if constexpr (!std::same_as<scalar_t<In>, std::uint8_t>) {
      return Separable<Deduced, SymmetricSum, Width, Height>::template op_for<In>("gaussian", taps.real);
    } else if constexpr (is_unrolled(Width, Height)) {
      return ByteGaussianOp<In, Width, Height>(taps.bytes);
    } else {
      return WideByteGaussianOp<In, std::conditional_t<Width == dynamic_size, UnrolledSizes, Sizes<>>>(taps.bytes);
    }
  }

  GaussianTaps taps;
};

}  // namespace detail

/// A Gaussian of `Width` by `Height` taps. A sigma of 0 is taken from the size.
template <int Width, int Height = Width>
auto gaussian(double sigma_x, double sigma_y) {
  detail::check_size<Width>();
  detail::check_size<Height>();
  return detail::pipeline_of(detail::Gaussian<Width, Height>{{}, {{sigma_x, Width}, {sigma_y, Height}}});
}

template <int Width, int Height = Width>
auto gaussian(double sigma = 0) {
  return gaussian<Width, Height>(sigma, sigma);
}

/// A Gaussian that differs by axis, as in `gaussian({.sigma = 4}, {.sigma = 1, .size = 5})`.
inline auto gaussian(const GaussianAxis& x, const GaussianAxis& y) {
  return detail::pipeline_of(detail::Gaussian<detail::dynamic_size, detail::dynamic_size>{{}, {x, y}});
}

/// A Gaussian whose size is chosen at run time.
inline auto gaussian(double sigma, int size = GaussianAxis::size_from_sigma) {
  return gaussian(GaussianAxis{sigma, size}, GaussianAxis{sigma, size});
}

/// The second argument is a size. For two sigmas write `gaussian({.sigma = x}, {.sigma = y})`.
void gaussian(double sigma, std::floating_point auto size) = delete;

}  // namespace pitchkit
