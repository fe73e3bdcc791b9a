// `threshold`: one of two values for every channel.
#pragma once

#include <cmath>
#include <pitchkit/core/arithmetic.hpp>
#include <pitchkit/stages/map.hpp>

namespace pitchkit {

/// The functor of `threshold`.
template <Scalar T>
class Threshold {
 public:
  static constexpr const char* name = "threshold";
  static constexpr bool is_built_in = true;

  Threshold(double level, T above, T otherwise)
      : level_(level), float_level_(static_cast<float>(level)), above_(above), otherwise_(otherwise) {
    if (float_level_ > level) float_level_ = std::nextafter(float_level_, -HUGE_VALF);
  }

  template <Pixel P>
  PITCHKIT_HOST_DEVICE auto operator()(const P& pixel) const {
    using Real = detail::real_t<scalar_t<P>>;
    const Real level = std::same_as<Real, float> ? float_level_ : static_cast<Real>(level_);
    const T above = above_;
    const T otherwise = otherwise_;
    return make_pixel<with_scalar_t<P, T>>(
        [&](int c) { return detail::convert_scalar<Real>(channel(pixel, c)) > level ? above : otherwise; });
  }

 private:
  double level_;
  float float_level_;  ///< rounded down, so that floats compare with it as they do with `level_`
  T above_;
  T otherwise_;
};

/// A `T` for every channel: `above` where the value is greater than `level`, and `otherwise` elsewhere and for NaN.
template <Scalar T = std::uint8_t>
auto threshold(double level, double above = 255, double otherwise = 0) {
  return map(Threshold<T>(level, saturate_cast<T>(above), saturate_cast<T>(otherwise)));
}

}  // namespace pitchkit
