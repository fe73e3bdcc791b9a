#include <pitchkit/memory/copy.hpp>
#include <pitchkit/memory/device_array.hpp>
#include <pitchkit/memory/host_array.hpp>
#include <pitchkit/runtime/graph.hpp>

#include "transpose/cases.hpp"

namespace transpose_tests {
namespace {

template <class Array>
class BufferIn {
 public:
  explicit BufferIn(const ByteVector& bytes) : array_(pk::shape(bytes.size())) {
    pk::copy(pk::HostView<const std::uint8_t, 1>(bytes.data(), array_.extent()), array_);
  }

  std::uint8_t* data() { return array_.data(); }

  ByteVector bytes() const {
    ByteVector bytes(array_.size());
    pk::copy(array_, pk::HostView<std::uint8_t, 1>(bytes.data(), array_.extent()));
    return bytes;
  }

 private:
  Array array_;
};

template <class Array>
struct GpuOn {
  static constexpr pk::Space space = Array::space;
  using Buffer = BufferIn<Array>;
};

using Gpu = GpuOn<pk::DeviceArray<std::uint8_t, 1>>;

TEST_CASE("GPU transposes elements of every size", "[gpu]") { check_every_element_type<Gpu>(); }
TEST_CASE("GPU transposes at every offset", "[gpu]") { check_misalignment<Gpu>(); }
TEST_CASE("GPU transposes past the grid limits", "[gpu][large]") { check_grid_limits<Gpu>(); }
TEST_CASE("GPU refuses overlap but takes side-by-side regions", "[gpu]") { check_aliasing<Gpu>(); }
TEST_CASE("GPU interleaves and deinterleaves", "[gpu]") { check_every_interleaving<Gpu>(); }

TEST_CASE("GPU permutes in every order", "[gpu]") {
  check_every_order<Gpu, std::uint8_t>();
  check_every_order<Gpu, float>();
  check_lowest_and_high_ranks<Gpu>();
}

TEST_CASE("GPU transposes mapped memory", "[gpu]") {
  require_transposes<GpuOn<pk::HostArray<std::uint8_t, 1, pk::Mapped>>, float>({.width = 130, .height = 70});
}

TEST_CASE("Transposes in a stream run in order, and can be captured", "[gpu]") {
  require_permutes<Gpu, float, 2>({1, 0}, pk::shape(900, 1100), {}, {}, [](auto src, auto dst) {
    pk::DeviceArray<float, 2> once(dst.extent());
    pk::DeviceArray<float, 2> twice(src.extent());
    const pk::Stream stream;
    const pk::Graph graph(stream, [&] {
      pk::transpose(src, once, stream);
      pk::permute({1, 0}, once, twice, stream.get());
      pk::Transpose{}(twice, dst, stream);
    });
    graph.launch(stream);
    stream.synchronize();
  });
}

__global__ void turn(pk::DeviceView<const float, 2> src, pk::DeviceView<float, 2> dst) {
  __shared__ pk::TransposingTile<float, 64, 64, 256> tile;
  const pk::Index corner{.x = 64 * blockIdx.x, .y = 64 * blockIdx.y};
  tile.load(src, corner);
  __syncthreads();
  tile.store(dst, corner);
}

TEST_CASE("The transposing tile works in a kernel of the user's", "[gpu]") {
  require_permutes<Gpu, float, 2>({1, 0}, {.width = 150, .height = 70}, {}, {.gap = 1},
                                  [](auto src, auto dst) { turn<<<dim3(3, 2), 256>>>(src, dst); });
}

__host__ __device__ std::uint8_t pattern(std::int64_t y, std::int64_t x) { return ((y * 7) + (x * 13)) % 251; }

/// Writes the pattern, or with `wrong` counts the elements that differ from its transpose.
__global__ void draw_or_compare(pk::DeviceView<std::uint8_t, 2> image, unsigned* wrong) {
  const std::int64_t y = blockIdx.x;
  for (std::int64_t x = threadIdx.x; x < image.extent().width; x += blockDim.x) {
    if (wrong == nullptr) {
      image(y, x) = pattern(y, x);
    } else if (image(y, x) != pattern(x, y)) {
      atomicAdd(wrong, 1);
    }
  }
}

unsigned wrong_after_transposing(pk::DeviceView<std::uint8_t, 2> src, pk::DeviceView<std::uint8_t, 2> dst) {
  pk::HostArray<unsigned, 1, pk::Mapped> wrong(pk::shape(1));
  wrong(0) = 0;
  draw_or_compare<<<src.extent().height, 256>>>(src, nullptr);
  pk::transpose(src, dst);
  draw_or_compare<<<dst.extent().height, 256>>>(dst, wrong.data());
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  return wrong(0);
}

TEST_CASE("GPU transposes past 32-bit offsets", "[gpu][large]") {
  SECTION("5 rows at a pitch of 1 GiB") {
    pk::DeviceArray<std::uint8_t, 2> rows(pk::shape(5, 1 << 30));
    CHECK(wrong_after_transposing(rows.roi({.width = 5}), rows.roi({.x = 5, .width = 5})) == 0);
  }
  SECTION("65,537 x 65,537 bytes") {
    pk::DeviceArray<std::uint8_t, 2> src(pk::shape(65'537, 65'537));
    pk::DeviceArray<std::uint8_t, 2> dst(src.extent(), pk::packed);
    CHECK(wrong_after_transposing(src, dst) == 0);
  }
}

TEMPLATE_TEST_CASE("A tile reads words only where they and their margins are inside the row", "", std::uint8_t,
                   std::uint16_t, pk::Rgb8, pk::Rgba8) {
  constexpr int group = pk::detail::word_group<TestType>;
  constexpr int tile_width = 16;
  const bool aligned = GENERATE(false, true);
  const int margin = aligned ? 0 : pk::detail::ceil_div<int>(4, sizeof(TestType));
  for (int length = 1; length < 60; ++length) {
    std::vector<int> reads(length);
    for (int start = 0; start < length; start += tile_width) {
      const pk::detail::RowSplit<TestType> split(start, std::min(tile_width, length - start), length, aligned);
      for (int i = 0; i < split.ragged_count(); ++i) ++reads.at(start + split.ragged(i));
      for (int x = 0; x < tile_width; x += group) {
        if (!split.in_groups(x)) continue;
        REQUIRE((start + x >= margin && start + x + group + margin <= length));
        for (int i = 0; i < group; ++i) ++reads.at(start + x + i);
      }
    }
    REQUIRE(reads == std::vector(length, 1));
  }
}

}  // namespace
}  // namespace transpose_tests
