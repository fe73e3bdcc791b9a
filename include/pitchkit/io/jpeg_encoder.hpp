// Writes baseline JPEG with stb.
#pragma once

#include <pitchkit/io/output.hpp>
#include <pitchkit/io/raster.hpp>
#include <pitchkit/io/stb.hpp>

namespace pitchkit::detail::io {

/// `image` is 8-bit gray or RGB, at most 65535 a side and under 2 GiB.
inline void write_jpeg(Output& output, const RasterView& image, int quality) {
  ByteVector packed;  // stb takes no pitch
  if (image.pitch != image.row_bytes()) {
    packed.reserve(image.row_bytes() * image.height());
    for (std::size_t y = 0; y < image.height(); ++y) append(packed, image.row(y));
  }
  // stb owns nothing while it encodes, so a failed write may throw through it.
  const auto write = [](void* to, void* data, int size) {
    for (int i = 0; i < size; ++i) static_cast<Output*>(to)->write(static_cast<const std::uint8_t*>(data)[i]);
  };
  if (stb::stbi_write_jpg_to_func(write, &output, static_cast<int>(image.width()), static_cast<int>(image.height()),
                                  image.channels, packed.empty() ? image.data : packed.data(), quality) == 0) {
    fail<IoError>("stb refused to encode the image");
  }
}

}  // namespace pitchkit::detail::io
