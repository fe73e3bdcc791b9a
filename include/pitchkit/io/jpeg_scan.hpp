// One scan of a JPEG. stb decodes each block, but its own loop over them makes up whatever data is missing, so this
// loop accounts for every bit, restart marker and coefficient.
#pragma once

#include <pitchkit/io/jpeg_frame.hpp>

namespace pitchkit::detail::io::jpeg {

class Scan {
 public:
  Scan(Frame& frame, ByteSpan header) : frame_(frame), codec_(frame.codec) {
    if (stb::stbi__process_scan_header(frame.reading(header)) == 0) fail_corrupt("a JPEG scan header is invalid");
    if (!frame.has_huffman_tables()) frame.assume_standard_huffman_tables();
    const bool mixes_bands = codec_.spec_start == 0 ? codec_.spec_end != 0 : codec_.scan_n != 1;
    if (codec_.progressive != 0 && mixes_bands) fail_corrupt("a JPEG scan header is invalid");
    for (int i = 0; i < codec_.scan_n; ++i) {
      note_progress(codec_.order[i]);
      check_tables(codec_.order[i]);
    }
  }

  /// Decodes the scan into the frame's planes and returns the marker that ends it.
  int decode(Input& input) {
    const Plane& first = frame_.planes[codec_.order[0]];
    const auto& sampling = codec_.img_comp[codec_.order[0]];
    const bool interleaved = codec_.scan_n > 1;
    const int units_wide = interleaved ? first.blocks_wide / sampling.h : ceil_div(first.width, block_side);
    const int units_high = interleaved ? first.blocks_high / sampling.v : ceil_div(first.height, block_side);

    int marker = start_interval(input);
    int restarts = 0;
    for (int y = 0; y < units_high; ++y) {
      for (int x = 0; x < units_wide; ++x) {
        if (codec_.todo-- == 0) {
          finish_interval();
          if (marker == end_of_image) fail_truncated("its JPEG data ends before the last row");
          if (marker != first_restart + (restarts++ % 8)) fail_corrupt("a JPEG restart marker is missing");
          marker = start_interval(input);
          --codec_.todo;
        }
        const bool valid = interleaved ? decode_unit(x, y) : decode_block(codec_.order[0], x, y);
        if (unread_bits() < 0) fail<IoError>("the file is truncated or corrupt: its JPEG data ends early");
        if (!valid) fail_corrupt("its JPEG data has an invalid code");
      }
    }
    finish_interval();
    return marker;
  }

 private:
  /// Zeros after the data, more than stb reads ahead, so that its position tells whether it used any.
  static constexpr std::size_t guard_size = 8;

  /// Each scan must give the next bits of its coefficients, and the DC coefficient comes first.
  void note_progress(int component) {
    Plane& plane = frame_.planes[component];
    if (plane.known_bits[0] == 0) {
      std::memcpy(plane.quantisers, codec_.dequant[codec_.img_comp[component].tq], sizeof(plane.quantisers));
    }
    const int known = codec_.succ_high == 0 ? 0 : 16 - codec_.succ_high;
    bool in_order = codec_.succ_high == 0 || codec_.succ_low == codec_.succ_high - 1;
    for (int k = codec_.spec_start; k <= codec_.spec_end; ++k) {
      in_order = in_order && plane.known_bits[k] == known;
      plane.known_bits[k] = static_cast<std::uint8_t>(16 - codec_.succ_low);
    }
    if (!in_order || plane.known_bits[0] == 0) fail_corrupt("a JPEG scan is missing or repeated");
  }

  void check_tables(int component) const {
    const auto& slots = codec_.img_comp[component];
    const bool uses_dc = codec_.spec_start == 0 && codec_.succ_high == 0;
    if ((uses_dc && !frame_.has_huffman_table(false, slots.hd)) ||
        (codec_.spec_end > 0 && !frame_.has_huffman_table(true, slots.ha))) {
      fail_corrupt("a Huffman table is missing");
    }
    const int dc_quantiser = frame_.planes[component].quantisers[0];
    if (dc_quantiser == 0 || dc_quantiser > INT16_MAX) fail_corrupt("a quantisation table is missing or invalid");
  }

  int start_interval(Input& input) {
    data_.clear();
    const int marker = read_to_marker(input, &data_);
    data_.resize(data_.size() + guard_size);
    stb::stbi__jpeg_reset(frame_.reading(data_));
    return marker;
  }

  [[nodiscard]] std::int64_t unread_bits() const {
    const std::int64_t bytes = frame_.source.img_buffer_end - frame_.source.img_buffer;
    return ((bytes - std::int64_t{guard_size}) * 8) + codec_.code_bits;
  }

  /// Cameras leave a few stray bytes or a run of padding. More than that is data which was decoded out of step.
  void finish_interval() const {
    constexpr std::size_t stray_bytes = 8;
    const ByteSpan unread(frame_.source.img_buffer, frame_.source.img_buffer_end);
    if (unread.size() <= stray_bytes + guard_size) return;
    const std::string_view padding = text_of(unread.subspan(stray_bytes, unread.size() - stray_bytes - guard_size));
    if (padding.find_first_not_of(padding[0]) != std::string_view::npos) {
      fail_corrupt("it has more JPEG data than pixels");
    }
  }

  bool decode_unit(int unit_x, int unit_y) {
    for (int i = 0; i < codec_.scan_n; ++i) {
      const int component = codec_.order[i];
      const int across = codec_.img_comp[component].h;
      const int down = codec_.img_comp[component].v;
      for (int y = 0; y < down; ++y) {
        for (int x = 0; x < across; ++x) {
          if (!decode_block(component, (unit_x * across) + x, (unit_y * down) + y)) return false;
        }
      }
    }
    return true;
  }

  bool decode_block(int component, int x, int y) {
    constexpr int largest_dc = 2047;
    Plane& plane = frame_.planes[component];
    const auto& state = codec_.img_comp[component];
    stb::stbi__huffman* dc = &codec_.huff_dc[state.hd];
    stb::stbi__huffman* ac = &codec_.huff_ac[state.ha];
    std::int16_t* fast_ac = codec_.fast_ac[state.ha];
    int valid = 0;
    if (codec_.progressive == 0) {
      alignas(16) std::int16_t block[block_size];
      valid = stb::stbi__jpeg_decode_block(&codec_, block, dc, ac, fast_ac, component, plane.quantisers);
      if (valid != 0 && plane.samples != nullptr) frame_.store_block(plane, x, y, block);
    } else if (codec_.spec_start == 0) {
      valid = stb::stbi__jpeg_decode_block_prog_dc(&codec_, plane.block(x, y), dc, component);
    } else {
      valid = stb::stbi__jpeg_decode_block_prog_ac(&codec_, plane.block(x, y), ac, fast_ac);
    }
    return valid != 0 && state.dc_pred >= -largest_dc && state.dc_pred <= largest_dc;
  }

  Frame& frame_;
  stb::stbi__jpeg& codec_;
  ByteVector data_;  ///< of one restart interval, then the guard
};

}  // namespace pitchkit::detail::io::jpeg
