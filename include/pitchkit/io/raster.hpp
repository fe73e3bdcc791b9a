// Images whose pixel type is known only at run time, which is how readers and writers see them.
#pragma once

#include <pitchkit/core/pixel.hpp>
#include <pitchkit/core/view.hpp>
#include <pitchkit/io/bytes.hpp>

namespace pitchkit::detail::io {

/// A sample's type. Its value is its size in bytes.
enum class Depth : std::uint8_t { u8 = 1, u16 = 2, f32 = 4 };

template <class T>
inline constexpr Depth depth_of = static_cast<Depth>(sizeof(T));

/// The sample that means full intensity, or opaque.
template <class T>
inline constexpr T white = std::integral<T> ? std::numeric_limits<T>::max() : T{1};

template <class T>
T largest(const T* samples, std::size_t count) {
  T result = 0;
  for (std::size_t i = 0; i < count; ++i) result = max(result, samples[i]);
  return result;
}

/// A pixel that is one to four samples of a `Depth`, in the order gray or red, green, blue, then alpha.
template <class P>
concept FilePixel = Pixel<P> && OneOf<scalar_t<P>, std::uint8_t, std::uint16_t, float> && channels_v<P> <= 4 &&
                    (Scalar<P> || CudaVector<P> || std::same_as<P, Vec<scalar_t<P>, channels_v<P>>>);

struct Raster {
  Extent<2> extent;
  Depth depth = Depth::u8;
  int channels = 1;  ///< gray; gray and alpha; RGB; RGBA

  [[nodiscard]] std::size_t width() const { return static_cast<std::size_t>(extent.width); }
  [[nodiscard]] std::size_t height() const { return static_cast<std::size_t>(extent.height); }
  [[nodiscard]] std::size_t pixel_bytes() const {
    return static_cast<std::size_t>(channels) * static_cast<std::size_t>(depth);
  }
  [[nodiscard]] std::size_t row_samples() const { return width() * static_cast<std::size_t>(channels); }
  [[nodiscard]] std::size_t row_bytes() const { return width() * pixel_bytes(); }
};

/// A raster in memory.
struct RasterView : Raster {
  const std::uint8_t* data = nullptr;
  std::size_t pitch = 0;

  [[nodiscard]] ByteSpan row(std::size_t y) const { return {data + (y * pitch), row_bytes()}; }

  /// Copies row `y` with the high byte of each 16-bit sample first.
  void copy_big_endian(std::size_t y, std::uint8_t* to) const {
    if (depth == Depth::u16) {
      copy_swapped<std::uint16_t>(row(y).data(), row_bytes(), to);
    } else {
      std::memcpy(to, row(y).data(), row_bytes());
    }
  }
};

template <FilePixel P>
RasterView raster_view(const HostView<const P, 2>& image) {
  return {{image.extent(), depth_of<scalar_t<P>>, channels_v<P>},
          reinterpret_cast<const std::uint8_t*>(image.data()),
          static_cast<std::size_t>(image.pitch())};
}

}  // namespace pitchkit::detail::io
