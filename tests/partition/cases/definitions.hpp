#pragma once

#include <cstring>
#include <pitchkit/partition.hpp>
#include <pitchkit/pitchkit.hpp>
#include <random>

#include "heat3d/sine_mode.hpp"
#include "heat3d/solver.hpp"
#include "partition/cases/cases.hpp"
#include "support/catch.hpp"
#include "support/trials.hpp"

namespace cases {

inline constexpr pk::Extent<3> volume{.width = 37, .height = 29, .depth = 23};

template <class T, int N, pk::Space S>
using Whole = std::conditional_t<S == pk::Space::host, pk::HostArray<T, N>, pk::DeviceArray<T, N>>;

template <class T, int N, pk::Space S>
Whole<T, N, S> random_array(const pk::Extent<N>& extent, unsigned seed = 1) {
  std::mt19937 random(seed);
  pk::HostArray<T, N> values(extent);
  for (T& value : values) value = static_cast<T>(std::floating_point<T> ? random() / 1e9 : random() % 256);
  Whole<T, N, S> array(extent);
  pk::copy(values, array);
  return array;
}

bool same_bits(const pk::Viewable auto& a, const pk::Viewable auto& b) {
  const auto first = pk::to_host(a);
  const auto second = pk::to_host(b);
  return a.extent() == b.extent() &&
         (first.empty() || std::memcmp(first.data(), second.data(), first.size() * sizeof(*first.data())) == 0);
}

template <class T, int N, pk::Space S>
void check_holds(const pk::PartitionedArray<T, N, S>& array, const pk::Viewable auto& whole) {
  for (const auto& slab : array.slabs()) {
    CAPTURE(slab.first);
    CHECK(same_bits(slab.own, whole.view().narrow(0, slab.first, slab.own.extent()[0])));
  }
  pk::HostArray<T, N> gathered(array.extent());
  pk::gather(array, gathered);
  if (array.slabs().front().first == 0) CHECK(same_bits(gathered, whole));
}

template <class T, int N, pk::Space S, class Pipeline>
void check_every_border(const pk::Partition<S>& partition, const Pipeline& pipeline, const pk::Extent<N>& extent) {
  using Result = pk::result_t<Pipeline, T>;
  using pk::Border;
  pk::PartitionedArray<T, N, S> source(extent, partition, pk::ghost_layers_for<T, N>(pipeline) + (extent[0] % 2));
  pk::PartitionedArray<Result, N, S> result(extent, partition);
  Whole<Result, N, S> expected(extent);
  unsigned seed = 0;  // new data each time, so that stale ghosts show
  for (const Border& border :
       {Border::reflect101(), Border::wrap(), Border::reflect(), Border::replicate(), Border::constant(3)}) {
    if (skips_trial()) continue;
    CAPTURE(extent, partition.slab_count(), static_cast<int>(border.mode()));
    const auto whole = random_array<T, N, S>(extent, ++seed);
    pk::run(pipeline.with_border(border), whole, expected);
    pk::scatter(whole, source);
    pk::run(pipeline.with_border(border), source, result);
    check_holds(result, expected);
  }
}

/// Shows a mirrored or misplaced halo, and a wrong position.
struct Lopsided {
  PITCHKIT_HOST_DEVICE int operator()(const pk::Neighbors3d<int, 1>& n) const {
    return n(-1, 1, 0) - (2 * n(1, 0, -1)) + static_cast<int>(n.index().z);
  }
  PITCHKIT_HOST_DEVICE int operator()(const pk::Neighbors<int, 1>& n) const {
    return n(-1, 1) - (2 * n(1, 0)) + static_cast<int>((7 * n.index().y) + (1000 * n.index().z));
  }
};

struct Difference {
  PITCHKIT_HOST_DEVICE float operator()(const pk::Tuple<float, float>& pair) const {
    return pk::get<0>(pair) - pk::get<1>(pair);
  }
};

}  // namespace cases

