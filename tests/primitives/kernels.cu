#include <algorithm>
#include <pitchkit/memory/clone.hpp>
#include <pitchkit/memory/fill.hpp>
#include <pitchkit/primitives/for_each.cuh>
#include <pitchkit/primitives/halo_tile.cuh>
#include <pitchkit/primitives/stencil_walk.cuh>
#include <pitchkit/runtime/graph.hpp>
#include <pitchkit/stages/functors.hpp>

#include "primitives/images.hpp"
#include "support/catch.hpp"

namespace {

using Byte = std::uint8_t;

template <int N>
__global__ void count_visits(pk::DeviceView<int, N> visits) {
  const pk::Index at = pk::thread_index<N>();
  if (pk::contains(visits.extent(), at)) atomicAdd(&visits(at), 1);
}

template <int N>
struct CountVisit {
  pk::DeviceView<int, N> visits;

  __device__ void operator()(pk::Index at) const { atomicAdd(&visits(at), 1); }
};

template <int N>
void check_visits_once(const pk::Extent<N>& extent, dim3 threads) {
  pk::DeviceArray<int, N> visits(extent, pk::packed);
  pk::fill(visits, 0);
  pk::for_each(extent, CountVisit<N>{visits});
  const int expected = threads.x == 0 ? 1 : 2;
  if (expected == 2) pk::launch(count_visits<N>, pk::covering(extent, threads), visits);
  const auto counted = pk::to_host(visits);
  CHECK(std::count(counted.begin(), counted.end(), expected) == counted.size());
}

/// `to(0) = from(0) + 1` by way of the last of its shared words. It does not wait for the kernel before it.
__global__ void increment(pk::DeviceView<const int, 1> from, pk::DeviceView<int, 1> to, int shared_words) {
  extern __shared__ int shared[];
  shared[shared_words - 1] = from(from.size() - 1) + 1;
  to(0) = shared[shared_words - 1];
}

/// Tells every offset and position from every other.
template <int Radius>
struct Signature {
  PITCHKIT_CALLS_EITHER_SIDE
  template <class Neighborhood>
  PITCHKIT_HOST_DEVICE float operator()(const Neighborhood& n, pk::Index at) const {
    constexpr int side = (2 * Radius) + 1;
    auto sum = static_cast<float>(at.x + (3 * at.y));
    PITCHKIT_UNROLL
    for (int i = 0; i < side * side; ++i) {
      const auto pixel = n((i / side) - Radius, (i % side) - Radius);
      sum += static_cast<float>((i + 1) * pk::channel(pixel, i % pk::channels_v<std::remove_const_t<decltype(pixel)>>));
    }
    return 6 * sum;  // about half of the 3x3 sums overflow 16 bits
  }
};

template <class In, class Out, int Radius>
__global__ void walk_signature(pk::DeviceView<const In, 2> in, pk::DeviceView<Out, 2> out, pk::Border border) {
  pk::StencilWalk<In, Out, Radius>::run(in, out, border,
                                        [](const auto& n) { return Signature<Radius>{}(n, n.index()); });
}

template <class In, class Out, int Radius>
void check_walk() {
  for (const auto extent : {pk::shape(1, 1), pk::shape(2, 300), pk::shape(67, 3), pk::shape(45, 241)}) {
    const auto padded = pk::shape(extent.height + 2, extent.width + 5);
    const auto image = noise<In>(padded);
    const auto source = pk::to_device(image);
    pk::DeviceArray<Out, 2> result(padded);
    for (int i = 0; i < 10; ++i) {
      const pk::Border& border = all_borders[i / 2];
      const pk::Region from{.x = i % 2 * 3, .y = 1, .width = extent.width, .height = extent.height};
      const pk::Region to{.x = i % 2, .y = 1, .width = extent.width, .height = extent.height};
      CAPTURE(extent, i);
      pk::fill(result, -1);
      pk::launch(walk_signature<In, Out, Radius>, pk::StencilWalk<In, Out, Radius>::grid(extent), source.roi(from),
                 result.roi(to), border);
      const auto got = pk::to_host(result);
      const auto expected = [](const auto& n, pk::Index at) {
        return pk::saturate_cast<Out>(Signature<Radius>{}(n, at));
      };
      CHECK(mismatches(image.roi(from), border, got.roi(to), expected) == 0);
      CHECK(std::count(got.begin(), got.end(), Out{-1}) == got.size() - pk::element_count(extent));
    }
  }
}

using Blur = pk::Gaussian<Byte, 5>;

/// The edge chain, with the border applied to the source alone.
PITCHKIT_CALLS_EITHER_SIDE
template <class Neighborhood>
PITCHKIT_HOST_DEVICE Byte edge_at(const Blur& blur, const Neighborhood& n) {
  const auto blurred = [&](int y, int x) {
    return blur([&](int dy, int dx) { return pk::detail::neighbor(n, y + dy, x + dx); });
  };
  return pk::saturate_cast<Byte>(pk::Magnitude{}(pk::Sobel<>{}(blurred)));
}

__global__ void tile_edges(pk::DeviceView<const Byte, 2> in, pk::DeviceView<Byte, 2> out, Blur blur,
                           pk::Border border) {
  __shared__ pk::HaloTile<Byte, 3, 32, 8> tile;
  const pk::Index block = pk::block_index<2>();
  tile.load<256>(in, {.x = 32 * block.x, .y = 8 * block.y}, border);
  const pk::Index at = pk::thread_index<2>();
  if (pk::contains(out.extent(), at)) out(at) = edge_at(blur, tile.around(threadIdx.y, threadIdx.x));
}

__global__ void copy_runs(pk::DeviceView<const Byte, 1> in, pk::DeviceView<Byte, 1> out) {
  const std::int64_t x = (16 * pk::thread_index<1>().x) - 16;
  pk::store_run(pk::load_run<16>(in.data(), x, in.size()), out.data(), x, out.size());
}

}  // namespace

