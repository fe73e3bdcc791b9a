// First derivatives: Sobel of size 3, 5 and 7, and Scharr. They are unnormalised, and y runs downwards.
//
// 8-bit input gives `int16_t`, except at size 7, which could overflow it. That and all other input give `float`, or
// `double` for `double`.
#pragma once

#include <pitchkit/stages/derivative.hpp>
#include <pitchkit/stages/stencil.hpp>

namespace pitchkit {
namespace detail {

template <int Size>
struct SobelTaps {
  static_assert(Size == 3, "Sobel has the sizes 3, 5 and 7");
  using Difference = IntegerTaps<-1, 1, 0>;
  using Smooth = IntegerTaps<1, 1, 2>;
};
template <>
struct SobelTaps<5> {
  using Difference = IntegerTaps<-1, 1, 2, 0>;
  using Smooth = IntegerTaps<1, 1, 4, 6>;
};
template <>
struct SobelTaps<7> {
  using Difference = IntegerTaps<-1, 1, 4, 5, 0>;
  using Smooth = IntegerTaps<1, 1, 6, 15, 20>;
};

struct ScharrTaps {
  using Difference = IntegerTaps<-1, 1, 0>;
  using Smooth = IntegerTaps<1, 3, 10>;
};

struct Sobel3d {
  static constexpr const char* name = "sobel3d";
  using Difference = SobelTaps<3>::Difference;
  using Smooth = SobelTaps<3>::Smooth;

  template <Pixel P>
  PITCHKIT_HOST_DEVICE auto operator()(const Neighbors3d<P, 1>& n) const {
    using Out = with_scalar_t<P, derivative_t<scalar_t<P>, Difference::gain * Smooth::gain * Smooth::gain>>;
    return Gradient3d<Out>{correlate<Out, Difference, Smooth, Smooth>(n), correlate<Out, Smooth, Difference, Smooth>(n),
                           correlate<Out, Smooth, Smooth, Difference>(n)};
  }

 private:
  template <class Out, class AlongX, class AlongY, class AlongZ, class P>
  static PITCHKIT_HOST_DEVICE Out correlate(const Neighbors3d<P, 1>& n) {
    using Sample = std::conditional_t<std::integral<scalar_t<Out>>, int, real_t<scalar_t<P>>>;
    return make_pixel<Out>([&](int c) {
      return static_cast<scalar_t<Out>>(AlongZ::apply([&](int dz) {
        return AlongY::apply([&](int dy) {
          return AlongX::apply([&](int dx) {
            const P pixel = n(dz, dy, dx);
            return convert_scalar<Sample>(channel(pixel, c));
          });
        });
      }));
    });
  }
};

}  // namespace detail

/// Both derivatives, as a `Gradient`.
template <int Size = 3>
auto sobel() {
  return detail::derivative<detail::SobelTaps<Size>, detail::Axes::both>("sobel");
}
template <int Size = 3>
auto sobel_x() {
  return detail::derivative<detail::SobelTaps<Size>, detail::Axes::x>("sobel_x");
}
template <int Size = 3>
auto sobel_y() {
  return detail::derivative<detail::SobelTaps<Size>, detail::Axes::y>("sobel_y");
}

/// As `sobel`, smoothing with 3 10 3, which depends less on an edge's direction.
inline auto scharr() { return detail::derivative<detail::ScharrTaps, detail::Axes::both>("scharr"); }
inline auto scharr_x() { return detail::derivative<detail::ScharrTaps, detail::Axes::x>("scharr_x"); }
inline auto scharr_y() { return detail::derivative<detail::ScharrTaps, detail::Axes::y>("scharr_y"); }

/// The three derivatives of a volume, 3x3x3, as a `Gradient3d`.
inline auto sobel3d() { return stencil3d<detail::Deduced, 1>(detail::Sobel3d{}); }

}  // namespace pitchkit