template <pk::Space S>
void Cases<S>::volumes() const {
  const auto twice = pk::repeat<2>(pk::stencil3d<int, 1>(cases::Lopsided{}));
  for (const auto& extent :
       {cases::volume, pk::shape(2, 3, 5), pk::shape(1, 1, 1), pk::shape(0, 4, 4), pk::shape(9, 4, 0)}) {
    cases::check_every_border<int>(partition, twice, extent);
  }
  cases::check_every_border<int>(partition, twice, pk::shape(4, 5, 6, 7));
  cases::check_every_border<float>(partition, pk::gaussian3d<9>(), cases::volume);
  cases::check_every_border<double>(partition, pk::repeat<heat::fused_steps>(heat::step(heat::rate)), cases::volume);
}

template <pk::Space S>
void Cases<S>::images_and_batches() const {
  const auto twice = pk::repeat<2>(pk::stencil<int, 1>(cases::Lopsided{}));
  cases::check_every_border<int>(partition, twice, pk::shape(90, 131));
  cases::check_every_border<int>(partition, twice, pk::shape(5, 3));
  cases::check_every_border<int>(partition, twice, pk::shape(10, 6, 7));
  cases::check_every_border<int>(partition, twice, pk::shape(5, 3, 6, 7));
}

template <pk::Space S>
void Cases<S>::zipped_planes() const {
  using Plane = pk::PartitionedArray<float, 2, S>;
  const pk::Extent<2> extent{.width = 70, .height = 31};
  const auto pipeline = pk::map<float>(cases::Difference{}) | pk::sobel();
  const auto a = cases::random_array<float, 2, S>(extent, 1);
  const auto b = cases::random_array<float, 2, S>(extent, 2);
  cases::Whole<float, 2, S> x(extent);
  cases::Whole<float, 2, S> y(extent);
  pk::run(pipeline, pk::zip(a, b), pk::zip(x, y));

  Plane slabs[] = {{extent, partition, 1}, {extent, partition, 3}, {extent, partition}, {extent, partition, 2}};
  pk::scatter(a, slabs[0]);
  pk::scatter(b, slabs[1]);
  pk::run(pipeline, pk::zip(slabs[0], slabs[1]), pk::zip(slabs[2], slabs[3]));
  cases::check_holds(slabs[2], x);
  cases::check_holds(slabs[3], y);

  pk::run(pk::map<float>(cases::Difference{}), pk::zip(a, b), x);
  pk::run(pk::map<float>(cases::Difference{}), pk::zip(slabs[0], slabs[1]), slabs[0]);  // in place
  cases::check_holds(slabs[0], x);
}

template <pk::Space S>
void Cases<S>::ghost_layers() const {
  constexpr std::int64_t height = 10;
  constexpr std::int64_t ghosts = 12;
  const auto whole = cases::random_array<int, 2, S>(pk::shape(height, 5));
  cases::Whole<int, 2, S> untouched(pk::shape(1, 5));
  pk::fill(untouched, -1);
  for (const pk::Ends ends : {pk::Ends::open, pk::Ends::periodic}) {
    pk::PartitionedArray<int, 2, S> array(whole.extent(), partition, ghosts);
    for (const auto& slab : array.slabs()) pk::fill(slab.with_ghosts, -1);
    pk::scatter(whole, array);
    pk::exchange_halos(array, ends);
    for (const auto& slab : array.slabs()) {
      CHECK(slab.with_ghosts.extent().height == (slab.own.empty() ? 0 : slab.own.extent().height + (2 * ghosts)));
      for (std::int64_t row = 0; row < slab.with_ghosts.extent().height; ++row) {
        const std::int64_t y = slab.first - ghosts + row;
        const bool exists = ends == pk::Ends::periodic || (y >= 0 && y < height);
        CAPTURE(slab.first, y);
        CHECK(cases::same_bits(slab.with_ghosts.slice(row),
                               exists ? whole.slice((y + (2 * height)) % height) : std::as_const(untouched).slice(0)));
      }
    }
  }
}

