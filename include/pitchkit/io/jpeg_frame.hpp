// A JPEG's tables and planes. stb parses the segments; what it would take on trust is checked here first.
#pragma once

#include <pitchkit/io/decoder.hpp>
#include <pitchkit/io/jpeg_markers.hpp>
#include <pitchkit/io/stb.hpp>
#include <pitchkit/io/stb_encoders.hpp>

namespace pitchkit::detail::io::jpeg {

inline constexpr int block_side = 8;
inline constexpr int block_size = block_side * block_side;

/// One component, at its own resolution.
struct Plane {
  [[nodiscard]] std::size_t blocks() const { return static_cast<std::size_t>(blocks_wide) * blocks_high; }
  [[nodiscard]] int pitch() const { return blocks_wide * block_side; }
  [[nodiscard]] std::uint8_t* row(int y) const { return &samples[static_cast<std::size_t>(y) * pitch()]; }
  [[nodiscard]] std::int16_t* block(int x, int y) const {
    return &coefficients[((static_cast<std::size_t>(y) * blocks_wide) + x) * block_size];
  }

  int width = 0;
  int height = 0;
  int blocks_wide = 0;  ///< padded to whole interleaved units, as is the height
  int blocks_high = 0;
  int x_factor = 1;  ///< image pixels to a sample
  int y_factor = 1;
  Buffer<std::uint8_t> samples;       ///< null if the caller has no use for this component
  Buffer<std::int16_t> coefficients;  ///< of a progressive file, until its last scan
  std::uint16_t quantisers[block_size]{};
  std::uint8_t known_bits[block_size]{};  ///< for each coefficient, how many of its 16 bits scans have given
};

struct Frame {
  Frame() {
    codec.s = &source;
    codec.app14_color_transform = -1;
    stb::stbi__setup_jpeg(&codec);
  }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() = default;

  /// Makes `bytes` what stb reads next.
  stb::stbi__jpeg* reading(ByteSpan bytes) {
    if (bytes.size() > INT_MAX) fail<IoError>("a JPEG scan of more than 2 GiB is not supported");
    stb::stbi__start_mem(&source, bytes.data(), static_cast<int>(bytes.size()));
    return &codec;
  }

  /// Takes in a segment of tables, settings or metadata.
  void read_tables(int marker, ByteSpan segment) {
    if (marker == huffman_tables) note_huffman_tables(segment.subspan(2));
    if (stb::stbi__process_marker(reading(segment), marker) == 0) fail_corrupt("a JPEG segment is invalid");
  }

  /// Takes in the frame header and lays out the planes, without allocating them.
  void read_header(int marker, ByteSpan segment, const Request& request) {
    if (marker >= first_arithmetic_frame) fail_unsupported("arithmetic-coded JPEG");
    if (marker > progressive_frame) fail_unsupported(marker < huffman_tables ? "lossless JPEG" : "hierarchical JPEG");
    if (components != 0 || segment.size() < 8) fail_corrupt("its JPEG frame header is invalid or repeated");
    if (segment[2] != 8) fail_unsupported(concat(int{segment[2]}, "-bit JPEG"));
    const int height = big_endian<std::uint16_t>(&segment[3]);
    const int width = big_endian<std::uint16_t>(&segment[5]);
    if (height == 0) fail_unsupported("JPEG whose height follows its pixels (DNL)");
    extent = checked_extent(width, height, request);
    if (stb::stbi__process_frame_header(reading(segment), stb::STBI__SCAN_header) == 0) {
      fail_corrupt("its JPEG frame header is invalid");
    }
    codec.progressive = marker == progressive_frame ? 1 : 0;
    components = source.img_n;
    lay_out_planes(width, height);
  }

  /// Frames of Motion JPEG leave out the standard's Huffman tables. stb's writer has them, so this reads its output.
  void assume_standard_huffman_tables() {
    const std::uint8_t pixel = 0;
    const ByteVector file = encode_with_stb(stb::stbi_write_jpg_to_func, {{shape(1, 1)}, &pixel, 1}, 1);
    Input input(file);
    read_tables(huffman_tables, find_segment(input, huffman_tables));
  }

  /// Turns a block of dequantised coefficients into samples.
  void store_block(const Plane& plane, int x, int y, std::int16_t* block) const {
    codec.idct_block_kernel(plane.row(y * block_side) + (std::ptrdiff_t{x} * block_side), plane.pitch(), block);
  }

  [[nodiscard]] bool has_huffman_tables() const { return huffman_defined_ != 0; }
  [[nodiscard]] bool has_huffman_table(bool ac, int slot) const {
    return ((huffman_defined_ >> ((ac ? 16 : 0) + slot)) & 1) != 0;
  }

  stb::stbi__context source{};
  stb::stbi__jpeg codec{};
  Extent<2> extent;
  int components = 0;  ///< 0 until the frame header has been read
  Plane planes[4];

 private:
  void note_huffman_tables(ByteSpan tables) {
    constexpr std::size_t head_size = 17;  // the table's class and slot, then the number of codes of each length
    while (!tables.empty()) {
      std::size_t codes = 0;
      for (std::size_t i = 1; i < min(head_size, tables.size()); ++i) codes += tables[i];
      if (codes > 256 || head_size + codes > tables.size()) fail_corrupt("a Huffman table is invalid");
      huffman_defined_ |= 1U << (tables[0] % 32);
      tables = tables.subspan(head_size + codes);
    }
  }

  void lay_out_planes(int width, int height) {
    int most_across = 1;
    int most_down = 1;
    for (int c = 0; c < components; ++c) {
      most_across = max(most_across, codec.img_comp[c].h);
      most_down = max(most_down, codec.img_comp[c].v);
    }
    for (int c = 0; c < components; ++c) {
      const int across = codec.img_comp[c].h;
      const int down = codec.img_comp[c].v;
      if (most_across % across != 0 || most_down % down != 0) fail_unsupported("JPEG with fractional subsampling");
      Plane& plane = planes[c];
      plane.x_factor = most_across / across;
      plane.y_factor = most_down / down;
      plane.width = ceil_div(width, plane.x_factor);
      plane.height = ceil_div(height, plane.y_factor);
      plane.blocks_wide = ceil_div(width, most_across * block_side) * across;
      plane.blocks_high = ceil_div(height, most_down * block_side) * down;
    }
  }

  std::uint32_t huffman_defined_ = 0;  ///< a bit for each DC slot, and from bit 16 for each AC slot
};

}  // namespace pitchkit::detail::io::jpeg
