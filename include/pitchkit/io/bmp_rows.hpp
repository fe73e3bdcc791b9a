// How a BMP's rows are laid out.
#pragma once

#include <pitchkit/core/math.hpp>

namespace pitchkit::detail::io {

/// The bytes from one row of a BMP to the next.
inline std::size_t bmp_pitch(std::size_t width, std::size_t bits) { return ceil_div(width * bits, 32) * 4; }

/// Turns BGR into RGB or back, and keeps any fourth channel.
template <int Channels>
void swap_red_and_blue(const std::uint8_t* __restrict from, std::size_t width, std::uint8_t* __restrict to) {
  for (std::size_t x = 0; x < width; ++x, from += Channels, to += Channels) {
    for (int c = 0; c < Channels; ++c) to[c] = from[c < 3 ? 2 - c : c];
  }
}

}  // namespace pitchkit::detail::io
