// The one rule by which colour becomes gray.
#pragma once

#include <pitchkit/core/arithmetic.hpp>
#include <pitchkit/core/saturate.hpp>

namespace pitchkit {

namespace detail {

inline constexpr int luma_red = 9798;
inline constexpr int luma_green = 19235;
inline constexpr int luma_blue = 3735;
inline constexpr int luma_bits = 15;

}  // namespace detail

/// The BT.601 luma of an RGB or RGBA pixel, ignoring alpha: `(9798 R + 19235 G + 3735 B + 16384) >> 15` for
/// integers, and the same weights without the rounding for floating types. One or two channels are gray already.
template <Pixel P>
PITCHKIT_HOST_DEVICE scalar_t<P> luma(const P& pixel) {
  using T = scalar_t<P>;
  constexpr int weight[] = {detail::luma_red, detail::luma_green, detail::luma_blue};
  constexpr int one = 1 << detail::luma_bits;
  if constexpr (channels_v<P> < 3) {
    return channel(pixel, 0);
  } else if constexpr (std::integral<T>) {
    static_assert(sizeof(T) <= 4, "luma takes integers of up to 32 bits");
    std::conditional_t<sizeof(T) <= 2, std::int32_t, std::int64_t> sum = one / 2;
    for (int c = 0; c < 3; ++c) sum += weight[c] * static_cast<decltype(sum)>(channel(pixel, c));
    return static_cast<T>(sum >> detail::luma_bits);
  } else {
    using Real = detail::real_t<T>;
    const auto term = [&](int c) { return detail::convert_scalar<Real>(channel(pixel, c)); };
    Real sum = detail::multiply(term(0), static_cast<Real>(weight[0]) / one);
    for (int c = 1; c < 3; ++c) sum = detail::multiply_add(term(c), static_cast<Real>(weight[c]) / one, sum);
    return detail::convert_scalar<T>(sum);
  }
}

}  // namespace pitchkit
