// Reads PNG. stb inflates, unfilters and de-interlaces; the checks and bounds that it lacks are here.
#pragma once

#include <pitchkit/io/decoder.hpp>
#include <pitchkit/io/palette.hpp>
#include <pitchkit/io/png_chunks.hpp>
#include <pitchkit/io/stb.hpp>

namespace pitchkit::detail::io {

class PngDecoder final : public Decoder {
 public:
  PngDecoder(Input& input, const Request& request) {
    input.skip(png_signature.size());
    read_header(input, request);
    const std::size_t size = filtered_size();
    const auto filtered = inflate(read_chunks(input, size), size);
    unfilter(filtered, size);
    if ((colour_type_ & png_indexed) != 0) {
      stored.channels = palette_.channels();
    } else if (!transparent_.empty()) {
      ++stored.channels;
    }
    expanded_ = make_buffer<std::uint8_t>(stored.row_bytes());
  }

  const void* row(std::size_t y) override {
    const std::uint8_t* samples = &samples_[y * coded_.row_bytes()];
    if ((colour_type_ & png_indexed) != 0) return palette_.expand(samples, stored.width(), expanded_.get());
    if (transparent_.empty()) return samples;
    add_alpha(samples);
    return expanded_.get();
  }

 private:
  static constexpr std::size_t largest_buffer = INT_MAX - (1 << 20);  // stb counts in ints

  void read_header(Input& input, const Request& request) {
    PngChunk chunk(input);
    if (chunk.type() == "CgBI") fail<IoError>("Apple's CgBI variant of PNG is not supported");
    if (chunk.type() != "IHDR" || chunk.size() != 13) fail_corrupt("it does not start with a PNG header");
    ByteVector header;
    chunk.read_into(header);
    coded_.extent =
        checked_extent(big_endian<std::uint32_t>(header.data()), big_endian<std::uint32_t>(&header[4]), request);
    bits_ = header[8];
    colour_type_ = header[9];
    interlaced_ = header[12] == 1;
    constexpr int depths_of_type[] = {1 | 2 | 4 | 8 | 16, 0, 8 | 16, 1 | 2 | 4 | 8, 8 | 16, 0, 8 | 16};
    if (colour_type_ > 6 || (bits_ & (bits_ - 1)) != 0 || (depths_of_type[colour_type_] & bits_) == 0 ||
        header[10] != 0 || header[11] != 0 || header[12] > 1) {
      fail_corrupt("its PNG header is invalid");
    }
    coded_.depth = bits_ == 16 ? Depth::u16 : Depth::u8;
    coded_.channels = (colour_type_ & (png_colour | png_indexed)) == png_colour ? 3 : 1;
    if ((colour_type_ & png_alpha) != 0) ++coded_.channels;
    stored = coded_;
  }

  /// The bytes of all rows of all passes, each with its filter byte.
  [[nodiscard]] std::size_t filtered_size() const {
    const auto pass = [&](std::size_t left, std::size_t top, std::size_t x_step, std::size_t y_step) {
      const std::size_t width = (coded_.width() + x_step - 1 - left) / x_step;
      const std::size_t height = (coded_.height() + y_step - 1 - top) / y_step;
      return width == 0 ? 0 : height * (1 + ceil_div(width * static_cast<std::size_t>(coded_.channels * bits_), 8));
    };
    if (!interlaced_) return pass(0, 0, 1, 1);
    std::size_t size = pass(0, 0, 8, 8);
    for (std::size_t step = 8; step > 1; step /= 2) {
      size += pass(step / 2, 0, step, step) + pass(0, step / 2, step / 2, step);
    }
    return size;
  }

  /// Reads up to the end chunk and returns the compressed rows.
  ByteVector read_chunks(Input& input, std::size_t filtered_size) {
    constexpr std::size_t best_deflate_ratio = 1032;
    if (!input.has(filtered_size / best_deflate_ratio)) fail_too_short_for(coded_.extent);
    if (max(filtered_size, coded_.row_bytes() * coded_.height()) > largest_buffer ||
        coded_.row_bytes() > largest_buffer / 8) {
      fail<IoError>("a PNG of ", coded_.extent, " is too large: the limits are 2 GiB of samples and 256 MiB a row");
    }
    ByteVector compressed;
    ByteVector colours;
    ByteVector transparency;
    ByteVector exif;
    compressed.reserve(min(input.size_hint(), filtered_size));
    for (bool ended = false; !ended;) {
      PngChunk chunk(input);
      ended = chunk.type() == "IEND";
      if (chunk.type() == "IDAT") {
        chunk.read_into(compressed);
      } else if (chunk.type() == "PLTE") {
        chunk.read_into(colours);
      } else if (chunk.type() == "tRNS") {
        chunk.read_into(transparency);
      } else if (chunk.type() == "eXIf") {
        chunk.read_into(exif);
      } else {
        chunk.skip();
        if (chunk.is_critical() && !ended) fail_corrupt(concat("it has an unexpected ", chunk.type(), " chunk"));
      }
    }
    if (compressed.size() < filtered_size / best_deflate_ratio) fail_too_short_for(coded_.extent);
    orientation = exif_orientation(exif);
    if ((colour_type_ & png_indexed) != 0) {
      set_palette(colours, transparency);
    } else if ((colour_type_ & png_alpha) == 0 && !transparency.empty()) {
      set_transparent_colour(transparency);
    }
    return compressed;
  }

