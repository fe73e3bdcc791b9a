// Writes baseline JPEG. stb encodes bands of rows on several threads, and restart markers join them into one file.
#pragma once

#include <pitchkit/io/jpeg_markers.hpp>
#include <pitchkit/io/output.hpp>
#include <pitchkit/io/raster.hpp>
#include <pitchkit/io/stb.hpp>
#include <pitchkit/runtime/host_threads.hpp>

namespace pitchkit::detail::io::jpeg {

/// A whole file of an 8-bit gray or RGB image, at most 65535 a side and under 2 GiB.
inline ByteVector encode_with_stb(const RasterView& image, int quality) {
  ByteVector packed;  // stb takes no pitch
  for (std::size_t y = 0; image.pitch != image.row_bytes() && y < image.height(); ++y) append(packed, image.row(y));
  // stb owns nothing while it encodes, so this may throw through it.
  const auto collect = [](void* file, void* data, int size) {
    for (int i = 0; i < size; ++i) static_cast<ByteVector*>(file)->push_back(static_cast<const std::uint8_t*>(data)[i]);
  };
  ByteVector file;
  stb::stbi_write_jpg_to_func(collect, &file, static_cast<int>(image.width()), static_cast<int>(image.height()),
                              image.channels, packed.empty() ? image.data : packed.data(), quality);
  return file;
}

/// The segments of the first band's file, changed to describe the whole image.
inline ByteVector joined_header(ByteSpan first_band, const Raster& image, std::size_t band_height) {
  Input input(first_band);
  const ByteSpan frame = find_segment(input, baseline_frame);
  const ByteSpan scan = find_segment(input, start_of_scan);
  const std::size_t unit_side = 8 * (frame[9] % 16);  // from the luma's sampling

  ByteVector header(first_band.data(), &frame[3]);
  append_big_endian(header, static_cast<std::uint16_t>(image.height()));
  append(header, {&frame[5], scan.data() - 2});
  header.insert(header.end(), {prefix, restart_interval, 0, 4});
  append_big_endian(header, static_cast<std::uint16_t>(ceil_div(image.width(), unit_side) * (band_height / unit_side)));
  append(header, {scan.data() - 2, scan.size() + 2});
  return header;
}

/// `image` is 8-bit gray or RGB, at most 65535 a side.
inline void write_jpeg(Output& output, const RasterView& image, int quality) {
  constexpr std::size_t band_pixels = std::size_t{1} << 15;
  const std::size_t band_height = round_up(ceil_div(band_pixels, round_up(image.width(), 16)), 16);
  std::vector<ByteVector> bands(ceil_div(image.height(), band_height));
  parallel_for(std::ssize(bands), [&](std::int64_t index) {
    const std::size_t top = static_cast<std::size_t>(index) * band_height;
    RasterView band = image;
    band.data = image.row(top).data();
    band.extent.height = static_cast<std::int64_t>(min(band_height, image.height() - top));
    bands[static_cast<std::size_t>(index)] = encode_with_stb(band, quality);
  });

  output.write(joined_header(bands[0], image, band_height));
  for (std::size_t i = 0; i < bands.size(); ++i) {
    if (i + 1 < bands.size()) bands[i].back() = static_cast<std::uint8_t>(first_restart + (i % 8));  // was the end
    Input input(bands[i]);
    find_segment(input, start_of_scan);
    output.write(input.peek(0));
  }
}

}  // namespace pitchkit::detail::io::jpeg
