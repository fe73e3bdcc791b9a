// Pixels: scalars, `Vec` and CUDA's vector types, behind one description.
#pragma once

#include <cuda_fp16.h>

#include <pitchkit/core/math.hpp>

namespace pitchkit {

/// A pixel of `C` channels without padding.
template <class T, int C>
struct Vec {
  T channels[C];

  PITCHKIT_HOST_DEVICE constexpr T& operator[](int c) { return channels[c]; }
  PITCHKIT_HOST_DEVICE constexpr const T& operator[](int c) const { return channels[c]; }

  friend PITCHKIT_HOST_DEVICE constexpr bool operator==(const Vec& a, const Vec& b) {
    for (int c = 0; c < C; ++c) {
      if (!(a[c] == b[c])) return false;
    }
    return true;
  }
};

using Rgb8 = Vec<std::uint8_t, 3>;
using Rgba8 = Vec<std::uint8_t, 4>;

/// One channel's type: an arithmetic type or `__half`.
template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::same_as<T, __half>;

/// Describes a pixel as `channels` values of type `scalar`; they lie one after another without padding. `with<U>` is
/// the pixel with as many channels of `U`. Specialise it to give the built-in stages a pixel type of your own.
template <class P>
struct PixelTraits {};

template <Scalar T>
struct PixelTraits<T> {
  using scalar = T;
  static constexpr int channels = 1;
  template <class U>
  using with = U;
};

template <Scalar T, int C>
struct PixelTraits<Vec<T, C>> {
  using scalar = T;
  static constexpr int channels = C;
  template <class U>
  using with = Vec<U, C>;
};

namespace detail {

template <class P, class... Candidates>
concept OneOf = (std::same_as<P, Candidates> || ...);

template <class P>
concept CudaVector = OneOf<P, char2, char3, char4, uchar2, uchar3, uchar4, short2, short3, short4, ushort2, ushort3,
                           ushort4, int2, int3, int4, uint2, uint3, uint4, float2, float3, float4, double2, double3> ||
                     (sizeof(P) == 4 * sizeof(double) && requires(P p) {  // double4 changes its name with the toolkit
                       requires std::same_as<decltype(p.x), double>;
                       requires std::same_as<decltype(p.w), double>;
                     });

}  // namespace detail

template <detail::CudaVector P>
struct PixelTraits<P> {
  using scalar = decltype(P::x);
  static constexpr int channels = sizeof(P) / sizeof(scalar);
  template <class U>
  using with = std::conditional_t<std::same_as<U, scalar>, P, Vec<U, channels>>;
};

/// A type that `PixelTraits` describes.
template <class P>
concept Pixel = requires { PixelTraits<P>::channels; };

template <Pixel P>
using scalar_t = typename PixelTraits<P>::scalar;

template <Pixel P>
inline constexpr int channels_v = PixelTraits<P>::channels;

/// The pixel with `P`'s channels, each a `U`.
template <Pixel P, class U>
using with_scalar_t = typename PixelTraits<P>::template with<U>;

/// Pixels in memory, as their channels one after another.
template <class P>
  requires Pixel<std::remove_const_t<P>>
PITCHKIT_HOST_DEVICE auto* samples_of(P* pixels) {
  using Sample = scalar_t<std::remove_const_t<P>>;
  static_assert(sizeof(P) == sizeof(Sample) * channels_v<std::remove_const_t<P>>, "a pixel must have no padding");
  return reinterpret_cast<std::conditional_t<std::is_const_v<P>, const Sample, Sample>*>(pixels);
}

/// Channel `c` of any pixel, counted in memory; a scalar is its own channel 0.
template <class P>
  requires Pixel<std::remove_const_t<P>>
PITCHKIT_HOST_DEVICE auto& channel(P& pixel, int c) {
  return samples_of(&pixel)[c];
}

namespace detail {

/// Not a generic lambda, which NVRTC would take for host code.
PITCHKIT_CALLS_EITHER_SIDE
template <class P, class Function, int... C>
PITCHKIT_HOST_DEVICE P make_channels(Function& value_of, std::integer_sequence<int, C...> /*all*/) {
  P pixel;
  ((pitchkit::channel(pixel, C) = value_of(Constant<C>{})), ...);
  return pixel;
}

}  // namespace detail

/// The pixel whose channel `c` is `value_of(c)`.
PITCHKIT_CALLS_EITHER_SIDE
template <Pixel P, class Function>
PITCHKIT_HOST_DEVICE P make_pixel(Function value_of) {
  return detail::make_channels<P>(value_of, std::make_integer_sequence<int, channels_v<P>>{});
}

}  // namespace pitchkit
