#include <pitchkit/engine/compose.hpp>
#include <pitchkit/engine/run.hpp>
#include <pitchkit/primitives/grid.hpp>
#include <pitchkit/stages/functors.hpp>

#include "primitives/images.hpp"
#include "support/catch.hpp"

namespace {

template <class P, class Pipeline, class Functor>
void check_equals_stage(const Pipeline& pipeline, Functor functor) {
  const auto image = noise<P>(pk::shape(19, 45));
  pk::HostArray<pk::result_t<Pipeline, P>, 2> staged(image.extent());
  pk::run(pipeline, image, staged);
  CHECK(mismatches(image.view(), {}, staged.view(), [&](const auto& n, pk::Index /*at*/) { return functor(n); }) == 0);
}

}  // namespace

TEST_CASE("read_bordered holds at any distance") {
  const int pixels[] = {1, 2, 4};
  const pk::HostView<const int, 2> row(pixels, pk::shape(1, 3));
  const auto sums_of_seven = [&](const pk::Border& border, int y) {
    std::vector<int> sums(3);
    for (int i = 0; i < 21; ++i) sums[i / 7] += pk::read_bordered(row, border, y, (i / 7) + (i % 7) - 3);
    return sums;
  };
  CHECK(sums_of_seven(pk::Border::constant(0), 0) == std::vector{7, 7, 7});
  CHECK(sums_of_seven(pk::Border::constant(3), -1) == std::vector{21, 21, 21});
  CHECK(sums_of_seven(pk::Border::replicate(), 9) == std::vector{14, 17, 20});
  CHECK(sums_of_seven(pk::Border::reflect(), -9) == std::vector{18, 16, 15});
  CHECK(sums_of_seven(pk::Border::reflect101(), 2) == std::vector{17, 16, 14});
  CHECK(sums_of_seven(pk::Border::wrap(), 1) == std::vector{15, 16, 18});
}

TEST_CASE("a covering grid has a thread for each element, within CUDA's limits") {
  for (const auto extent : {pk::shape(1, 1), pk::shape(1080, 1921), pk::shape(3'000'000, 3), pk::shape(1 << 30, 129)}) {
    const pk::Grid grid = pk::covering(extent);
    const std::int64_t rows = std::int64_t{grid.blocks.y} * grid.blocks.z * grid.threads.y;
    CHECK(grid.blocks.x == (extent.width + grid.threads.x - 1) / grid.threads.x);
    CHECK((rows >= extent.height && rows < extent.height + (grid.blocks.z * grid.threads.y)));
    CHECK(std::max(grid.blocks.y, grid.blocks.z) <= 65535);
    CHECK(grid.threads.x * grid.threads.y * grid.threads.z <= 256);
  }
  CHECK(pk::covering(pk::shape(5, 7, 9), {4, 2, 2}).blocks.z == 3);
  CHECK(pk::covering(pk::shape(0, 9)).blocks.x == 0);
  CHECK(pk::contains(pk::shape(2, 3), {.x = 2, .y = 1}));
  CHECK_FALSE(pk::contains(pk::shape(2, 3), {.x = 1, .y = 2}));
  CHECK_FALSE(pk::contains(pk::shape(2, 3), {.x = -1}));
}

TEST_CASE("a grid that cannot be is refused") {
  CHECK_THROWS_WITH(pk::covering(pk::shape(65536, 64, 64)), ContainsSubstring("use for_each"));
  CHECK_THROWS_WITH(pk::covering(pk::shape(-1, 4)), ContainsSubstring("negative"));
  CHECK_THROWS_WITH(pk::covering(pk::shape(4, 4), {8, 8, 2}), ContainsSubstring("8x8x2"));
  CHECK_THROWS_AS(pk::covering(pk::shape(4), 0), pk::ShapeError);
  CHECK_THROWS_AS(pk::covering(pk::shape(std::numeric_limits<std::int64_t>::max())), pk::ShapeError);
}

TEST_CASE("the functors give what their stages give") {
  check_equals_stage<pk::Rgb8>(pk::gaussian<7>(1.3), pk::Gaussian<pk::Rgb8, 7>(1.3));
  check_equals_stage<float>(pk::gaussian<5>(0.9), pk::Gaussian<float, 5>(0.9));
  const auto edge = [](const auto& n) { return pk::Magnitude{}(pk::Sobel<>{}(n)); };
  check_equals_stage<std::uint8_t>(pk::sobel() | pk::magnitude(), edge);
  CHECK_THROWS_AS((pk::Gaussian<float, 5>(-1)), pk::ShapeError);

  const auto slope = pk::Sobel<>{}([](int dy, int dx) { return (3.0 * dx) + (4.0 * dy); });
  CHECK((slope.x == 24 && slope.y == 32));
}
