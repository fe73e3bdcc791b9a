#include <array>
#include <numeric>
#include <pitchkit/core/pixel.hpp>
#include <pitchkit/core/view.hpp>
#include <vector>

#include "support/catch.hpp"

namespace pk = pitchkit;
using pk::detail::concat;

namespace {

static_assert(std::is_trivially_copyable_v<pk::DeviceView<float, 4>>);
static_assert(std::is_convertible_v<pk::HostView<int, 2>, pk::HostView<const int, 2>>);
static_assert(!std::is_convertible_v<pk::HostView<const int, 2>, pk::HostView<int, 2>>);
static_assert(std::is_convertible_v<pk::MappedView<int, 2>, pk::DeviceView<int, 2>>);
static_assert(std::is_convertible_v<pk::PinnedView<int, 2>, pk::HostView<int, 2>>);
static_assert(!std::is_convertible_v<pk::PinnedView<int, 2>, pk::DeviceView<int, 2>>);
static_assert(!std::is_convertible_v<pk::HostView<int, 2>, pk::PinnedView<int, 2>>);
static_assert(!std::is_convertible_v<pk::DeviceView<int, 2>, pk::HostView<int, 2>>);

}  // namespace

TEST_CASE("extents count axes outermost first and print width first") {
  constexpr pk::Extent<3> volume{.width = 4, .height = 3, .depth = 2};
  CHECK(volume == pk::shape(2, 3, 4));
  CHECK(pk::element_count(volume) == 24);
  CHECK(concat(volume) == "4x3x2");

  constexpr auto tensor = pk::shape(7, 8, 3, 5, 6);
  CHECK((tensor[0] == 7 && tensor[1] == 8 && tensor.depth == 3 && tensor.height == 5 && tensor.width == 6));
  CHECK(concat(tensor) == "shape(7, 8, 3, 5, 6)");
}

TEST_CASE("a box of a volume holds the right elements") {
  std::array<int, 64> values{};
  std::iota(values.begin(), values.end(), 0);
  const pk::HostView<int, 3> volume(values.data(), pk::shape(4, 4, 4));
  const auto box = volume.roi({.x = 1, .y = 1, .z = 1, .width = 2, .height = 2, .depth = 2});
  std::vector<int> seen(8);
  for (int i = 0; i < 8; ++i) seen[i] = box(i / 4, i / 2 % 2, i % 2);
  CHECK(seen == std::vector{21, 22, 25, 26, 37, 38, 41, 42});
  CHECK(box.slice(1).slice(1)(0) == 41);
  CHECK(volume.roi({.y = 3}).extent() == pk::shape(4, 1, 4));
  CHECK(volume.roi({.x = 4}).empty());
}

TEST_CASE("a pitch need not be a whole number of pixels") {
  std::vector<float3> memory(128);
  const pk::HostView<float3, 2> image(memory.data(), {.width = 5, .height = 3}, pk::Bytes{512});
  CHECK(reinterpret_cast<char*>(&image(1, 0)) - reinterpret_cast<char*>(memory.data()) == 512);
  CHECK(pk::span_bytes(image.layout()) == (2 * 512) + 60);
}

TEST_CASE("offsets have 64 bits") {
  char first = 0;
  const pk::DeviceView<char, 2> rows(&first, {.width = 1, .height = 5}, pk::Bytes{1 << 30});
  CHECK(pk::span_bytes(rows.layout()) == (std::int64_t{4} << 30) + 1);
}

TEST_CASE("a bad pitch is refused with its numbers") {
  std::array<float, 64> memory{};
  const auto with_pitch = [&](int pitch) {
    return pk::HostView<float, 2>(memory.data(), {.width = 10, .height = 4}, pk::Bytes{pitch});
  };
  CHECK_THROWS_AS(with_pitch(-40), pk::ShapeError);
  CHECK_THROWS_WITH(with_pitch(0), ContainsSubstring("0 bytes is less than the 40"));
  CHECK_THROWS_WITH(with_pitch(39), ContainsSubstring("39 bytes is less than the 40"));
  CHECK_THROWS_WITH(with_pitch(42), ContainsSubstring("42 bytes is no multiple of the element's alignment, 4"));
  CHECK(with_pitch(44).pitch() == 44);
  CHECK_THROWS_WITH((pk::HostView<float, 3>(memory.data(), pk::shape(2, 4, 4), pk::Bytes{16}, pk::Bytes{60})),
                    ContainsSubstring("60 bytes is less than the 64 that each slice"));
}

TEST_CASE("impossible views are refused") {
  std::array<float, 4> memory{};
  using Image = pk::HostView<float, 2>;
  CHECK_THROWS_WITH(Image(memory.data(), pk::shape(-1, 2)), ContainsSubstring("2x-1"));
  CHECK_THROWS_WITH(Image(memory.data(), pk::shape(1LL << 31, 1LL << 31)), ContainsSubstring("overflows"));
  CHECK_THROWS_WITH(Image(nullptr, pk::shape(2, 2)), ContainsSubstring("null"));
  CHECK_THROWS_WITH(Image(pk::detail::add_bytes(memory.data(), 1), pk::shape(1, 2)), ContainsSubstring("aligned"));
  CHECK(Image(nullptr, pk::shape(0, 2)).empty());
}

TEST_CASE("a region or slice out of range is refused with its numbers") {
  std::array<int, 12> memory{};
  const pk::HostView<int, 2> image(memory.data(), {.width = 4, .height = 3});
  CHECK_THROWS_WITH(image.roi({.x = 2, .width = 3}), ContainsSubstring("3 elements from x = 2 do not fit in the 4"));
  CHECK_THROWS_WITH(image.roi({.y = -1}), ContainsSubstring("y = -1"));
  CHECK_THROWS_AS(image.roi({.width = -1}), pk::ShapeError);
  CHECK_THROWS_AS(image.roi({.z = 1}), pk::ShapeError);
  CHECK_THROWS_AS(image.slice(3), pk::ShapeError);
  CHECK_THROWS_AS(image.narrow(2, 0), pk::ShapeError);
}
