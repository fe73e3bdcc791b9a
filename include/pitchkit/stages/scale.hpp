// `scale`: a linear function of every channel.
#pragma once

#include <pitchkit/core/arithmetic.hpp>
#include <pitchkit/stages/map.hpp>

namespace pitchkit {

/// The functor of `scale`.
struct Scale {
  static constexpr const char* name = "scale";
  static constexpr bool is_built_in = true;

  template <Pixel P>
  PITCHKIT_HOST_DEVICE auto operator()(const P& pixel) const {
    using Real = detail::real_t<scalar_t<P>>;
    return make_pixel<with_scalar_t<P, Real>>([&](int c) {
      return detail::multiply_add(detail::convert_scalar<Real>(channel(pixel, c)), static_cast<Real>(factor),
                                  static_cast<Real>(offset));
    });
  }

  double factor;
  double offset;
};

/// `factor * value + offset`, in `float`; in `double` for doubles and for integers of 32 bits or more.
inline auto scale(double factor, double offset = 0) { return map(Scale{factor, offset}); }

}  // namespace pitchkit
