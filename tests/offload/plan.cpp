// How work is cut into strips.
#include <pitchkit/scale/offload_plan.hpp>
#include <random>

#include "support/catch.hpp"

namespace pk = pitchkit;
using pk::detail::Range;
using pk::detail::Reach;
using pk::detail::Strip;
using pk::detail::StripPlan;
using pk::detail::StripWishes;

namespace {

constexpr pk::detail::StripBudget plenty{.bytes = std::int64_t{1} << 30, .strips = 8};

/// Of one byte a pixel each way.
StripWishes wishes_for(const pk::Extent<3>& size, const Reach& reach) {
  return {.frame = {size, {{0, size.width}, {0, size.height}, {0, size.depth}}, {}},
          .reach = reach,
          .sources = {1, 1},
          .destinations = {1, 1}};
}

bool serves(const Range& held, const Range& own, int reach, std::int64_t size, bool wraps) {
  if (held.begin == 0 && held.end == size) return true;
  const Range read = wraps ? own.grown(reach) : own.grown(reach).clipped(size);
  return held.begin == read.begin && held.end == read.end;
}

}  // namespace

TEST_CASE("strips cover their region once, hold their halos and keep to the budget") {
  std::mt19937 random(6);
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  for (int round = 0; round < 400; ++round) {
    const auto size = pk::shape(up_to(12), round % 4 == 0 ? 1 : up_to(40), up_to(300));
    StripWishes wishes = wishes_for(size, {up_to(5) - 1, up_to(5) - 1, up_to(3) - 1});
    auto& region = wishes.frame.region;
    for (Range* range : {&region.x, &region.y, &region.z}) range->begin = round % 3 == 0 ? up_to(range->end) - 1 : 0;
    wishes.wraps = round % 2 == 0;
    wishes.scratch.add(4, up_to(2) - 1);
    const std::int64_t share = (wishes.scratch.images == 0 ? 1500 : 8000) * (2 * wishes.reach.z + 1) * (2 + up_to(8));
    CAPTURE(round, size, share);

    const StripPlan plan(wishes, {.bytes = 3 * share, .strips = 3});
    REQUIRE(plan.device_bytes() <= plan.reserved_bytes());
    REQUIRE(plan.reserved_bytes() <= share);
    std::vector<int> times(pk::element_count(size));
    for (std::int64_t index = 0; index < plan.count(); ++index) {
      const auto [own, held] = plan[index];
      REQUIRE(pk::element_count(own.extent()) > 0);
      REQUIRE(serves(held.x, own.x, wishes.reach.x, size.width, wishes.wraps));
      REQUIRE(serves(held.y, own.y, wishes.reach.y, size.height, wishes.wraps));
      REQUIRE(serves(held.z, own.z, wishes.reach.z, size.depth, wishes.wraps));
      REQUIRE(wishes.sources.bytes(held.extent()) + wishes.destinations.bytes(own.extent()) <= plan.plane_bytes());
      for (auto z = own.z.begin; z < own.z.end; ++z) {
        for (auto y = own.y.begin; y < own.y.end; ++y) {
          for (auto x = own.x.begin; x < own.x.end; ++x) ++times[(((z * size.height) + y) * size.width) + x];
        }
      }
    }
    REQUIRE(std::count(times.begin(), times.end(), 1) == pk::element_count(region.extent()));
    REQUIRE(*std::max_element(times.begin(), times.end()) == 1);
  }
}

TEST_CASE("strips are whole rows, whole small images, or parts of long or lone rows") {
  const Reach edges{4, 4, 0};
  CHECK(StripPlan(wishes_for(pk::shape(1, 480, 640), edges), plenty).count() == 1);

  const Strip band = StripPlan(wishes_for(pk::shape(1, 2160, 3840), edges), plenty)[1];
  CHECK(band.own.extent() == pk::shape(1, 360, 3840));
  CHECK(band.held.extent() == pk::shape(1, 368, 3840));

  const Strip images = StripPlan(wishes_for(pk::shape(4096, 224, 224), edges), plenty)[1];
  CHECK(images.held.extent() == pk::shape(images.own.z.size(), 224, 224));
  CHECK(images.own.z.size() > 100);

  CHECK(StripPlan(wishes_for(pk::shape(1, 200'000, 100'000), edges), plenty)[0].own.x.size() == 16'667);

  const StripPlan signal(wishes_for(pk::shape(1, 1, 1 << 29), {4, 0, 0}), plenty);
  CHECK(signal.count() == 64);
  CHECK(signal[1].held.x.size() == (8 << 20) + 8);
}

TEST_CASE("a frame that follows other work has fewer strips, but needs the same memory") {
  const auto plans = [](StripWishes wishes, const pk::detail::StripBudget& budget) {
    const StripPlan lone(wishes, budget);
    wishes.follows_work = true;
    const StripPlan following(wishes, budget);
    CHECK(lone.reserved_bytes() == following.reserved_bytes());
    return std::pair(lone, following);
  };
  const auto [lone, following] = plans(wishes_for(pk::shape(1, 2160, 3840), {4, 4, 0}), plenty);
  CHECK(lone.count() == 6);
  CHECK(following.count() == 2);
  plans(wishes_for(pk::shape(1, 150, 40'000), {1, 1, 0}), {.bytes = 1 << 20, .strips = 8});
}

TEST_CASE("halos add little to data that is far larger than the budget") {
  for (const auto& wishes :
       {wishes_for(pk::shape(1, 200'000, 100'000), {4, 4, 0}), wishes_for(pk::shape(4000, 4000, 4000), {4, 4, 4})}) {
    const StripPlan plan(wishes, {.bytes = 512'000'000, .strips = 8});
    const auto [own, held] = plan[(plan.count() / 2) + 3];
    CHECK(pk::element_count(held.extent()) < pk::element_count(own.extent()) * 3 / 2);
    CHECK(plan[plan.count() - 1].own.y.end == wishes.frame.image.height);
  }
}

TEST_CASE("a budget that is too small is refused with the least that will do") {
  const StripWishes wishes = wishes_for(pk::shape(1, 1000, 1024), {4, 4, 0});
  const std::int64_t needed = 8 * ((9 * 1024) + 1024 + (2 * 256));
  CHECK(StripPlan(wishes, {.bytes = needed, .strips = 8}).count() == 1000);
  for (const std::int64_t bytes : {std::int64_t{0}, needed - 1}) {
    CHECK_THROWS_AS(StripPlan(wishes, {.bytes = bytes, .strips = 8}), pk::OutOfMemory);
    CHECK_THROWS_WITH(StripPlan(wishes, {.bytes = bytes, .strips = 8}),
                      ContainsSubstring("of " + std::to_string(bytes) + " bytes") &&
                          ContainsSubstring("needs " + std::to_string(needed)));
  }
}
