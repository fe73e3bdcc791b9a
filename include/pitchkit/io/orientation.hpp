// How stored rows lie in the upright image, and where EXIF says so.
#pragma once

#include <pitchkit/io/bytes.hpp>

namespace pitchkit::detail::io {

/// Mirror the stored image as the first two say, then transpose it, and it is upright.
struct Orientation {
  bool mirror_x = false;
  bool mirror_y = false;
  bool transpose = false;
};

inline constexpr Orientation bottom_up{.mirror_y = true};

/// The orientation in an EXIF block, which starts with a TIFF header. As in viewers, a block that is damaged or says
/// nothing means upright.
inline Orientation exif_orientation(ByteSpan tiff) {
  constexpr Orientation by_value[] = {{false, false, false}, {true, false, false}, {true, true, false},
                                      {false, true, false},  {false, false, true}, {false, true, true},
                                      {true, true, true},    {true, false, true}};
  constexpr std::size_t entry_size = 12;
  constexpr std::size_t orientation_tag = 0x0112;
  constexpr std::size_t type_long = 4;

  const bool big = text_of(tiff).starts_with("MM");
  if (!big && !text_of(tiff).starts_with("II")) return {};
  const auto number = [&](std::size_t at, std::size_t size) {
    std::size_t value = 0;
    if (at + size > tiff.size()) return value;
    for (std::size_t i = 0; i < size; ++i) value = (value << 8) | tiff[big ? at + i : at + size - 1 - i];
    return value;
  };

  const std::size_t directory = number(4, 4);  // the main image's; the thumbnail's follows it
  const std::size_t entries = number(directory, 2);
  for (std::size_t i = 0; i < entries; ++i) {
    const std::size_t entry = directory + 2 + (i * entry_size);
    if (number(entry, 2) != orientation_tag) continue;
    const std::size_t value = number(entry + 8, number(entry + 2, 2) == type_long ? 4 : 2);
    if (value >= 1 && value <= 8) return by_value[value - 1];
  }
  return {};
}

}  // namespace pitchkit::detail::io
