// From a file's rows to an upright image of the caller's pixels: first the depth, then the channels.
#pragma once

#include <pitchkit/core/luma.hpp>
#include <pitchkit/io/decoder.hpp>

namespace pitchkit::detail::io {

/// Maps 0 to 0 and `from_white` to `To`'s white, linearly. Integer results are the nearest, and clamped.
template <class To, class From>
void rescale(const From* from, std::size_t count, From from_white, To* to) {
  if constexpr (std::floating_point<To>) {
    for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<To>(from[i]) / static_cast<To>(from_white);
  } else if constexpr (std::floating_point<From>) {
    for (std::size_t i = 0; i < count; ++i) to[i] = saturate_cast<To>(from[i] * static_cast<From>(white<To>));
  } else {
    // A little over one half: more than the product's error and less than its distance from any tie that it is not.
    constexpr double half = 0.5 + 1e-7;
    const double scale = static_cast<double>(white<To>) / from_white;
    for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<To>(static_cast<int>((from[i] * scale) + half));
  }
}

/// Colour becomes its luma and gray is repeated. Alpha is dropped, or opaque where there was none.
template <int From, int To, class T>
void change_channels(const T* __restrict from, std::size_t width, T* __restrict to) {
  for (std::size_t x = 0; x < width; ++x, from += From, to += To) {
    if constexpr (From >= 3 && To < 3) {
      to[0] = luma(Vec<T, 3>{from[0], from[1], from[2]});
    } else {
      for (int c = 0; c < (To < 3 ? 1 : 3); ++c) to[c] = from[From < 3 ? 0 : c];
    }
    if constexpr (To % 2 == 0) to[To - 1] = From % 2 == 0 ? from[From - 1] : white<T>;
  }
}

/// Reads a decoder's rows as `Channels` samples of `T` a pixel.
template <class T, int Channels>
class RowReader {
 public:
  explicit RowReader(Decoder& decoder) : decoder_(decoder), rescaled_(make_buffer<T>(decoder.stored.row_samples())) {}

  void read(std::size_t y, T* to) {
    const T* from = at_depth(decoder_.row(y));
    const Raster& stored = decoder_.stored;
    static_for<4>([&](auto less_one) {
      constexpr int channels = decltype(less_one)::value + 1;
      if (stored.channels != channels) return;
      if constexpr (channels == Channels) {
        std::memcpy(to, from, stored.row_samples() * sizeof(T));
      } else {
        change_channels<channels, Channels>(from, stored.width(), to);
      }
    });
  }

 private:
  const T* at_depth(const void* row) {
    const Depth depth = decoder_.stored.depth;
    if (depth == depth_of<T> && decoder_.maxval == 0) return static_cast<const T*>(row);
    if (depth == Depth::u8) return rescaled(static_cast<const std::uint8_t*>(row));
    if (depth == Depth::u16) return rescaled(static_cast<const std::uint16_t*>(row));
    return rescaled(static_cast<const float*>(row));
  }

  template <class From>
  const T* rescaled(const From* row) {
    const From from_white = decoder_.maxval == 0 ? white<From> : static_cast<From>(decoder_.maxval);
    rescale(row, decoder_.stored.row_samples(), from_white, rescaled_.get());
    return rescaled_.get();
  }

  Decoder& decoder_;
  Buffer<T> rescaled_;
};

inline Extent<2> upright_extent(const Decoder& decoder) {
  const Extent<2> stored = decoder.stored.extent;
  return decoder.orientation.transpose ? shape(stored.width, stored.height) : stored;
}

/// Reads every row into packed pixels of `upright_extent(decoder)`.
template <class T, int Channels>
void read_upright(Decoder& decoder, T* image) {
  RowReader<T, Channels> reader(decoder);
  const auto [mirror_x, mirror_y, transpose] = decoder.orientation;
  const std::size_t width = decoder.stored.width();
  const std::size_t height = decoder.stored.height();
  const auto mirrored_y = [&, mirror = mirror_y](std::size_t y) { return mirror ? height - 1 - y : y; };

  if (!mirror_x && !transpose) {
    for (std::size_t y = 0; y < height; ++y) reader.read(y, image + (mirrored_y(y) * width * Channels));
    return;
  }

  // A band of rows becomes whole cache lines of the transposed image.
  const std::size_t band_height = transpose ? min<std::size_t>(64, height) : 1;
  const auto band = make_buffer<T>(band_height * width * Channels);
  const std::size_t x_step = transpose ? height : 1;
  const std::size_t y_step = transpose ? 1 : width;
  for (std::size_t top = 0; top < height; top += band_height) {
    const std::size_t rows = min(band_height, height - top);
    for (std::size_t y = 0; y < rows; ++y) reader.read(top + y, &band[y * width * Channels]);
    for (std::size_t x = 0; x < width; ++x) {
      T* column = image + ((mirror_x ? width - 1 - x : x) * x_step * Channels);
      for (std::size_t y = 0; y < rows; ++y) {
        std::memcpy(column + (mirrored_y(top + y) * y_step * Channels), &band[((y * width) + x) * Channels],
                    sizeof(T) * Channels);
      }
    }
  }
}

}  // namespace pitchkit::detail::io
