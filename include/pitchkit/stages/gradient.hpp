// The pixels that derivative filters give.
#pragma once

#include <pitchkit/stages/op.hpp>

namespace pitchkit {

/// The derivatives of a pixel `P` along x (rightwards) and y (downwards).
template <class P>
struct Gradient {
  P x;
  P y;
};

template <class P>
struct Gradient3d {
  P x;
  P y;
  P z;
};

namespace detail {

/// The number of parts of a pixel that `zip` can send to separate planes, and `part<I>` reads.
template <class T>
inline constexpr int part_count = tuple_size<T>;
template <class P>
inline constexpr int part_count<Gradient<P>> = 2;
template <class P>
inline constexpr int part_count<Gradient3d<P>> = 3;
template <class T, int C>
inline constexpr int part_count<Vec<T, C>> = C;
template <CudaVector P>
inline constexpr int part_count<P> = channels_v<P>;

template <int I, class T>
PITCHKIT_HOST_DEVICE constexpr auto& part(T& pixel) {
  if constexpr (AnyTuple<T>) {
    return pitchkit::get<I>(pixel);
  } else if constexpr (requires { pixel[I]; }) {
    return pixel[I];
  } else if constexpr (I == 0) {
    return pixel.x;
  } else if constexpr (I == 1) {
    return pixel.y;
  } else if constexpr (I == 2) {
    return pixel.z;
  } else {
    return pixel.w;
  }
}

template <int I, class T>
using part_t = std::remove_cvref_t<decltype(part<I>(std::declval<T&>()))>;

/// As a pixel, a gradient has the channels of x, then those of y, then those of z.
template <template <class> class Derivatives, Pixel P>
struct GradientTraits {
  using scalar = scalar_t<P>;
  static constexpr int channels = part_count<Derivatives<P>> * channels_v<P>;
  template <class U>
  using with = Derivatives<with_scalar_t<P, U>>;
};

template <Pixel P, class Value>
PITCHKIT_HOST_DEVICE void set_channel(Gradient<P>& pixel, int c, const Gradient<Value>& value) {
  set_channel(pixel.x, c, value.x);
  set_channel(pixel.y, c, value.y);
}

}  // namespace detail

template <Pixel P>
struct PixelTraits<Gradient<P>> : detail::GradientTraits<Gradient, P> {};
template <Pixel P>
struct PixelTraits<Gradient3d<P>> : detail::GradientTraits<Gradient3d, P> {};

}  // namespace pitchkit
