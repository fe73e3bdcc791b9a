#include <numeric>
#include <pitchkit/memory/cuda_array_copy.hpp>
#include <pitchkit/memory/texture.hpp>

#include "memory/on_gpu.hpp"

namespace {

__global__ void sample(cudaTextureObject_t texture, float x, float y, float* result) {
  *result = tex2D<float>(texture, x, y);
}

float sampled(const pk::Texture& texture, float x, float y) {
  pk::DeviceArray<float, 1> result(pk::shape(1));
  sample<<<1, 1>>>(texture.get(), x, y, result.data());
  return pk::to_host(result)(0);
}

/// From one layout through a CUDA array and a box of a larger one to another layout.
template <pk::Space From, pk::Space To, class T, int N>
void check_round_trip(layouts::Random& random, const pk::Extent<N>& extent) {
  const layouts::Operands<T, N> operands(random, extent);
  const pk::Padding margin{.left = 3, .top = N > 1 ? 2 : 0, .front = N > 2 ? 1 : 0};
  pk::CudaArray<T, N> exact(extent);
  pk::CudaArray<T, N> larger(pk::padded(extent, margin));
  const auto box = larger.roi({.x = margin.left, .y = margin.top, .z = margin.front});
  const pk::Stream stream;
  REQUIRE(layouts::gives<From, To>(operands, operands.copied(), [&](const auto& src, const auto& dst) {
    pk::copy(src, exact, stream);
    pk::copy(exact, box, stream);
    pk::copy(box, dst);
  }));
}

pk::HostArray<float, 2> ramp() {
  pk::HostArray<float, 2> image({.width = 4, .height = 3});
  std::iota(image.begin(), image.end(), 0.0F);
  return image;
}

}  // namespace

TEST_CASE("copies to, between and from CUDA arrays are right on random layouts", "[gpu][quick]") {
  layouts::Random random(9);
  for (int round = 0; round < 20; ++round) {
    check_round_trip<pk::Space::host, pk::Space::device, float>(random, random.extent<1>(300, 1));
    check_round_trip<pk::Space::device, pk::Space::pinned, std::uint8_t>(random, random.extent<2>(70, 9));
    check_round_trip<pk::Space::pinned, pk::Space::host, short2>(random, random.extent<3>(20, 5));
    check_round_trip<pk::Space::device, pk::Space::device, float4>(random, random.extent<3>(20, 5));
  }
}

TEST_CASE("a box of a CUDA array is where its region says, and bad ones are refused", "[gpu][quick]") {
  const auto image = ramp();
  pk::CudaArray<float, 2> array(image.extent());
  pk::copy(image, array);
  const pk::CudaArrayView<const float, 2> borrowed(array.get());
  pk::HostArray<float, 2> corner(pk::shape(1, 1));
  pk::copy(borrowed.roi({.x = 1, .y = 1}).roi({.x = 2, .y = 1}), corner);
  CHECK(corner(0, 0) == 11);
  pk::copy(array.roi({.width = 2}), array.roi({.x = 2}));
  pk::copy(array.roi({.x = 3, .y = 2}), corner);
  CHECK(corner(0, 0) == 9);

  CHECK_THROWS_WITH(pk::copy(array, corner), "the source is 4x3 but the destination is 1x1");
  CHECK_THROWS_WITH(pk::copy(array.roi({.width = 3}), array.roi({.x = 1})), ContainsSubstring("overlap"));
  CHECK_THROWS_AS(array.roi({.x = 5}), pk::ShapeError);
  CHECK_THROWS_WITH((pk::CudaArrayView<float2, 2>(array.get())), ContainsSubstring("4-byte"));
}

TEST_CASE("a texture samples a CUDA array or a pitched image", "[gpu][quick]") {
  const auto image = pk::to_device(ramp());
  pk::CudaArray<float, 2> array(image.extent());
  pk::copy(image, array);
  CHECK(sampled(pk::Texture(array), 9, 1) == 7);
  CHECK(sampled(pk::Texture(image, {.filter = cudaFilterModeLinear}), 1, 1) == 2.5F);
  CHECK(sampled(pk::Texture(array, {.address = cudaAddressModeWrap, .normalized_coordinates = true}), 1.3F, 0) == 1);
  CHECK_THROWS_AS(pk::Texture(array, {.address = cudaAddressModeWrap}), pk::Error);
  CHECK_THROWS_AS(pk::Texture(image.roi({.x = 1})), pk::ShapeError);
}