  void set_palette(ByteSpan colours, ByteSpan alphas) {
    if (colours.size() % 3 != 0 || colours.size() > 3 * Palette::capacity) fail_corrupt("its palette is invalid");
    for (std::size_t i = 0; i < colours.size() / 3; ++i) {
      const std::uint8_t alpha = i < alphas.size() ? alphas[i] : white<std::uint8_t>;
      palette_.add({colours[3 * i], colours[(3 * i) + 1], colours[(3 * i) + 2], alpha});
    }
  }

  void set_transparent_colour(ByteSpan samples) {
    if (std::cmp_not_equal(samples.size(), 2 * coded_.channels)) fail_corrupt("its tRNS chunk is invalid");
    const int highest = (1 << bits_) - 1;
    for (std::size_t at = 0; at < samples.size(); at += 2) {
      const auto sample = big_endian<std::uint16_t>(&samples[at]);
      if (bits_ == 16) {
        append_little_endian(transparent_, sample);
      } else {
        transparent_.push_back(static_cast<std::uint8_t>((sample & highest) * (white<std::uint8_t> / highest)));
      }
    }
  }

  /// Inflates into a buffer that cannot grow, so a small file cannot take more memory than its header admits to.
  static Buffer<std::uint8_t> inflate(ByteVector compressed, std::size_t size) {
    constexpr std::size_t surplus = std::size_t{1} << 16;  // some programs write zeros after the last row
    constexpr std::size_t read_ahead = 8;                  // lets stb's position tell where the stream ended
    const std::size_t compressed_size = compressed.size();
    compressed.resize(compressed_size + read_ahead);
    auto filtered = make_buffer<std::uint8_t>(size + surplus);
    stb::stbi__zbuf stream{};
    stream.zbuffer = compressed.data();
    stream.zbuffer_end = compressed.data() + compressed.size();
    if (stb::stbi__do_zlib(&stream, reinterpret_cast<char*>(filtered.get()), static_cast<int>(size + surplus), 0, 1) ==
        0) {
      fail_corrupt("its compressed pixels are invalid");
    }
    const ByteSpan inflated(filtered.get(), static_cast<std::size_t>(stream.zout - stream.zout_start));
    const auto end = static_cast<std::size_t>(stream.zbuffer - compressed.data() - (stream.num_bits / 8));
    if (inflated.size() < size || end + 4 > compressed_size) fail_truncated("its compressed pixels end early");
    if (largest(inflated.data() + size, inflated.size() - size) != 0) fail_corrupt("it has more data than pixels");
    [[maybe_unused]] const bool intact = adler_32(inflated) == big_endian<std::uint32_t>(&compressed[end]);
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    if (!intact) fail_corrupt("its pixels fail their checksum");
#endif
    return filtered;
  }

  void unfilter(const Buffer<std::uint8_t>& filtered, std::size_t size) {
    stb::stbi__context context{};
    context.img_x = static_cast<std::uint32_t>(coded_.width());
    context.img_y = static_cast<std::uint32_t>(coded_.height());
    context.img_n = coded_.channels;
    stb::stbi__png png{};
    png.s = &context;
    errno = 0;
    const bool done = stb::stbi__create_png_image(&png, filtered.get(), static_cast<std::uint32_t>(size),
                                                  coded_.channels, bits_, colour_type_, interlaced_ ? 1 : 0) != 0;
    samples_.reset(png.out, std::free);
    if (!done && errno == ENOMEM) throw std::bad_alloc();
    if (!done) fail_corrupt("a row has an unknown filter");
  }

  void add_alpha(const std::uint8_t* from) {
    const std::size_t colour_size = coded_.pixel_bytes();
    const auto alpha_size = static_cast<std::size_t>(coded_.depth);
    std::uint8_t* to = expanded_.get();
    for (std::size_t x = 0; x < coded_.width(); ++x) {
      int difference = 0;
      for (std::size_t i = 0; i < colour_size; ++i) {
        difference |= *from ^ transparent_[i];
        *to++ = *from++;
      }
      to[0] = to[alpha_size - 1] = difference == 0 ? 0 : 0xff;
      to += alpha_size;
    }
  }

  Raster coded_;  ///< before the palette or the transparent colour is applied
  int bits_ = 0;  ///< of a sample in the file
  int colour_type_ = 0;
  bool interlaced_ = false;
  Palette palette_;
  ByteVector transparent_;  ///< the one transparent pixel, if there is one, as it lies in `samples_`
  Buffer<std::uint8_t> samples_;
  Buffer<std::uint8_t> expanded_;
};

}  // namespace pitchkit::detail::io
