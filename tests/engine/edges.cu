// The edge chain, fused, against the reference and against its own stages.
#include "engine/subject.cuh"

namespace {

Reference edges_after_gaussian(int size, double sigma, Type type) {
  return [=](const Image& image, const plain::Border& border) {
    return plain::edges(plain::gaussian(image, border, size, sigma), border, type);
  };
}

const auto detect = pk::sobel() | pk::magnitude();

}  // namespace

TEST_ON_BOTH("the 8-bit edge chain is byte-equal to the reference and to its stages") {
  const double sigma = GENERATE(0.0, 0.1, 2.3);
  check_against(subject<u8>(pk::gaussian<7>(sigma) | detect | pk::saturate<u8>()), backend,
                edges_after_gaussian(7, sigma, Type::u8),
                {.staged = {subject<u8>(pk::gaussian<7>(sigma)), subject<u8>(pk::sobel()),
                            subject<pk::Gradient<s16>>(pk::magnitude()), subject<float>(pk::saturate<u8>())}});
}

TEST_ON_BOTH("the float edge chain has the bits of its stages") {
  check_against(subject<float>(pk::gaussian<7>() | detect), backend, edges_after_gaussian(7, 0, Type::f32),
                {.tolerance = 1e-4,  // of a derivative, which is small beside the data
                 .staged = {subject<float>(pk::gaussian<7>()), subject<float>(pk::sobel()),
                            subject<pk::Gradient<float>>(pk::magnitude())}});
}

TEST_ON_BOTH("RGB goes through gray to edges") {
  check_against(subject<pk::Rgb8>(pk::to_gray() | pk::gaussian<7>() | detect | pk::saturate<u8>()), backend,
                [](const Image& rgb, const plain::Border& border) {
                  const Image gray = plain::generate(rgb.size, 1, Type::u8, [&](int z, int y, int x, int /*c*/) {
                    return std::floor(((9798 * rgb.at(z, y, x, 0)) + (19235 * rgb.at(z, y, x, 1)) +
                                       (3735 * rgb.at(z, y, x, 2)) + 16384) /
                                      32768);
                  });
                  return edges_after_gaussian(7, 0, Type::u8)(gray, border);
                });
}

TEST_ON_BOTH("each channel of RGB has its own edges") {
  check_against(subject<pk::Rgb8>(pk::gaussian<3>() | detect | pk::saturate<u8>()), backend,
                edges_after_gaussian(3, 0, Type::u8));
}

TEST_ON_BOTH("stages keep their own borders") {
  const auto mixed = subject_from<u8, u8>([](const pk::Border& border) {
    const pk::Border second = border.wraps() ? border : pk::Border::reflect();
    return pk::gaussian<7>().with_border(border) | detect.with_border(second) | pk::saturate<u8>();
  });
  check_against(mixed, backend, [](const Image& image, const plain::Border& border) {
    const plain::Border second = border.mode == plain::Mode::wrap ? border : plain::Border{plain::Mode::reflect};
    return plain::edges(plain::gaussian(image, border, 7), second, Type::u8);
  });
}
