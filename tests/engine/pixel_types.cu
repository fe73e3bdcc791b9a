// A covering set of scalar types and channel counts, on the walk and on the wide schedule.
#include "engine/subject.cuh"

namespace {

template <class P, int Size>
void check_gaussian(Backend backend, double tolerance) {
  INFO(Size << " taps on pixels of " << sizeof(P) << " bytes");
  check_against(
      subject<P>(pk::gaussian<Size>(Size / 5.0)), backend,
      [](const Image& image, const plain::Border& border) { return plain::gaussian(image, border, Size, Size / 5.0); },
      {.tolerance = tolerance, .pixels = 10000});
}

}  // namespace

TEST_ON_BOTH("8-bit Gaussians of 2 to 4 channels are exact") {
  check_gaussian<uchar2, 5>(backend, 0);
  check_gaussian<pk::Rgb8, 7>(backend, 0);
  check_gaussian<pk::Rgba8, 9>(backend, 0);
  check_gaussian<pk::Rgb8, 13>(backend, 0);
  check_gaussian<pk::Rgb8, 31>(backend, 0);
  check_gaussian<pk::Rgb8, 43>(backend, 1);
}

TEST_ON_BOTH("16-bit Gaussians are within 1") {
  check_gaussian<u16, 7>(backend, 1);
  check_gaussian<pk::Vec<s16, 3>, 3>(backend, 1);
  check_gaussian<ushort2, 13>(backend, 1);
}

TEST_ON_BOTH("Gaussians keep half, double and float vectors") {
  check_gaussian<__half, 5>(backend, half_tolerance);
  check_gaussian<double, 9>(backend, 1e-13);
  check_gaussian<double, 11>(backend, 1e-13);
  check_gaussian<double, 123>(backend, 1e-13);
  check_gaussian<float3, 3>(backend, float_tolerance);
  check_gaussian<float4, 9>(backend, float_tolerance);
  check_gaussian<float4, 31>(backend, float_tolerance);
  check_gaussian<float4, 33>(backend, float_tolerance);
  check_gaussian<pk::Vec<double, 4>, 7>(backend, 1e-13);
}
