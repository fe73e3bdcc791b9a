// io.hpp under nvcc, after a program's own declarations of stb.
#include <stb_image.h>
#include <stb_image_write.h>

#include "files.hpp"

namespace files {

TEST_CASE("a CUDA source file loads and saves CUDA's pixel types") {
  const auto image = random_image<uchar4>(31, 9);
  CHECK(decode<uchar4>(encode(".png", image)) == samples(image));
}

TEMPLATE_TEST_CASE("images load into and save from page-locked memory", "[gpu]", pk::Pinned, pk::Mapped) {
  const Folder folder;
  const auto image = random_image<uchar4>(301, 77);
  pk::save_image(folder / "image.png", image);
  const auto locked = pk::load_image<uchar4, TestType>(folder / "image.png");

  cudaPointerAttributes attributes{};
  REQUIRE(cudaPointerGetAttributes(&attributes, locked.data()) == cudaSuccess);
  CHECK(attributes.type == cudaMemoryTypeHost);
  CHECK(samples(locked) == samples(image));
  CHECK(encode(".png", locked) == read(folder / "image.png"));
}

}  // namespace files
