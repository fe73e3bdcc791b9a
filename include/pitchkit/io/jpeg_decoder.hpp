// Reads baseline and progressive JPEG, with stb's routines for blocks, upsampling and colour.
#pragma once

#include <pitchkit/io/jpeg_scan.hpp>

namespace pitchkit::detail::io::jpeg {

class JpegDecoder final : public Decoder {
 public:
  JpegDecoder(Input& input, const Request& request) {
    read_segments(input, request);
    if (planes_used_ == 0) fail_truncated("the JPEG ends before its pixels");
    for (Plane& plane : planes()) {
      if (plane.known_bits[0] == 0) fail_truncated("the JPEG ends before all its colours are given");
      if (plane.samples != nullptr && plane.coefficients != nullptr) transform(plane);
      plane.coefficients.reset();
    }
    stored = {frame_.extent, Depth::u8, planes_used_ == 1 ? 1 : 4};  // stb vectorises only four channels
    upsampled_ = make_buffer<std::uint8_t>(4 * upsampled_pitch());
    pixels_ = make_buffer<Rgba8>(stored.width());
  }

  const void* row(std::size_t y) override {
    const std::uint8_t* rows[4] = {};
    for (int c = 0; c < planes_used_; ++c) rows[c] = upsample(c, static_cast<int>(y));
    if (planes_used_ == 1) return rows[0];

    const std::span pixels(pixels_.get(), stored.width());
    if (ycc_) {
      frame_.codec.YCbCr_to_RGB_kernel(pixels[0].channels, rows[0], rows[1], rows[2], static_cast<int>(pixels.size()),
                                       4);
    } else {
      for (std::size_t x = 0; x < pixels.size(); ++x) pixels[x] = {rows[0][x], rows[1][x], rows[2][x], 255};
    }
    if (planes_used_ == 4) apply_black(rows[3], pixels);
    return pixels.data();
  }

 private:
  std::span<Plane> planes() { return {frame_.planes, static_cast<std::size_t>(frame_.components)}; }

  /// Stops at the end marker: phones append depth maps and videos after it.
  void read_segments(Input& input, const Request& request) {
    input.skip(2);
    for (int marker = read_to_marker(input); marker != end_of_image;) {
      if (marker == start_of_scan) {
        if (planes_used_ == 0) allocate_planes(input, request);
        marker = Scan(frame_, read_segment(input)).decode(input);
        continue;
      }
      if (marker == start_of_image) fail_corrupt("a second JPEG starts before the first has ended");
      if (marker < first_restart || marker > last_restart) interpret(marker, read_segment(input), request);
      marker = read_to_marker(input);
    }
  }

  void interpret(int marker, ByteSpan segment, const Request& request) {
    constexpr std::string_view exif_name("Exif\0", 5);  // a pad byte follows
    constexpr std::size_t exif_start = 8;
    if (marker == hierarchy) fail_unsupported("hierarchical JPEG");
    if (marker >= baseline_frame && marker <= last_frame && marker != huffman_tables) {
      frame_.read_header(marker, segment, request);
    } else if (marker == exif) {
      if (has_exif_ || segment.size() < exif_start || !text_of(segment.subspan(2)).starts_with(exif_name)) return;
      orientation = exif_orientation(segment.subspan(exif_start));
      has_exif_ = true;
    } else if (marker != number_of_lines) {
      frame_.read_tables(marker, segment);
    }
  }

  void allocate_planes(Input& input, const Request& request) {
    if (frame_.components == 0) fail_corrupt("it has no JPEG frame header");
    std::size_t blocks = 0;
    for (const Plane& plane : planes()) blocks += static_cast<std::size_t>(plane.width) * plane.height / block_size;
    if (!input.has(blocks / 8)) fail_too_short_for(frame_.extent);  // a block takes at least one bit

    const stb::stbi__jpeg& codec = frame_.codec;
    const bool rgb = codec.rgb == 3 || (codec.app14_color_transform == 0 && codec.jfif == 0);
    ycc_ = frame_.components == 4 ? codec.app14_color_transform > 0 : !rgb;
    planes_used_ = frame_.components == 3 && ycc_ && request.gray ? 1 : frame_.components;
    for (int c = 0; c < frame_.components; ++c) {
      Plane& plane = frame_.planes[c];
      if (c < planes_used_) plane.samples = make_buffer<std::uint8_t>(plane.blocks() * block_size);
      if (codec.progressive != 0) plane.coefficients = make_buffer<std::int16_t>(plane.blocks() * block_size);
    }
  }

  void transform(Plane& plane) const {
    for (int y = 0; y < ceil_div(plane.height, block_side); ++y) {
      for (int x = 0; x < ceil_div(plane.width, block_side); ++x) {
        stb::stbi__jpeg_dequantize(plane.block(x, y), plane.quantisers);
        frame_.store_block(plane, x, y, plane.block(x, y));
      }
    }
  }

  [[nodiscard]] std::size_t upsampled_pitch() const { return stored.width() + 3; }

  /// Row `y` of the image from one plane, interpolated between the two nearest of its rows.
  const std::uint8_t* upsample(int component, int y) {
    const Plane& plane = frame_.planes[component];
    const int nearest = y / plane.y_factor;
    if (plane.x_factor == 1 && plane.y_factor != 2) return plane.row(nearest);
    const int other = clamp(nearest + (y % 2 == 0 ? -1 : 1), 0, plane.height - 1);
    stb::resample_row_func resample = stb::stbi__resample_row_generic;
    if (plane.x_factor == 1) resample = stb::stbi__resample_row_v_2;
    if (plane.x_factor == 2 && plane.y_factor <= 2) resample = frame_.codec.resample_row_hv_2_kernel;
    return resample(&upsampled_[static_cast<std::size_t>(component) * upsampled_pitch()], plane.row(nearest),
                    plane.row(plane.y_factor == 2 ? other : nearest), plane.width, plane.x_factor);
  }

  /// CMYK is stored inverted, as Adobe's programs write it; YCCK's colours are inverted once more.
  void apply_black(const std::uint8_t* black, std::span<Rgba8> pixels) const {
    const std::uint8_t invert = ycc_ ? 255 : 0;
    for (std::size_t x = 0; x < pixels.size(); ++x) {
      for (int c = 0; c < 3; ++c) pixels[x][c] = stb::stbi__blinn_8x8(pixels[x][c] ^ invert, black[x]);
    }
  }

  Frame frame_;
  int planes_used_ = 0;  ///< 0 until the first scan
  bool ycc_ = false;     ///< whether the first three planes are luma and chroma
  bool has_exif_ = false;
  Buffer<std::uint8_t> upsampled_;
  Buffer<Rgba8> pixels_;
};

}  // namespace pitchkit::detail::io::jpeg
