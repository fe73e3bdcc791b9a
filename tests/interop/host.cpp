#include <algorithm>
#include <numeric>
#include <pitchkit/interop/bins.hpp>
#include <pitchkit/interop/elements.hpp>
#include <pitchkit/interop/mdspan.hpp>
#include <pitchkit/memory/host_array.hpp>
#include <vector>

#include "support/catch.hpp"

namespace pk = pitchkit;

using Range = decltype(pk::elements(pk::HostView<int, 3>()));
static_assert(std::ranges::random_access_range<Range> && std::ranges::borrowed_range<Range>);
static_assert(std::sortable<std::ranges::iterator_t<Range>>);

TEST_CASE("standard algorithms see a view's elements and nothing else") {
  pk::HostArray<int, 3> volume(pk::shape(4, 4, 4));
  std::iota(volume.begin(), volume.end(), 0);
  const auto box = pk::elements(volume.roi({.x = 1, .y = 1, .z = 1, .width = 2, .height = 2, .depth = 2}));
  const std::vector expected{21, 22, 25, 26, 37, 38, 41, 42};
  CHECK(std::vector(box.begin(), box.end()) == expected);
  for (int from = 0; from <= 8; ++from) {
    for (int to = 0; to < 8; ++to) CHECK((box.begin() + from)[to - from] == expected[to]);
  }

  std::ranges::sort(box, std::greater{});
  CHECK(std::equal(box.begin(), box.end(), expected.rbegin()));
  std::reverse(box.begin(), box.end());
  CHECK(std::is_sorted(volume.begin(), volume.end()));

  const auto none = pk::elements(volume.roi({.width = 0}));
  CHECK(none.begin() == none.end());
}

TEST_CASE("a view and its mdspan name the same elements") {
  pk::HostArray<int, 3> volume(pk::shape(4, 5, 6));
  const auto box = volume.roi({.x = 1, .y = 2, .z = 1, .width = 3, .height = 2});
  const auto span = pk::to_mdspan(box);
  CHECK((span.extent(0) == 3 && span.extent(1) == 2 && span.extent(2) == 3));
  CHECK(&span(2, 1, 2) == &box(2, 1, 2));
  const auto back = pk::from_mdspan<pk::Space::host>(span);
  CHECK(back.extent() == box.extent());
  CHECK(&back(2, 1, 2) == &box(2, 1, 2));

  const cuda::std::mdspan<const int, cuda::std::extents<int, 20, 6>> fixed(volume.data());
  CHECK(&pk::from_mdspan<pk::Space::host>(fixed)(7, 2) == &volume(1, 2, 2));
  CHECK(pk::from_mdspan<pk::Space::host>(pk::to_mdspan(volume.roi({.height = 0}))).empty());
}

TEST_CASE("layouts that an mdspan or a view cannot have are refused") {
  std::vector<float3> memory(128);
  const pk::HostView<float3, 2> image(memory.data(), {.width = 5, .height = 3}, pk::Bytes(512));
  CHECK_THROWS_WITH(pk::to_mdspan(image), ContainsSubstring("512 bytes is no whole number of 12-byte"));
  CHECK(pk::to_mdspan(image.roi({.height = 1})).size() == 5);

  const cuda::std::mdspan<float3, cuda::std::dextents<int, 2>, cuda::std::layout_left> columns(memory.data(), 3, 5);
  CHECK_THROWS_WITH(pk::from_mdspan<pk::Space::host>(columns),
                    ContainsSubstring("stride of axis 1 is 3 but must be 1"));
}

TEST_CASE("a whole number falls in the bin that exact arithmetic gives") {
  int wrong = 0;
  for (const int width : {1, 49, 255, 1000, 65535}) {
    for (const int count : {1, 3, 7, 49, 100, 255, 1000}) {
      const pk::detail::Bins bins({.low = -5, .high = width - 5.0}, count);
      for (int i = -1; i <= width; ++i) wrong += bins.of(i - 5) != (i < 0 || i == width ? -1 : i * count / width);
    }
  }
  CHECK(wrong == 0);
  const pk::detail::Bins tenths({.low = 0, .high = 1}, 10);
  CHECK(tenths.of(std::nextafter(1.0, 0.0)) == 9);
  CHECK(tenths.of(NAN) == -1);
}

TEST_CASE("bins that cannot be are refused") {
  for (const double high : {0.0, -1.0, double{INFINITY}, double{NAN}}) {
    CHECK_THROWS_WITH(pk::detail::Bins({.low = 0, .high = high}, 4), ContainsSubstring("the range from 0"));
  }
  CHECK_THROWS_WITH(pk::detail::Bins({.low = 0, .high = 1}, 0), ContainsSubstring("not 0"));
}
