// The reference: every filter as its definition, one double at a time, sharing no code with the library.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace plain {

enum class Mode : std::uint8_t { reflect101, reflect, replicate, wrap, constant };

struct Border {
  Mode mode = Mode::reflect101;
  double value = 0;
};

/// What the values of an image can be.
enum class Type : std::uint8_t { u8, u16, s16, s32, f16, f32, f64 };

/// `value` as `type` holds it; integers round to even and saturate.
double held_as(Type type, double value);

struct Size {
  int width = 1;
  int height = 1;
  int depth = 1;
};

struct Image {
  Image(Size size, int channels, Type type);

  double& at(int z, int y, int x, int c) { return values[offset(z, y, x, c)]; }
  [[nodiscard]] double at(int z, int y, int x, int c) const { return values[offset(z, y, x, c)]; }
  /// At any position.
  [[nodiscard]] double at(int z, int y, int x, int c, const Border& border) const;

  Size size;
  int channels;
  Type type;
  std::vector<double> values;

 private:
  [[nodiscard]] std::size_t offset(int z, int y, int x, int c) const {
    return ((((static_cast<std::size_t>(z) * size.height) + y) * size.width + x) * channels) + c;
  }
};

using Taps = std::vector<double>;

/// The image whose values are `value_at(z, y, x, c)`, held as `type`.
Image generate(Size size, int channels, Type type, const std::function<double(int, int, int, int)>& value_at);
Image transform(const Image& image, Type type, const std::function<double(double)>& function);
/// The channels of `a`, then those of `b`.
Image side_by_side(const Image& a, const Image& b);
/// `function(x, y)` of the first and the second half of the channels.
Image of_halves(const Image& image, Type type, const std::function<double(double, double)>& function);

/// Correlation, rounded once to `type`.
Image separable(const Image& image, const Border& border, Type type, const Taps& x, const Taps& y, const Taps& z = {1});
Image filter2d(const Image& image, const Border& border, Type type, const std::vector<Taps>& rows);
Image extreme(const Image& image, const Border& border, int width, int height, bool largest);

Taps gaussian_taps(int size, double sigma);
/// For 8-bit images of up to 31 taps, in OpenCV's fixed point.
Image gaussian(const Image& image, const Border& border, const Taps& x, const Taps& y, const Taps& z = {1});
Image gaussian(const Image& image, const Border& border, int size, double sigma = 0);

/// Both derivatives, side by side.
Image gradient(const Image& image, const Border& border, Type type, const Taps& difference = {-1, 0, 1},
               const Taps& smooth = {1, 2, 1});
/// Sobel and magnitude of an image that is smoothed already.
Image edges(const Image& image, const Border& border, Type type);

}  // namespace plain
