// The colour table of a PNG or BMP.
#pragma once

#include <pitchkit/io/failure.hpp>
#include <pitchkit/io/raster.hpp>

namespace pitchkit::detail::io {

struct Palette {
  static constexpr std::size_t capacity = 256;

  /// Looks up `count` indices. Throws `IoError` if one has no colour.
  void expand(const std::uint8_t* __restrict indices, std::size_t count, Rgba8* __restrict pixels) const {
    std::uint8_t highest = 0;
    for (std::size_t i = 0; i < count; ++i) highest = max(highest, indices[i]);
    if (highest >= size) fail_corrupt(concat("a pixel has colour ", int{highest}, " of a palette of ", size));
    for (std::size_t i = 0; i < count; ++i) pixels[i] = colours[indices[i]];
  }

  Rgba8 colours[capacity]{};
  std::size_t size = 0;
};

}  // namespace pitchkit::detail::io