TEST_CASE("a walk's grid has strips for all of the image, and refuses what it cannot take") {
  using Walk = pk::StencilWalk<float, float, 2>;
  CHECK(Walk::grid(pk::shape(5, 120)).blocks.x == 1);
  CHECK(Walk::grid(pk::shape(6, 121)).blocks.x == 4);
  CHECK(Walk::grid(pk::shape(0, 121)).blocks.x == 0);
  CHECK_THROWS_AS(Walk::grid(pk::shape(1, 1 << 29)), pk::ShapeError);
}

TEST_CASE("covering and for_each visit each position once", "[gpu]") {
  check_visits_once(pk::shape(1000), 64);
  check_visits_once(pk::shape(37, 129), {32, 8});
  check_visits_once(pk::shape(700, 801), 0);
  check_visits_once(pk::shape(30, 1000, 37), 0);
  check_visits_once(pk::shape(2'100'001), 0);
  check_visits_once(pk::shape(5, 7, 9), {4, 2, 2});
  check_visits_once(pk::shape(0, 7), {4, 2});
}

TEST_CASE("covering and for_each go past CUDA's grid limits", "[gpu][large]") {
  check_visits_once(pk::shape(3'000'000, 3), {4, 2});
  check_visits_once(pk::shape(140'000, 513), {128, 2});
  check_visits_once(pk::shape(65'537, 2, 260), 0);
}

TEST_CASE("launch keeps a kernel after the library's, on a stream and in a graph", "[gpu]") {
  const pk::Stream stream;
  pk::DeviceArray<int, 1> large(pk::shape(1 << 25));
  pk::HostArray<int, 1, pk::Mapped> result(pk::shape(1));
  const auto enqueue = [&](int value) {
    pk::fill(large, value, stream);
    pk::launch(increment, {1, 1, 60'000}, large, result, 15'000, stream);
  };
  const pk::Graph graph(stream, [&] { enqueue(50); });
  for (int value = 0; value < 20; ++value) {
    enqueue(value);
    stream.synchronize();
    CHECK(result(0) == value + 1);
  }
  graph.launch();
  CHECK(result(0) == 51);
}

TEST_CASE("launch runs in its arrays' context, and reports a launch that fails", "[gpu][errors]") {
  const pk::Context context(0);
  pk::DeviceArray<int, 1> counter;
  {
    const pk::ContextScope scope(context);
    counter = pk::DeviceArray<int, 1>(pk::shape(1));
  }
  const pk::ContextRef before = pk::ContextRef::current();
  pk::fill(counter, 4);
  CHECK_THROWS_WITH(pk::launch(increment, {1, 2048, 4}, counter, counter, 1), ContainsSubstring("2048x1x1 threads"));
  CHECK_THROWS_AS(pk::launch(increment, {1, 1, 1 << 20}, counter, counter, 1), pk::ShapeError);
  pk::launch(increment, {1, 1, 4}, counter, counter, 1);
  CHECK(pk::to_host(counter)(0) == 5);
  CHECK(pk::ContextRef::current() == before);
}

TEST_CASE("a stencil walk sees the right neighbours at every size, offset and border", "[gpu]") {
  check_walk<float, float, 2>();
  check_walk<pk::Rgb8, std::int16_t, 1>();
  check_walk<pk::Vec<float, 3>, float, 3>();
}

TEST_CASE("the functors give the CPU's bytes on a halo tile", "[gpu]") {
  const auto image = noise<Byte>(pk::shape(37, 101));
  pk::DeviceArray<Byte, 2> edges(image.extent());
  const Blur blur(1.1);
  for (const pk::Border& border : all_borders) {
    pk::launch(tile_edges, pk::covering(image.extent(), {32, 8}), pk::to_device(image), edges, blur, border);
    const auto got = pk::to_host(edges);
    CHECK(mismatches(image.view(), border, got.view(), [&](const auto& n, pk::Index) { return edge_at(blur, n); }) ==
          0);
  }
}

TEST_CASE("runs are loaded and stored at any offset, and stay inside their row", "[gpu]") {
  const auto row = noise<Byte>(pk::shape(100));
  const auto source = pk::to_device(row);
  pk::DeviceArray<Byte, 1> copy(row.extent());
  for (int i = 0; i < 34; ++i) {
    const int from = i < 17 ? i : 0;
    const int to = i < 17 ? 0 : i - 17;
    pk::fill(copy, 0);
    pk::launch(copy_runs, {1, 8}, source.roi({.x = from, .width = 70}), copy.roi({.x = to, .width = 70}));
    std::vector<Byte> expected(100);
    std::copy_n(&row(from), 70, &expected[to]);
    CHECK(std::equal(expected.begin(), expected.end(), pk::to_host(copy).begin()));
  }
}
