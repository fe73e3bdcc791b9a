// Writes BMP: gray with a palette, RGB in 24 bits and RGBA in 32. stb's writer takes no pitch and triples gray.
#pragma once

#include <pitchkit/io/bmp_rows.hpp>
#include <pitchkit/io/output.hpp>
#include <pitchkit/io/raster.hpp>

namespace pitchkit::detail::io {

inline ByteVector bmp_header(const Raster& image, std::size_t pitch) {
  const bool alpha = image.channels == 4;
  const std::size_t file_header_size = 14;
  const std::size_t header_size = alpha ? 108 : 40;  // the longer one has an alpha mask
  const std::size_t colours = image.channels == 1 ? 256 : 0;
  const std::size_t pixels_at = file_header_size + header_size + (4 * colours);
  const std::size_t pixel_bytes = pitch * image.height();
  const std::size_t planes_and_bits = 1 | ((8 * image.pixel_bytes()) << 16);
  const std::size_t compression = alpha ? 3 : 0;  // bit fields, or none
  const std::size_t dots_per_metre = 3780;
  const std::size_t srgb = 0x73524742;

  ByteVector header{'B', 'M'};
  const auto put = [&](std::initializer_list<std::size_t> fields) {
    for (const std::size_t field : fields) append_little_endian(header, static_cast<std::uint32_t>(field));
  };
  put({pixels_at + pixel_bytes, 0, pixels_at});
  put({header_size, image.width(), image.height(), planes_and_bits, compression, pixel_bytes});
  put({dots_per_metre, dots_per_metre, colours, 0});
  if (alpha) put({0xff0000, 0xff00, 0xff, 0xff000000, srgb});
  header.resize(file_header_size + header_size);
  for (std::size_t gray = 0; gray < colours; ++gray) put({gray * 0x010101});
  return header;
}

/// `image` is 8-bit gray, RGB or RGBA, and under 4 GiB.
inline void write_bmp(Output& output, const RasterView& image) {
  ByteVector row(bmp_pitch(image.width(), 8 * image.pixel_bytes()));
  output.write(bmp_header(image, row.size()));
  for (std::size_t y = image.height(); y-- > 0;) {
    const std::uint8_t* pixels = image.row(y).data();
    if (image.channels == 1) std::memcpy(row.data(), pixels, image.width());
    if (image.channels == 3) swap_red_and_blue<3>(pixels, image.width(), row.data());
    if (image.channels == 4) swap_red_and_blue<4>(pixels, image.width(), row.data());
    output.write(row);
  }
}

}  // namespace pitchkit::detail::io
