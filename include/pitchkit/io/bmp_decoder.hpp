// Reads uncompressed BMP. stb misplaces the pixels of several valid kinds and accepts truncated files.
#pragma once

#include <bit>
#include <pitchkit/core/saturate.hpp>
#include <pitchkit/io/decoder.hpp>
#include <pitchkit/io/palette.hpp>

namespace pitchkit::detail::io {

/// The bytes from one row of a BMP to the next.
inline std::size_t bmp_pitch(std::size_t width, std::size_t bits) { return ceil_div(width * bits, 32) * 4; }

/// Turns BGR into RGB, and keeps any fourth channel.
template <int Channels>
void swap_red_and_blue(const std::uint8_t* __restrict from, std::size_t width, std::uint8_t* __restrict to) {
  for (std::size_t x = 0; x < width; ++x, from += Channels, to += Channels) {
    for (int c = 0; c < Channels; ++c) to[c] = from[c < 3 ? 2 - c : c];
  }
}

class BmpDecoder final : public Decoder {
 public:
  BmpDecoder(Input& input, const Request& request) : input_(input) {
    const ByteSpan start = take(18);
    const std::size_t pixels_at = little_endian<std::uint32_t>(&start[10]);
    const std::size_t header_size = little_endian<std::uint32_t>(&start[14]);
    if (header_size == os2_header_size) {
      read_os2_header(request);
    } else {
      read_windows_header(header_size, request);
    }
    if (pixels_at < position_) fail_corrupt("its pixels start within its header");
    if (bits_ <= 8) read_palette(header_size == os2_header_size ? 3 : 4, pixels_at);
    choose_row_format();

    input.skip(pixels_at - position_);
    row_size_ = ceil_div(stored.width() * bits_, 8);
    padding_ = bmp_pitch(stored.width(), bits_) - row_size_;
    if (!input.has(((row_size_ + padding_) * stored.height()) - padding_)) fail_too_short_for(stored.extent);
    samples_ = make_buffer<std::uint8_t>(stored.row_bytes());
    if (bits_ < 8) indices_ = make_buffer<std::uint8_t>(stored.width());
  }

  const void* row(std::size_t y) override {
    if (y > 0) input_.skip(padding_);  // some programs leave out the last row's
    const std::uint8_t* bytes = input_.take(row_size_).data();
    if (bits_ <= 8) return palette_.expand(bits_ == 8 ? bytes : unpack(bytes), stored.width(), samples_.get());
    if (stored.depth == Depth::u16) {
      extract_fields(bytes, reinterpret_cast<std::uint16_t*>(samples_.get()));
    } else if (bits_ == 24) {
      swap_red_and_blue<3>(bytes, stored.width(), samples_.get());
    } else {
      swap_red_and_blue<4>(bytes, stored.width(), samples_.get());
      if (masks_[3] == 0) make_opaque();
    }
    return samples_.get();
  }

 private:
  using Masks = Vec<std::uint32_t, 4>;
  enum Compression : std::uint8_t { none, rle8, rle4, bit_fields, alpha_bit_fields = 6 };
  static constexpr std::size_t os2_header_size = 12;

  ByteSpan take(std::size_t count) {
    position_ += count;
    return input_.take(count);
  }

  void read_os2_header(const Request& request) {
    const ByteSpan header = take(8);
    set_size(little_endian<std::uint16_t>(header.data()), little_endian<std::uint16_t>(&header[2]), request);
    set_bits(little_endian<std::uint16_t>(&header[6]));
  }

  void read_windows_header(std::size_t size, const Request& request) {
    if (size != 40 && size != 52 && size != 56 && size != 108 && size != 124) {
      fail_unsupported(concat("BMP with a header of ", size, " bytes"));
    }
    const ByteSpan header = take(36);
    const auto compression = little_endian<std::uint32_t>(&header[12]);
    const bool has_masks = compression == bit_fields || compression == alpha_bit_fields;
    if (compression == rle8 || compression == rle4) fail_unsupported("RLE-compressed BMP");
    if (compression != none && !has_masks) fail_unsupported(concat("BMP with compression ", compression));
    set_size(little_endian<std::int32_t>(header.data()), little_endian<std::int32_t>(&header[4]), request);
    set_bits(little_endian<std::uint16_t>(&header[10]));
    colours_used_ = little_endian<std::uint32_t>(&header[28]);

    const std::size_t mask_bytes = compression == alpha_bit_fields ? 16 : 12;  // inside the header or after it
    const ByteSpan rest = take(max(size - 40, has_masks ? mask_bytes : 0));
    if (!has_masks) return;
    if (bits_ != 16 && bits_ != 32) fail_corrupt(concat("it has colour masks for pixels of ", bits_, " bits"));
    masks_ = {};
    std::memcpy(&masks_, rest.data(), min(rest.size(), sizeof(masks_)));
    check_masks();
  }

