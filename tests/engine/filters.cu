// `separable`, `filter2d`, `box`, `erode` and `dilate`.
#include <cmath>

#include "engine/subject.cuh"

namespace {

using plain::Mode;
using Values = std::vector<double>;
using Sides = std::vector<std::pair<int, int>>;

/// Uneven taps in 64ths, which floats sum exactly over 8-bit pixels.
plain::Taps uneven_taps(int size, int seed = 0) {
  plain::Taps taps;
  for (int k = 0; k < size; ++k) taps.push_back((((k + seed) * 7 % 11) - 4) / 64.0);
  return taps;
}

/// What `box`, `erode` and `dilate` make of any fixed size past 9, so that one instantiation serves many.
template <class Fold>
auto wide_rectangle(int width, int height) {
  return pk::detail::rectangle_filter<Fold, 11, 11>("rectangle", width, height);
}

Image one_two_four() {
  Image row({3, 1}, 1, Type::f32);
  row.values = {1, 2, 4};
  return row;
}

}  // namespace

TEST_ON_BOTH("separable takes taps at run time") {
  for (const auto& [width, height] : Sides{{3, 3}, {9, 9}, {1, 5}, {13, 1}, {41, 17}}) {
    const plain::Taps x = uneven_taps(width);
    const plain::Taps y = uneven_taps(height, 3);
    check_against(subject<u8>(pk::separable<s16>(x, y)), backend, [&](const Image& image, const plain::Border& border) {
      return plain::separable(image, border, Type::s16, x, y);
    });
  }
}

TEST_ON_BOTH("a radius may be wider than the image") {
  const Subject sum = subject<float>(pk::separable({1, 1, 1, 1, 1, 1, 1}, {1}));
  CHECK(apply(sum, backend, one_two_four(), {Mode::constant}).values == Values{7, 7, 7});
  CHECK(apply(sum, backend, one_two_four(), {Mode::replicate}).values == Values{14, 17, 20});
  CHECK(apply(sum, backend, one_two_four(), {Mode::reflect}).values == Values{18, 16, 15});
  CHECK(apply(sum, backend, one_two_four(), {Mode::reflect101}).values == Values{17, 16, 14});
  CHECK(apply(sum, backend, one_two_four(), {Mode::wrap}).values == Values{15, 16, 18});
}

TEST_ON_BOTH("each fused stage applies the border to its own input") {
  const Subject chain = subject<float>(pk::separable({1, 2, 1}, {1}) | pk::separable({-1, 0, 1}, {1}));
  CHECK(apply(chain, backend, one_two_four(), {Mode::replicate}).values == Values{4, 9, 5});
  CHECK(apply(chain, backend, one_two_four(), {Mode::constant}).values == Values{9, 6, -9});
  CHECK(apply(chain, backend, one_two_four(), {Mode::wrap}).values == Values{-2, 3, -1});
}

TEST_ON_BOTH("filter2d takes any kernel") {
  for (const auto& [width, height] :
       Sides{{3, 3}, {5, 5}, {7, 7}, {9, 9}, {1, 1}, {7, 3}, {15, 17}, {19, 17}, {3, 259}}) {
    std::vector<plain::Taps> rows;
    pk::HostArray<double, 2> kernel({.width = width, .height = height});
    for (int y = 0; y < height; ++y)
      std::copy_n(rows.emplace_back(uneven_taps(width, y)).begin(), width, &kernel(y, 0));
    check_against(subject<uchar2>(pk::filter2d<float>(kernel)), backend,
                  [&](const Image& image, const plain::Border& border) {
                    return plain::filter2d(image, border, Type::f32, rows);
                  },
                  {.pixels = std::min(30000, 400000 / (width * height))});
  }
}

TEST_CASE("a sum that underflows has one sign on small and large images", "[gpu]") {
  const Subject faint = subject<float>(pk::filter2d({{1e-30, 1e-30, 1e-30}}));
  const Image image = plain::generate({9, 9}, 1, Type::f32, [](int, int, int, int) { return -1e-30; });
  const double small = apply(faint, Backend::gpu, image).values.front();
  const double large = apply(faint, Backend::gpu, image, {}, true).values.front();
  CHECK(small == 0);
  CHECK(std::signbit(small) == std::signbit(large));
}

TEST_ON_BOTH("box rounds the mean") {
  check_against(subject<u8>(pk::box<5, 3>()), backend, [](const Image& image, const plain::Border& border) {
    return plain::separable(image, border, Type::u8, plain::Taps(5, 1.0 / 5), plain::Taps(3, 1.0 / 3));
  });
}

TEST_ON_BOTH("a wide box of 8-bit pixels rounds the mean") {
  for (const auto& [width, height] : Sides{{11, 11}, {51, 35}, {1, 67}}) {
    check_against(subject<u8>(wide_rectangle<pk::detail::SymmetricSum>(width, height)), backend,
                  [&](const Image& image, const plain::Border& border) {
                    return plain::separable(image, border, Type::u8, plain::Taps(width, 1.0 / width),
                                            plain::Taps(height, 1.0 / height));
                  },
                  {.pixels = 8000});
  }
}

TEST_ON_BOTH("a box of any size leaves white white") {
  const Image white = plain::generate({40, 33}, 1, Type::u8, [](int, int, int, int) { return 255; });
  for (const auto& [width, height] : Sides{{255, 257}, {257, 257}, {385, 169}, {3, 259}, {301, 301}}) {
    INFO(width << 'x' << height);
    CHECK(apply(subject<u8>(wide_rectangle<pk::detail::SymmetricSum>(width, height)), backend, white).values ==
          white.values);
  }
}

TEST_ON_BOTH("wide extremes of 8-bit pixels are exact") {
  for (const auto& [width, height] : Sides{{9, 11}, {21, 7}, {1, 35}, {71, 1}}) {
    const auto reference = [&](bool largest) {
      return [&, largest](const Image& image, const plain::Border& border) {
        return plain::extreme(image, border, width, height, largest);
      };
    };
    check_against(subject<u8>(wide_rectangle<pk::detail::Extreme<true>>(width, height)), backend, reference(true),
                  {.pixels = 8000});
    check_against(subject<pk::Rgb8>(wide_rectangle<pk::detail::Extreme<false>>(width, height)), backend,
                  reference(false), {.pixels = 3000});
  }
}

TEST_ON_BOTH("erode and dilate take the extremes") {
  check_against(subject<u8>(pk::erode<3>() | pk::dilate<5, 7>()), backend,
                [](const Image& image, const plain::Border& border) {
                  return plain::extreme(plain::extreme(image, border, 3, 3, false), border, 5, 7, true);
                });
  check_against(
      subject<s16>(pk::dilate<125, 3>()), backend,
      [](const Image& image, const plain::Border& border) { return plain::extreme(image, border, 125, 3, true); },
      {.pixels = 2000});
  check_against(subject<__half>(pk::erode<3, 11>()), backend, [](const Image& image, const plain::Border& border) {
    return plain::extreme(image, border, 3, 11, false);
  });
}
