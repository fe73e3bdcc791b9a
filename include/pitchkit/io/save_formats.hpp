// The formats that can be written, and what each can hold.
#pragma once

#include <pitchkit/io/netpbm_encoder.hpp>
#include <pitchkit/io/stb_encoders.hpp>

namespace pitchkit::detail::io {

struct SaveFormat {
  [[nodiscard]] bool holds_pixels(const Raster& image) const {
    return image.depth >= shallowest && image.depth <= deepest &&
           channel_counts.find(static_cast<char>('0' + image.channels)) != std::string_view::npos;
  }

  [[nodiscard]] bool holds_size(const Raster& image) const {
    return max(image.width(), image.height()) <= longest_side && image.width() * image.height() <= most_pixels &&
           round_up(image.row_bytes(), 4) * image.height() <= most_bytes;
  }

  std::string_view extension;
  void (*write)(Output& output, const RasterView& image, int quality);
  Depth shallowest;
  Depth deepest;
  std::string_view channel_counts;
  std::size_t longest_side = SIZE_MAX;
  std::size_t most_pixels = SIZE_MAX;
  std::size_t most_bytes = SIZE_MAX;
};

template <void (*Write)(Output&, const RasterView&)>
void lossless(Output& output, const RasterView& image, int /*quality*/) {
  Write(output, image);
}

/// In the order in which they are suggested.
inline std::span<const SaveFormat> save_formats() {
  // Apart from the side of a JPEG, the limits keep the ints that stb counts in from overflowing.
  static constexpr SaveFormat formats[] = {
      {".png", lossless<write_png>, Depth::u8, Depth::u16, "1234", 1 << 24, SIZE_MAX, 1 << 30},
      {".pgm", lossless<write_pnm>, Depth::u8, Depth::u16, "1"},
      {".ppm", lossless<write_pnm>, Depth::u8, Depth::u16, "3"},
      {".pnm", lossless<write_pnm>, Depth::u8, Depth::u16, "13"},
      {".pfm", lossless<write_pfm>, Depth::f32, Depth::f32, "13"},
      {".bmp", lossless<write_bmp>, Depth::u8, Depth::u8, "134", SIZE_MAX, 500'000'000},
      {".jpg", write_jpeg, Depth::u8, Depth::u8, "13", UINT16_MAX, SIZE_MAX, INT32_MAX},
      {".jpeg", write_jpeg, Depth::u8, Depth::u8, "13", UINT16_MAX, SIZE_MAX, INT32_MAX}};
  return formats;
}

inline const SaveFormat& format_named_by(const std::string& path) {
  std::string name = path;
  for (char& letter : name) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  std::string extensions;
  for (const SaveFormat& format : save_formats()) {
    if (name.ends_with(format.extension)) return format;
    extensions.append(extensions.empty() ? "" : ", ").append(format.extension);
  }
  fail<IoError>("its extension is not supported; use one of ", extensions);
}

inline std::string describe_pixels(const Raster& image) {
  constexpr const char* depths[] = {"", "8-bit", "16-bit", "", "float"};
  constexpr const char* layouts[] = {"", "gray", "gray and alpha", "RGB", "RGBA"};
  return concat(depths[static_cast<int>(image.depth)], " ", layouts[image.channels], " pixels");
}

/// Throws an `IoError` that names a format which can hold `image`, unless `format` can.
inline void check_holds(const SaveFormat& format, const Raster& image) {
  if (element_count(image.extent) == 0) fail<IoError>("the image is empty (", image.extent, ")");
  if (format.holds_pixels(image) && format.holds_size(image)) return;
  const std::string what = format.holds_pixels(image) ? concat(image.extent, " pixels") : describe_pixels(image);
  for (const SaveFormat& other : save_formats()) {
    if (other.holds_pixels(image) && other.holds_size(image)) {
      fail<IoError>("a ", format.extension, " file cannot hold ", what, "; use ", other.extension);
    }
  }
  fail<IoError>("no format holds ", image.extent, " ", describe_pixels(image), "; ",
                image.depth == Depth::f32 ? "use .pfm without the alpha, or .png after converting to 16 bits"
                                          : "use .pnm without the alpha");
}

}  // namespace pitchkit::detail::io