template <pk::Space S>
void Cases<S>::heat_steps() const {
  auto whole = cases::random_array<double, 3, S>(pk::shape(61, 29, 70));
  decltype(whole) next(whole.extent());
  heat::Solver<double, S> solver(whole.extent(), partition);
  pk::scatter(whole, solver.field);
  for (const int steps : {0, 3, 8, 13}) {
    CAPTURE(steps, partition.slab_count());
    for (int i = 0; i < steps; ++i, std::swap(whole, next)) pk::run(heat::step(heat::rate), whole, next);
    solver.advance(steps);
    cases::check_holds(solver.field, whole);
  }
}

template <pk::Space S>
void Cases<S>::heat_converges() const {
  // Halving the spacing takes four times the steps to the same moment.
  const auto error_at = [&](int refinement) {
    const pk::Extent<3> extent = pk::shape((10 * refinement) - 1, (8 * refinement) - 1, (12 * refinement) - 1);
    const int steps = 11 * refinement * refinement;
    pk::HostArray<double, 3> field(extent);
    heat::SineMode(extent, 0).fill(field.view(), 0);
    heat::Solver<double, S> solver(extent, partition);
    pk::scatter(field, solver.field);
    solver.advance(steps);
    pk::gather(solver.field, field);
    return heat::SineMode(extent, heat::rate * steps).greatest_error(field.view(), 0);
  };
  const double errors[] = {error_at(1), error_at(2), error_at(4)};
  CHECK_THAT(std::log2(errors[0] / errors[1]), WithinAbs(2, 0.05));
  CHECK_THAT(std::log2(errors[1] / errors[2]), WithinAbs(2, 0.02));
}

template <pk::Space S>
void Cases<S>::refusals() const {
  using Image = pk::PartitionedArray<int, 2, S>;
  const auto once = pk::stencil<int, 1>(cases::Lopsided{});
  const auto twice = pk::repeat<2>(once);
  const auto whole = cases::random_array<int, 2, S>(pk::shape(30, 8));
  Image shallow(whole.extent(), partition, 1);
  Image image(whole.extent(), partition, 2);
  Image taller(pk::shape(31, 8), partition, 2);
  pk::scatter(whole, image);

  CHECK_THROWS_WITH(pk::run(twice, shallow, image), ContainsSubstring("needs 2 ghost layers"));
  CHECK_THROWS_WITH(pk::run(twice, taller, image), ContainsSubstring("8x31") && ContainsSubstring("8x30"));
  CHECK_THROWS_AS(pk::run(twice, image, image), pk::ShapeError);
  CHECK_THROWS_AS(pk::run(once.with_border(pk::Border::wrap()) | once, image, shallow), pk::ShapeError);
  CHECK_THROWS_AS(Image(whole.extent(), partition, -1), pk::ShapeError);
  CHECK_THROWS_AS(Image(pk::shape(-1, 8), partition), pk::ShapeError);
  CHECK_THROWS_AS(Image(pk::shape(1, std::int64_t{1} << 50), partition, 1 << 20), pk::ShapeError);
  CHECK_THROWS_AS(Image(pk::shape(100, std::int64_t{1} << 50), partition), pk::OutOfMemory);
  if (image.slabs().front().first == 0) {
    pk::HostArray<int, 2> wrong(taller.extent());
    CHECK_THROWS_WITH(pk::scatter(wrong, image), ContainsSubstring("8x31"));
    CHECK_THROWS_WITH(pk::gather(image, wrong), ContainsSubstring("8x31"));
  }
  cases::check_holds(image, whole);

  const Image moved = std::move(taller);
  CHECK(taller.extent() == pk::Extent<2>{});  // NOLINT(bugprone-use-after-move)
  CHECK_THROWS_WITH(pk::run(twice, taller, image), ContainsSubstring("moved from"));
}
