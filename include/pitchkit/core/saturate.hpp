// Conversions between pixel types that round and clamp.
#pragma once

#include <pitchkit/core/half.hpp>
#include <pitchkit/core/pixel.hpp>

#ifndef __CUDACC_RTC__
#include <cmath>
#endif

namespace pitchkit {
namespace detail {

template <class T>
inline constexpr T lowest = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T highest = std::numeric_limits<T>::max();

template <std::integral To, std::integral From>
PITCHKIT_HOST_DEVICE constexpr To clamp_integer(From value) {
  if constexpr (std::is_signed_v<From> && (std::is_unsigned_v<To> || sizeof(To) < sizeof(From))) {
    value = detail::max(value, static_cast<From>(lowest<To>));
  }
  if constexpr (static_cast<std::uint64_t>(highest<To>) < static_cast<std::uint64_t>(highest<From>)) {
    value = detail::min(value, static_cast<From>(highest<To>));
  }
  return static_cast<To>(value);
}

/// The nearest `int`, ties to even and NaN to 0, for values within 2^22; beyond that, some value as far out.
PITCHKIT_HOST_DEVICE int round_small(float value) {
#ifdef __CUDA_ARCH__
  return __float2int_rn(value);
#else
  // Adding 1.5 * 2^23 leaves the rounded value in the low bits. Unlike `lrint`, compilers vectorise this.
  constexpr float shift = 0x1.8p23F;
  const int rounded = detail::max(bit_cast<int>(value + shift), 0) - bit_cast<int>(shift);
  const bool is_nan = (bit_cast<int>(value) & 0x7fffffff) > 0x7f800000;
  return rounded & (static_cast<int>(is_nan) - 1);
#endif
}

template <std::integral To, std::floating_point From>
PITCHKIT_HOST_DEVICE To round_to_integer(From value) {
  if constexpr (sizeof(To) <= 2 && std::same_as<From, float>) {
    return clamp_integer<To>(round_small(value));
  } else {
    if (value >= static_cast<From>(highest<To>)) return highest<To>;
    if (value > static_cast<From>(lowest<To>)) return static_cast<To>(::rint(static_cast<double>(value)));
    return value <= static_cast<From>(lowest<To>) ? lowest<To> : To{0};
  }
}

/// `value` within plus and minus `limit`, and 0 for NaN.
template <std::floating_point T>
PITCHKIT_HOST_DEVICE T clamp_finite(T value, T limit) {
  if (value >= -limit) return detail::min(value, limit);
  return value < -limit ? -limit : T{0};
}

template <Scalar To, Scalar From>
PITCHKIT_HOST_DEVICE To saturate_scalar(From value) {
  if constexpr (std::same_as<From, __half>) {
    return saturate_scalar<To>(half_to_float(value));
  } else if constexpr (std::same_as<To, __half> && std::same_as<From, double>) {
    return __double2half(clamp_finite(value, 65504.0));
  } else if constexpr (std::same_as<To, __half>) {
    return float_to_half(clamp_finite(static_cast<float>(value), 65504.0F));
  } else if constexpr (std::integral<To> && std::integral<From>) {
    return clamp_integer<To>(value);
  } else if constexpr (std::integral<To>) {
    return round_to_integer<To>(value);
  } else if constexpr (std::integral<From>) {
    return static_cast<To>(value);
  } else {
    using Wider = std::common_type_t<To, From>;
    return static_cast<To>(clamp_finite<Wider>(value, highest<To>));
  }
}

/// As `saturate_scalar` to an integer. To a floating type it only rounds, so infinities and NaN pass.
template <Scalar To, Scalar From>
PITCHKIT_HOST_DEVICE To convert_scalar(From value) {
  if constexpr (std::same_as<To, From>) {
    return value;
  } else if constexpr (std::integral<To>) {
    return saturate_scalar<To>(value);
  } else if constexpr (std::same_as<From, __half>) {
    return static_cast<To>(half_to_float(value));
  } else if constexpr (std::same_as<To, __half>) {
    return float_to_half(static_cast<float>(value));
  } else {
    return static_cast<To>(value);
  }
}

template <Pixel To, Pixel From>
PITCHKIT_HOST_DEVICE To convert(const From& pixel) {
  static_assert(channels_v<To> == channels_v<From>, "a conversion keeps the number of channels");
  return make_pixel<To>([&](int c) { return convert_scalar<scalar_t<To>>(channel(pixel, c)); });
}

}  // namespace detail

/// Converts channel by channel: to nearest, ties to even, clamped to `To`'s finite range, NaN to 0. Never rescales.
template <Pixel To, Pixel From>
PITCHKIT_HOST_DEVICE To saturate_cast(const From& pixel) {
  static_assert(channels_v<To> == channels_v<From>, "a conversion keeps the number of channels");
  return make_pixel<To>([&](int c) { return detail::saturate_scalar<scalar_t<To>>(channel(pixel, c)); });
}

}  // namespace pitchkit
