#include "engine/plain.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace plain {
namespace {

/// Steps back towards the image until inside it; -1 for the constant.
int source_index(int i, int size, Mode mode) {
  while (i < 0 || i >= size) {
    if (mode == Mode::constant) return -1;
    if (mode == Mode::replicate || size == 1) return i < 0 ? 0 : size - 1;
    if (mode == Mode::wrap) {
      i += i < 0 ? size : -size;
    } else {
      const int repeated = mode == Mode::reflect ? 1 : 0;
      i = i < 0 ? -i - repeated : (2 * (size - 1)) + repeated - i;
    }
  }
  return i;
}

int radius(const Taps& taps) { return static_cast<int>(taps.size()) / 2; }

double sum(const Taps& taps) { return std::accumulate(taps.begin(), taps.end(), 0.0); }

/// One pass along the axis that (`dz`, `dy`, `dx`) points down.
Image pass(const Image& image, const Border& border, const Taps& taps, int dz, int dy, int dx) {
  return generate(image.size, image.channels, Type::f64, [&](int z, int y, int x, int c) {
    double total = 0;
    for (int d = -radius(taps); d <= radius(taps); ++d) {
      total += taps[d + radius(taps)] * image.at(z + (d * dz), y + (d * dy), x + (d * dx), c, border);
    }
    return total;
  });
}

Taps in_256ths(Taps taps) {
  double carried = 0;
  taps[radius(taps)] = 0;
  for (int k = 0; k < radius(taps); ++k) {
    const double exact = (taps[k] * 256) + carried;
    taps[k] = taps[taps.size() - 1 - k] = std::nearbyint(exact);
    carried = exact - taps[k];
  }
  taps[radius(taps)] = 256 - sum(taps);
  return taps;
}

}  // namespace

double held_as(Type type, double value) {
  const auto integer = [&](double low, double high) {
    return std::isnan(value) ? 0 : std::clamp(std::nearbyint(value), low, high) + 0.0;
  };
  switch (type) {
    case Type::u8:
      return integer(0, 255);
    case Type::u16:
      return integer(0, 65535);
    case Type::s16:
      return integer(-32768, 32767);
    case Type::s32:
      return integer(-0x1p31, 0x1p31 - 1);
    case Type::f16: {
      const double step = std::ldexp(1, std::max(std::ilogb(value), -14) - 10);
      return std::nearbyint(value / step) * step;
    }
    case Type::f32:
      return static_cast<float>(value);
    default:
      return value;
  }
}

Image::Image(Size size, int channels, Type type)
    : size(size), channels(channels), type(type), values(offset(size.depth, 0, 0, 0)) {}

double Image::at(int z, int y, int x, int c, const Border& border) const {
  z = source_index(z, size.depth, border.mode);
  y = source_index(y, size.height, border.mode);
  x = source_index(x, size.width, border.mode);
  return z < 0 || y < 0 || x < 0 ? held_as(type, border.value) : at(z, y, x, c);
}

Image generate(Size size, int channels, Type type, const std::function<double(int, int, int, int)>& value_at) {
  Image image(size, channels, type);
  for (int z = 0; z < size.depth; ++z) {
    for (int y = 0; y < size.height; ++y) {
      for (int s = 0; s < size.width * channels; ++s) {
        image.at(z, y, 0, s) = held_as(type, value_at(z, y, s / channels, s % channels));
      }
    }
  }
  return image;
}

Image transform(const Image& image, Type type, const std::function<double(double)>& function) {
  return generate(image.size, image.channels, type,
                  [&](int z, int y, int x, int c) { return function(image.at(z, y, x, c)); });
}

Image side_by_side(const Image& a, const Image& b) {
  return generate(a.size, a.channels + b.channels, std::max(a.type, b.type), [&](int z, int y, int x, int c) {
    return c < a.channels ? a.at(z, y, x, c) : b.at(z, y, x, c - a.channels);
  });
}

Image of_halves(const Image& image, Type type, const std::function<double(double, double)>& function) {
  const int half = image.channels / 2;
  return generate(image.size, half, type, [&](int z, int y, int x, int c) {
    return function(image.at(z, y, x, c), image.at(z, y, x, c + half));
  });
}

Image separable(const Image& image, const Border& border, Type type, const Taps& x, const Taps& y, const Taps& z) {
  // What is constant outside the image is so after a pass too, times the sum of its taps.
  const double outside = held_as(image.type, border.value);
  const Image rows = pass(image, border, x, 0, 0, 1);
  const Image columns = pass(rows, {border.mode, outside * sum(x)}, y, 0, 1, 0);
  const Image all = pass(columns, {border.mode, outside * sum(x) * sum(y)}, z, 1, 0, 0);
  return transform(all, type, std::identity{});
}

Image filter2d(const Image& image, const Border& border, Type type, const std::vector<Taps>& rows) {
  return generate(image.size, image.channels, type, [&](int z, int y, int x, int c) {
    double total = 0;
    int dy = -static_cast<int>(rows.size() / 2);
    for (const Taps& row : rows) {
      for (int dx = -radius(row); dx <= radius(row); ++dx) {
        total += row[dx + radius(row)] * image.at(z, y + dy, x + dx, c, border);
      }
      ++dy;
    }
    return total;
  });
}

Image extreme(const Image& image, const Border& border, int width, int height, bool largest) {
  return generate(image.size, image.channels, image.type, [&](int z, int y, int x, int c) {
    double best = image.at(z, y, x, c);
    for (int k = 0; k < width * height; ++k) {
      const double value = image.at(z, y + (k / width) - (height / 2), x + (k % width) - (width / 2), c, border);
      best = largest ? std::max(best, value) : std::min(best, value);
    }
    return best;
  });
}

Taps gaussian_taps(int size, double sigma) {
  const std::vector<Taps> fixed{
      {1}, {1, 2, 1}, {1, 4, 6, 4, 1}, {2, 7, 14, 18, 14, 7, 2}, {4, 13, 30, 51, 60, 51, 30, 13, 4}};
  Taps taps;
  if (sigma == 0 && size <= 9) {
    taps = fixed[size / 2];
  } else {
    if (sigma == 0) sigma = (0.15 * size) + 0.35;
    for (int d = -size / 2; d <= size / 2; ++d) taps.push_back(std::exp(-d * d / (2 * sigma * sigma)));
  }
  const double total = sum(taps);
  for (double& tap : taps) tap /= total;
  return taps;
}

Image gaussian(const Image& image, const Border& border, const Taps& x, const Taps& y, const Taps& z) {
  if (image.type != Type::u8 || std::max({x.size(), y.size(), z.size()}) > 31)
    return separable(image, border, image.type, x, y, z);
  return transform(separable(image, border, Type::f64, in_256ths(x), in_256ths(y), in_256ths(z)), Type::u8,
                   [](double total) { return std::floor((total + 0x1p23) / 0x1p24); });
}

Image gaussian(const Image& image, const Border& border, int size, double sigma) {
  return gaussian(image, border, gaussian_taps(size, sigma), gaussian_taps(size, sigma));
}

Image gradient(const Image& image, const Border& border, Type type, const Taps& difference, const Taps& smooth) {
  return side_by_side(separable(image, border, type, difference, smooth),
                      separable(image, border, type, smooth, difference));
}

Image edges(const Image& image, const Border& border, Type type) {
  return of_halves(gradient(image, border, Type::f64), type, [](double x, double y) { return std::hypot(x, y); });
}

}  // namespace plain
