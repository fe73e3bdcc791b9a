#include <sys/mman.h>

#include <memory>
#include <pitchkit/memory/host_array.hpp>

#include "transpose/cases.hpp"

namespace transpose_tests {
namespace {

struct Cpu {
  static constexpr pk::Space space = pk::Space::host;

  class Buffer {
   public:
    explicit Buffer(ByteVector bytes) : bytes_(std::move(bytes)) {}
    std::uint8_t* data() { return bytes_.data(); }
    ByteVector bytes() const { return bytes_; }

   private:
    ByteVector bytes_;
  };
};

TEST_CASE("CPU transposes elements of every size") { check_every_element_type<Cpu>(); }
TEST_CASE("CPU transposes at every offset") { check_misalignment<Cpu>(); }
TEST_CASE("CPU transposes long thin images and large batches") { check_grid_limits<Cpu>(); }
TEST_CASE("CPU refuses overlap but takes side-by-side regions") { check_aliasing<Cpu>(); }
TEST_CASE("CPU interleaves and deinterleaves") { check_every_interleaving<Cpu>(); }

TEST_CASE("CPU permutes in every order") {
  check_every_order<Cpu, std::uint8_t>();
  check_every_order<Cpu, float>();
  check_lowest_and_high_ranks<Cpu>();
}

TEST_CASE("CPU transposes rows that lie past 32-bit offsets") {
  constexpr std::size_t pitch = std::size_t{1} << 30;
  const auto unmap = [](void* address) { munmap(address, 5 * pitch); };
  const std::unique_ptr<void, decltype(unmap)> memory(
      mmap(nullptr, 5 * pitch, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0), unmap);
  REQUIRE(memory.get() != MAP_FAILED);
  const pk::HostView<std::uint8_t, 2> rows(static_cast<std::uint8_t*>(memory.get()), pk::shape(5, 10),
                                           pk::Bytes{pitch});
  for_each_index(pk::shape(5, 5), [&](auto at) { rows(at[0], at[1]) = (10 * at[0]) + at[1]; });
  pk::transpose(rows.roi({.width = 5}), rows.roi({.x = 5}));
  for_each_index(pk::shape(5, 5), [&](auto at) { CHECK(rows(at[0], 5 + at[1]) == (10 * at[1]) + at[0]); });
}

TEST_CASE("A 3x2 image becomes a 2x3 one") {
  pk::HostArray<float, 2> image({.width = 3, .height = 2});
  std::iota(image.begin(), image.end(), 1.0F);
  pk::HostArray<float, 2> result(pk::transposed(image.extent()));
  pk::transpose(std::as_const(image), result);
  CHECK(result.extent() == pk::Extent<2>{.width = 2, .height = 3});
  CHECK(std::vector(result.begin(), result.end()) == std::vector<float>{1, 4, 2, 5, 3, 6});
}

TEST_CASE("Destination extents follow from the source's") {
  CHECK(pk::transposed(pk::shape(2, 3, 4, 5)) == pk::shape(2, 3, 5, 4));
  CHECK(pk::permuted({0, 3, 1, 2}, pk::shape(8, 224, 200, 3)) == pk::shape(8, 3, 224, 200));
  CHECK(pk::planar(pk::shape(100), 3) == pk::shape(3, 100));
  CHECK(pk::planar(pk::shape(480, 640), 3) == pk::shape(3, 480, 640));
  CHECK(pk::planar(pk::shape(8, 480, 640), 4) == pk::shape(8, 4, 480, 640));
}

TEST_CASE("Wrong extents and orders are refused by name") {
  pk::HostArray<float, 2> a({.width = 3, .height = 2});
  pk::HostArray<float, 2> b(a.extent());
  CHECK_THROWS_WITH(pk::transpose(a, b), "transpose: a source of 3x2 needs a destination of 2x3, not 3x2");
  CHECK_THROWS_WITH(pk::permute({1, 1}, a, b), "axis 1 is named twice");
  CHECK_THROWS_WITH(pk::permute({0, 2}, a, b), "an array of rank 2 has no axis 2");
  CHECK_THROWS_AS(pk::permute({-1, 0}, a, b), pk::ShapeError);
  STATIC_REQUIRE(!std::is_constructible_v<pk::AxisOrder<3>, int, int>);
}

TEST_CASE("Transposing an empty array does nothing") {
  const pk::HostArray<float, 2> empty({.width = 0, .height = 5});
  pk::HostArray<float, 2> result({.width = 5, .height = 0});
  CHECK_NOTHROW(pk::transpose(empty, result));
}

TEST_CASE("A permutation's plan folds the axes that stay together") {
  pk::HostArray<float, 4> nhwc(pk::shape(8, 20, 30, 3));
  pk::HostArray<float, 4> nchw(pk::shape(8, 3, 20, 30));
  const auto plan = pk::detail::plan_permutation({0, 3, 1, 2}, nhwc.view(), nchw.view());
  REQUIRE(plan.transposes);
  pk::detail::for_each_batch(plan.copy, [](const pk::detail::Matrices& matrices) {
    CHECK(matrices.down.size == 600);
    CHECK(matrices.count == 8);
    CHECK(pk::detail::Interleaving<3, true>::describes(matrices, sizeof(float)));
  });

  pk::HostArray<float, 4> hnwc(pk::shape(20, 8, 30, 3));
  const auto rows = pk::detail::plan_permutation({1, 0, 2, 3}, nhwc.view(), hnwc.view());
  CHECK(!rows.transposes);
  CHECK(rows.copy.row_bytes == 360);
}

}  // namespace
}  // namespace transpose_tests
