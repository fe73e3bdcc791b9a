// Writes PNG in 8 or 16 bits, a few rows at a time. stb's writer has only 8 bits and holds the image three times over.
#pragma once

#include <pitchkit/io/deflate.hpp>
#include <pitchkit/io/output.hpp>
#include <pitchkit/io/png_chunks.hpp>
#include <pitchkit/io/raster.hpp>

namespace pitchkit::detail::io {

inline constexpr std::size_t paeth_step = 16;  // a fixed count, so that compilers vectorise it at -O2 as well

/// Subtracts PNG's Paeth prediction from `size` bytes, rounded up to whole steps. A pixel of zeros precedes each row.
inline void subtract_paeth(const std::uint8_t* __restrict row, const std::uint8_t* __restrict above, std::size_t size,
                           std::size_t pixel_bytes, std::uint8_t* __restrict residuals) {
  const auto distance = [](std::uint8_t a, std::uint8_t b) { return static_cast<std::uint8_t>(max(a, b) - min(a, b)); };
  const std::uint8_t* row_before = row - pixel_bytes;
  const std::uint8_t* above_before = above - pixel_bytes;
  for (std::size_t at = 0, end = ceil_div(size, paeth_step) * paeth_step; at < end; ++at) {
    const std::uint8_t left = row_before[at];
    const std::uint8_t up = above[at];
    const std::uint8_t corner = above_before[at];
    // Distances from left + up - corner, all in bytes: the corner can win only if it lies between the other two.
    const std::uint8_t to_left = distance(up, corner);
    const std::uint8_t to_up = distance(left, corner);
    const std::uint8_t to_corner = (left < corner) == (up < corner) ? 255 : distance(to_left, to_up);
    const std::uint8_t neighbour = to_left <= to_up ? left : up;
    residuals[at] = static_cast<std::uint8_t>(row[at] - (min(to_left, to_up) <= to_corner ? neighbour : corner));
  }
}

inline ByteVector png_header(const Raster& image) {
  ByteVector header;
  append_big_endian(header, static_cast<std::uint32_t>(image.width()));
  append_big_endian(header, static_cast<std::uint32_t>(image.height()));
  header.push_back(image.depth == Depth::u16 ? 16 : 8);
  header.push_back((image.channels >= 3 ? png_colour : 0) | (image.channels % 2 == 0 ? png_alpha : 0));
  header.resize(header.size() + 3);  // the one compression and filter method, and no interlacing
  return header;
}

inline void write_png(Output& output, const RasterView& image) {
  constexpr std::uint8_t paeth_filter = 4;
  ByteVector chunk;
  const auto write_chunk = [&](std::string_view type, ByteSpan data) {
    chunk.clear();
    append_png_chunk(chunk, type, data);
    output.write(chunk);
  };
  output.write(bytes_of(png_signature));
  write_chunk("IHDR", png_header(image));

  const std::size_t margin = image.pixel_bytes();
  ByteVector row(margin + image.row_bytes() + paeth_step);
  ByteVector above(row.size());
  const auto filtered = make_buffer<std::uint8_t>(Deflater::largest_block + 1 + row.size());
  std::size_t filled = 0;
  Deflater deflater;
  for (std::size_t y = 0; y < image.height(); ++y) {
    row.swap(above);
    image.copy_big_endian(y, &row[margin]);
    filtered[filled++] = paeth_filter;
    subtract_paeth(&row[margin], &above[margin], image.row_bytes(), margin, &filtered[filled]);
    filled += image.row_bytes();

    ByteSpan rest(filtered.get(), filled);
    for (; rest.size() > Deflater::largest_block; rest = rest.subspan(Deflater::largest_block)) {
      write_chunk("IDAT", deflater.compress(rest.first(Deflater::largest_block), false));
    }
    if (rest.size() < filled) std::memmove(filtered.get(), rest.data(), rest.size());
    filled = rest.size();
  }
  write_chunk("IDAT", deflater.compress({filtered.get(), filled}, true));
  write_chunk("IEND", {});
}

}  // namespace pitchkit::detail::io