  void set_size(std::int64_t width, std::int64_t height, const Request& request) {
    stored.extent = checked_extent(width, max(height, -height), request);
    if (height > 0) orientation = bottom_up;
  }

  void set_bits(std::size_t bits) {
    if (bits != 24 && (!std::has_single_bit(bits) || bits > 32)) {
      fail_unsupported(concat("BMP with ", bits, " bits a pixel"));
    }
    bits_ = bits;
    if (bits == 16) masks_ = {0x7c00, 0x03e0, 0x001f, 0};
  }

  void check_masks() const {
    std::uint64_t taken = ~std::uint64_t{0} << bits_;
    for (const std::uint64_t mask : masks_.channels) {
      const bool contiguous = mask == 0 || std::has_single_bit((mask >> std::countr_zero(mask)) + 1);
      if (!contiguous || (mask & taken) != 0) fail_corrupt("its colour masks are invalid");
      taken |= mask;
    }
    if ((masks_[0] | masks_[1] | masks_[2]) == 0) fail_corrupt("its colour masks are empty");
  }

  void read_palette(std::size_t entry_size, std::size_t pixels_at) {
    const std::size_t most = min(std::size_t{1} << bits_, (pixels_at - position_) / entry_size);
    const std::size_t count = colours_used_ == 0 ? most : min(colours_used_, most);
    for (std::size_t i = 0; i < count; ++i) {
      const ByteSpan entry = take(entry_size);
      palette_.add({entry[2], entry[1], entry[0], white<std::uint8_t>});
    }
  }

  /// Channels that are not whole bytes are widened to 16 bits, which holds them all.
  void choose_row_format() {
    const bool whole_bytes = masks_[0] == 0xff0000 && masks_[1] == 0xff00 && masks_[2] == 0xff &&
                             (masks_[3] == 0 || masks_[3] == 0xff000000);
    stored.depth = whole_bytes ? Depth::u8 : Depth::u16;
    stored.channels = bits_ == 24 || (!whole_bytes && masks_[3] == 0) ? 3 : 4;
    if (bits_ <= 8) stored.channels = palette_.channels();
  }

  const std::uint8_t* unpack(const std::uint8_t* bytes) {
    for (std::size_t x = 0, bit = 0; x < stored.width(); ++x, bit += bits_) {
      indices_[x] = static_cast<std::uint8_t>(static_cast<std::uint8_t>(bytes[bit / 8] << (bit % 8)) >> (8 - bits_));
    }
    return indices_.get();
  }

  void extract_fields(const std::uint8_t* bytes, std::uint16_t* samples) const {
    for (int c = 0; c < stored.channels; ++c) {
      const std::uint32_t mask = masks_[c];
      const double scale = mask == 0 ? 0 : static_cast<double>(white<std::uint16_t>) / mask;
      std::uint16_t* sample = samples + c;
      for (std::size_t x = 0; x < stored.width(); ++x, sample += stored.channels) {
        const std::uint32_t pixel =
            bits_ == 16 ? little_endian<std::uint16_t>(bytes + (2 * x)) : little_endian<std::uint32_t>(bytes + (4 * x));
        *sample = saturate_cast<std::uint16_t>(static_cast<float>((pixel & mask) * scale));
      }
    }
  }

  void make_opaque() {
    for (Rgba8& pixel : std::span(reinterpret_cast<Rgba8*>(samples_.get()), stored.width())) {
      pixel[3] = white<std::uint8_t>;
    }
  }

  Input& input_;
  std::size_t position_ = 0;  ///< of the next header byte
  std::size_t bits_ = 0;      ///< of a pixel
  std::size_t colours_used_ = 0;
  std::size_t row_size_ = 0;
  std::size_t padding_ = 0;
  Masks masks_{0xff0000, 0xff00, 0xff, 0};
  Palette palette_;
  Buffer<std::uint8_t> indices_;
  Buffer<std::uint8_t> samples_;
};

}  // namespace pitchkit::detail::io
