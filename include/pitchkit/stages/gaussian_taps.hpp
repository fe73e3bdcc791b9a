// The weights of a Gaussian, exact and in 8-bit fixed point.
#pragma once

#include <numeric>
#include <pitchkit/stages/taps.hpp>

namespace pitchkit {

/// A Gaussian along one axis. A sigma of 0 is taken from the size, and without a size that is taken from the sigma.
struct GaussianAxis {
  static constexpr int size_from_sigma = std::numeric_limits<int>::min();

  double sigma = 0;
  int size = size_from_sigma;
};

namespace detail {

/// The widest 8-bit Gaussian that is computed in fixed point, and so equals OpenCV's bit for bit.
inline constexpr int max_fixed_point_taps = 31;
inline constexpr int fixed_point_one = 256;

/// The taps of `axis`, which sum to 1. Without a size they span `sigmas` standard deviations.
inline Taps gaussian_taps(const GaussianAxis& axis, int sigmas) {
  if (!std::isfinite(axis.sigma) || axis.sigma < 0) {
    fail<ShapeError>("gaussian: sigma must be finite and not negative, not ", axis.sigma);
  }
  int size = axis.size;
  if (size == GaussianAxis::size_from_sigma) {
    const double needed = std::nearbyint((sigmas * axis.sigma) + 1);
    if (needed > max_taps) {
      fail<ShapeError>("gaussian: sigma ", axis.sigma, " needs a size of ", needed, ", past the limit of ", max_taps,
                       " taps");
    }
    size = static_cast<int>(needed) | 1;
  }
  std::vector<double> weights(checked_size("gaussian", size));
  if (axis.sigma == 0 && size <= 9) {
    constexpr double binomial_like[][9] = {
        {1}, {1, 2, 1}, {1, 4, 6, 4, 1}, {2, 7, 14, 18, 14, 7, 2}, {4, 13, 30, 51, 60, 51, 30, 13, 4}};
    std::copy_n(binomial_like[size / 2], size, weights.begin());
  } else {
    const double sigma = axis.sigma > 0 ? axis.sigma : (0.15 * size) + 0.35;
    const int radius = size / 2;
    for (int k = 0; k < size; ++k) weights[k] = std::exp(-0.5 * std::pow((k - radius) / sigma, 2));
  }
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return Taps(std::move(weights));
}

/// Symmetric taps rounded to 256ths that still sum to 1: from the outermost inwards, each passes its remainder on.
inline Taps to_fixed_point(const Taps& taps) {
  std::vector<double> rounded(taps.size());
  double remainder = 0;
  double centre = 1;
  for (int k = 0; k < taps.radius(); ++k) {
    const double scaled = (taps.weights()[k] * fixed_point_one) + remainder;
    const double nearest = std::nearbyint(scaled);
    remainder = scaled - nearest;
    rounded[k] = rounded[taps.size() - 1 - k] = nearest / fixed_point_one;
    centre -= 2 * rounded[k];
  }
  rounded[taps.radius()] = centre;
  return Taps(std::move(rounded));
}

}  // namespace detail
}  // namespace pitchkit
