// Files put together byte by byte, of kinds that `save_image` does not write.
#pragma once

#include "files.hpp"

namespace files {

inline std::string png_chunk(const std::string& type, const std::string& data) {
  const std::uint32_t crc = pk::detail::io::crc_32(pk::detail::io::bytes_of(type + data));
  return big(std::ssize(data), 4) + type + data + big(crc, 4);
}

/// A zlib stream that compresses nothing.
inline std::string stored(const std::string& data) {
  return bytes({0x78, 1, 1}) + little(std::ssize(data), 2) + little(~std::ssize(data), 2) + data +
         big(pk::detail::io::adler_32(pk::detail::io::bytes_of(data)), 4);
}

struct Png {
  /// `stream` is the compressed rows.
  [[nodiscard]] std::string with(const std::string& stream) const {
    const std::string header = big(width, 4) + big(height, 4) + bytes({bits, colour_type, 0, 0, interlaced ? 1 : 0});
    return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + chunks + png_chunk("IDAT", stream.substr(0, 3)) +
           png_chunk("IDAT", stream.substr(3)) + png_chunk("IEND", "");
  }

  int width = 1;
  int height = 1;
  int bits = 8;
  int colour_type = 0;
  bool interlaced = false;
  std::string chunks{};
};

struct Bmp {
  [[nodiscard]] std::string with(const std::string& rows) const {
    const int size_field = header_size == 12 ? 2 : 4;
    std::string header = little(header_size, 4) + little(width, size_field) + little(height, size_field) +
                         little(1, 2) + little(bits, 2);
    if (header_size > 12) header += little(compression, 4) + std::string(20, '\0') + masks;
    header.resize(std::max<std::size_t>(header.size(), header_size));
    return "BM" + little(0, 8) + little(14 + std::ssize(header + palette), 4) + header + palette + rows;
  }

  int header_size = 40;
  int width = 1;
  int height = 1;
  int bits = 24;
  int compression = 0;
  std::string masks{};
  std::string palette{};
};

inline std::string jpeg_segment(int marker, const std::string& data) {
  return bytes({0xff, marker}) + big(std::ssize(data) + 2, 2) + data;
}

inline std::string adobe_segment(int transform) {
  return jpeg_segment(0xee, "Adobe" + bytes({0, 100, 0, 0, 0, 0, transform}));
}

/// A JPEG that is a row of 8x8 blocks, each of one colour, which decodes exactly.
struct Jpeg {
  [[nodiscard]] std::string file() const {
    const int components = static_cast<int>(blocks[0].size());
    std::string frame = bytes({8, 0, 8}) + big(8 * std::ssize(blocks), 2) + bytes({components});
    for (int c = 0; c < components; ++c) frame += bytes({c + 1, 0x11, 0});
    const std::string dc_table = bytes({0, 0, 0, 0, 9}) + std::string(12, '\0') + bytes({0, 1, 2, 3, 4, 5, 6, 7, 8});
    const std::string ac_table = bytes({0x10, 1}) + std::string(16, '\0');  // only the end of a block

    std::string file = "\xff\xd8" + segments + jpeg_segment(0xdb, bytes({0}) + std::string(64, '\x08')) +
                       jpeg_segment(progressive ? 0xc2 : 0xc0, frame) + jpeg_segment(0xc4, dc_table + ac_table);
    if (restarts) file += jpeg_segment(0xdd, big(1, 2));
    file += scan(0, components, 0, progressive ? 0 : 63);
    for (int c = 0; progressive && c < components; ++c) file += scan(c, 1, 1, 63);
    return file + "\xff\xd9";
  }

  std::vector<std::vector<int>> blocks;
  bool progressive = false;
  bool restarts = false;
  std::string segments{};

 private:
  static std::string binary(int value, int digits) {
    std::string text;
    while (digits-- > 0) text += ((value >> digits) & 1) != 0 ? '1' : '0';
    return text;
  }

  static std::string packed(std::string bits) {
    bits.append((8 - (bits.size() % 8)) % 8, '1');
    std::string data;
    for (std::size_t at = 0; at < bits.size(); at += 8) {
      const int byte = std::stoi(bits.substr(at, 8), nullptr, 2);
      data += byte == 0xff ? bytes({0xff, 0}) : bytes({byte});
    }
    return data;
  }

  [[nodiscard]] std::string scan(int first, int count, int band_start, int band_end) const {
    std::string header = bytes({count});
    for (int c = first; c < first + count; ++c) header += bytes({c + 1, 0});
    std::string data = jpeg_segment(0xda, header + bytes({band_start, band_end, 0}));
    std::string bits;
    for (int b = 0; b < std::ssize(blocks); ++b) {
      if (restarts && b > 0) data += packed(std::exchange(bits, "")) + bytes({0xff, 0xd0 + ((b - 1) % 8)});
      for (int c = first; c < first + count; ++c) {
        const int step = blocks[b][c] - (restarts || b == 0 ? 128 : blocks[b - 1][c]);
        const auto size = static_cast<int>(std::bit_width(static_cast<unsigned>(std::abs(step))));
        if (band_start == 0) bits += binary(size, 4) + binary(step < 0 ? step - 1 : step, size);
        if (band_end > 0) bits += '0';
      }
    }
    return data + packed(bits);
  }
};

}  // namespace files
