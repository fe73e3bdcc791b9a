// Writes binary PGM and PPM, and PFM.
#pragma once

#include <pitchkit/io/output.hpp>
#include <pitchkit/io/raster.hpp>

namespace pitchkit::detail::io {

inline void write_netpbm_header(Output& output, const char* magic, const Raster& image, const char* last_field) {
  // Not `concat`, whose stream would group digits as the program's locale does.
  const std::string size = std::to_string(image.width()) + " " + std::to_string(image.height());
  output.write(bytes_of(std::string(magic) + "\n" + size + "\n" + last_field + "\n"));
}

/// `image` is gray or RGB, in 8 or 16 bits.
inline void write_pnm(Output& output, const RasterView& image) {
  write_netpbm_header(output, image.channels == 1 ? "P5" : "P6", image, image.depth == Depth::u8 ? "255" : "65535");
  ByteVector row(image.row_bytes());
  for (std::size_t y = 0; y < image.height(); ++y) {
    image.copy_big_endian(y, row.data());
    output.write(row);
  }
}

/// `image` is gray or RGB floats.
inline void write_pfm(Output& output, const RasterView& image) {
  write_netpbm_header(output, image.channels == 1 ? "Pf" : "PF", image, "-1.0");  // negative for little-endian
  for (std::size_t y = image.height(); y-- > 0;) output.write(image.row(y));
}

}  // namespace pitchkit::detail::io
