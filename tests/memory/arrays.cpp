#include <sys/mman.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <pitchkit/memory/pin.hpp>
#include <pitchkit/runtime/device_info.hpp>
#include <pitchkit/runtime/graph.hpp>
#include <thread>

#include "memory/on_gpu.hpp"
#include "support/trials.hpp"

using Image = pk::HostArray<int, 2>;
using pk::detail::pointer_facts;

namespace {

static_assert(!std::is_convertible_v<Image, pk::HostView<int, 2>>);
static_assert(std::same_as<pk::view_t<const Image>, pk::HostView<const int, 2>>);
static_assert(std::is_convertible_v<Image&, pk::HostView<int, 2>>);
static_assert(std::is_convertible_v<Image&, pk::HostView<const int, 2>>);
static_assert(!std::is_convertible_v<const Image&, pk::HostView<int, 2>>);
static_assert(!std::is_convertible_v<Image&, pk::DeviceView<int, 2>>);
static_assert(std::is_convertible_v<pk::HostArray<int, 2, pk::Mapped>&, pk::DeviceView<int, 2>>);
static_assert(!std::is_copy_constructible_v<Image> && std::is_nothrow_move_constructible_v<pk::DeviceArray<int, 2>>);

/// Large enough to be staged.
Image numbered(int first = 0) {
  Image image({.width = 1001, .height = 700});
  std::iota(image.begin(), image.end(), first);
  return image;
}

template <class Array>
bool holds(const Array& array, const Image& expected) {
  const auto host = pk::to_host(array);
  return std::equal(host.begin(), host.end(), expected.begin(), expected.end());
}

void use_and_free_on_a_new_thread(pk::DeviceArray<int, 2>& array, const Image& expected) {
  bool is_right = false;
  CUcontext left_behind = nullptr;
  std::thread([&] {
    is_right = holds(array, expected);
    array = {};
    left_behind = pk::detail::current_context_handle();
  }).join();
  CHECK(is_right);
  CHECK(left_behind == nullptr);
}

std::size_t staging_bytes() { return pk::detail::immortal<pk::detail::StagingBuffers>().bytes_in_use(); }

}  // namespace

TEST_CASE("a host array is packed, moves, and clones deeply") {
  Image image = numbered();
  CHECK((image.pitch() == 4004 && image(2, 3) == 2005));
  Image copy = pk::clone(image);
  const Image moved = std::move(image);
  CHECK((image.empty() && image.data() == nullptr));  // NOLINT(bugprone-use-after-move)
  CHECK(holds(copy, moved));
  copy(0, 0) = -1;
  CHECK(moved(0, 0) == 0);
}

TEST_CASE("empty arrays need no GPU, and work on them does nothing") {
  const pk::HostArray<int, 2, pk::Pinned> pinned({.width = 0, .height = 5});
  pk::DeviceArray<int, 2> device(pinned.extent());
  pk::copy(pinned, device);
  CHECK(pk::to_host(device).extent() == pinned.extent());
  CHECK(device.data() == nullptr);
}

TEST_CASE("sizes that cannot be are refused with their numbers") {
  CHECK_THROWS_WITH(Image({.width = -3, .height = 2}), ContainsSubstring("-3x2"));
  CHECK_THROWS_WITH(Image(pk::shape(1LL << 31, 1LL << 31)), ContainsSubstring("2147483648x2147483648"));
  CHECK_THROWS_AS((pk::DeviceArray<char, 2>(pk::shape(1LL << 60, 1))), pk::ShapeError);  // only once it is padded
}

TEST_CASE("running out of host memory throws", "[exhausts]") {
  CHECK_THROWS_AS(Image(pk::shape(1 << 30, 1 << 30)), pk::OutOfMemory);
}

TEST_CASE("device rows are padded to a multiple of 128 bytes and of the element") {
  const auto pitch = [](auto element, int width, pk::RowLayout rows = pk::RowLayout::padded) {
    return pk::detail::device_layout<decltype(element)>(pk::shape(2, width), rows).stride[0];
  };
  CHECK(pitch(char{}, 128) == 128);
  CHECK(pitch(char{}, 129) == 256);
  CHECK(pitch(pk::Rgb8{}, 1) == 384);
  CHECK(pitch(float3{}, 33) == 768);
  CHECK(pitch(pk::Vec<float, 64>{}, 3) == 768);
  CHECK(pitch(pk::Rgb8{}, 5, pk::packed) == 15);
}

TEST_CASE("without kernels, copies between all spaces are right", "[gpu]") {
  layouts::Random random(4);
  for (int round = 0; round < 15; ++round) {
    if (skips_trial()) continue;
    layouts::check_copy_between_all_spaces<std::uint8_t>(random, random.extent<4>(70, 4));
  }
  layouts::check_transfers<std::uint8_t>(random, pk::shape(2, 3, 1000, 1001));
}

TEST_CASE("to_device, clone and to_host keep the elements", "[gpu]") {
  const Image image = numbered();
  const pk::Stream stream;
  const auto padded = pk::to_device(image);
  const auto packed = pk::clone(pk::to_device(image, pk::packed, stream), stream);
  CHECK((padded.pitch() == 4096 && pk::clone(padded).pitch() == 4096 && packed.pitch() == 4004));
  CHECK(holds(pk::clone(padded), image));
  CHECK(holds(pk::clone(pk::to_host<pk::Mapped>(packed, stream)), image));
}

TEST_CASE("running out of GPU memory names the bytes and leaves the library usable", "[gpu][errors]") {
  const auto too_much = pk::shape(std::int64_t{1} << 46);
  const pk::Stream stream;
  CHECK_THROWS_AS((pk::DeviceArray<char, 1>(too_much)), pk::OutOfMemory);
  CHECK_THROWS_WITH((pk::DeviceArray<char, 1>(too_much)), ContainsSubstring("70368744177664 bytes"));
  CHECK_THROWS_AS((pk::DeviceArray<char, 1>(too_much, pk::stream_ordered(stream))), pk::OutOfMemory);
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(holds(pk::to_device(numbered()), numbered()));
}

TEST_CASE("the pool keeps its memory until it is released or needed", "[gpu][errors][alone]") {
  const pk::Stream stream;
  const pk::DeviceInfo gpu;
  pk::release_pooled_memory();
  const std::size_t most = gpu.free_memory() / 10 * 6;
  const auto fill_the_pool = [&] {
    static_cast<void>(pk::DeviceArray<char, 1>(pk::shape(most), pk::stream_ordered(stream)));
    stream.synchronize();
  };
  fill_the_pool();
  CHECK(gpu.free_memory() < most);
  CHECK_NOTHROW(pk::DeviceArray<char, 1>(pk::shape(most)));
  fill_the_pool();
  pk::release_pooled_memory();
  CHECK(gpu.free_memory() > most);
}

TEST_CASE("an array takes its memory from the caller's allocator", "[gpu]") {
  struct Recording {
    std::map<void*, std::pair<std::size_t, cudaStream_t>> blocks;

    void* allocate(std::size_t bytes, cudaStream_t stream) {
      void* data = nullptr;
      if (cudaMallocAsync(&data, bytes, stream) == cudaSuccess) blocks[data] = {bytes, stream};
      return data;
    }
    void deallocate(void* data, std::size_t bytes, cudaStream_t stream) {
      if (blocks[data] == std::pair(bytes, stream) && cudaFreeAsync(data, stream) == cudaSuccess) blocks.erase(data);
    }
  } allocator;
  const pk::Stream stream;
  {
    const Image image = numbered();
    pk::DeviceArray<int, 2> array(image.extent(), pk::stream_ordered(stream, allocator));
    pk::copy(image, array, stream);
    CHECK(allocator.blocks.at(array.data()) == std::pair(std::size_t{4096} * 700, stream.get()));
    CHECK(holds(array, image));
  }
  CHECK(allocator.blocks.empty());
}

TEST_CASE("a Pin pins for as long as it lives", "[gpu][errors]") {
  Image image = numbered();
  pk::DeviceArray<int, 2> device(image.extent());
  {
    const pk::Pin pin(image);
    const pk::Stream stream;
    CHECK(!pointer_facts(image.data()).is_pageable());
    CHECK_THROWS_WITH(pk::Pin(image), ContainsSubstring("2802800 bytes"));
    pk::Graph(stream, [&] { pk::copy(pin, device, stream); }).launch(stream);
  }
  CHECK(pointer_facts(image.data()).is_pageable());
  CHECK(holds(device, image));
}

TEST_CASE("an array that is pinned only in part is copied whole", "[gpu]") {
  Image image = numbered();
  const pk::Pin pin(image.roi({.height = 10}));
  CHECK(holds(pk::to_device(image), image));
}

TEST_CASE("pages that cannot be written can be pinned", "[gpu]") {
  if (!pk::DeviceInfo().supports(pk::Feature::read_only_registration)) {
    WARN("skipped: this GPU cannot pin read-only pages");
    return;
  }
  const Image image = numbered();
  const std::size_t bytes = image.size() * sizeof(int);
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const pk::HostView<int, 2> view(static_cast<int*>(pages), image.extent());
  pk::copy(image, view);
  REQUIRE(mprotect(pages, bytes, PROT_READ) == 0);
  CHECK(holds(pk::to_device(pk::Pin(pk::read_only(view))), image));
  munmap(pages, bytes);
}

TEST_CASE("an array of one thread's default stream can be used and freed by another thread", "[gpu]") {
  const Image image = numbered();
  pk::DeviceArray<int, 2> array(image.extent(), pk::stream_ordered(cudaStreamPerThread));
  const void* const address = array.data();
  pk::copy(image, array, cudaStreamPerThread);
  use_and_free_on_a_new_thread(array, image);
  pk::release_pooled_memory();
  CHECK(pointer_facts(address).is_pageable());
}

TEST_CASE("an array works and frees itself in its own context, from any thread", "[gpu][abandons][two-contexts]") {
  const Image image = numbered();
  const pk::Context context(0);
  auto array = [&] {
    const pk::ContextScope scope(context);
    return pk::to_device(image);
  }();
  const void* const address = array.data();
  const auto in_primary = pk::to_device(array);
  CHECK(pointer_facts(in_primary.data()).context == pk::ContextRef::primary(0).get());
  CHECK(holds(in_primary, image));
  CHECK(pointer_facts(pk::clone(array).data()).context == context.get());
  use_and_free_on_a_new_thread(array, image);
  CHECK(pointer_facts(address).is_pageable());
}

TEST_CASE("arrays that outlive a reset free nothing that is another's", "[gpu][abandons]") {
  const Image image = numbered();
  pk::reset_device();
  std::optional<pk::Stream> stream(std::in_place);
  auto old = pk::to_device(image);
  auto old_pinned = pk::to_host<pk::Pinned>(old);
  pk::DeviceArray<int, 2> old_pooled(image.extent(), pk::stream_ordered(*stream));
  pk::reset_device();
  stream.emplace();
  const auto fresh = pk::to_device(image);
  const auto fresh_pinned = pk::to_host<pk::Pinned>(fresh);
  pk::DeviceArray<int, 2> pooled(image.extent(), pk::stream_ordered(*stream));
  pk::copy(fresh, pooled, *stream);
  old = {};
  old_pinned = {};
  old_pooled = {};
  CHECK((holds(fresh, image) && holds(fresh_pinned, image) && holds(pooled, image)));
}

TEST_CASE("staging outlasts contexts, whoever destroys them", "[gpu][abandons]") {
  const Image image = numbered();
  pk::set_staging_limits({.bytes = 0});
  pk::set_staging_limits({});
  for (int round = 0; round < 5; ++round) {
    CUcontext context = nullptr;
    REQUIRE(pk::detail::driver().create_context(&context, nullptr, 0, 0, 0) == CUDA_SUCCESS);
    const auto array = pk::to_device(image);
    CHECK(holds(array, image));
    CHECK(staging_bytes() == pk::detail::StagingBuffer::bytes);
    REQUIRE(pk::detail::driver().destroy_context(context) == CUDA_SUCCESS);
  }
}

TEST_CASE("staging keeps to its limits under many threads", "[gpu][many-waits]") {
  const auto limits = GENERATE(pk::StagingLimits{1, 0}, pk::StagingLimits{2, 20U << 20}, pk::StagingLimits{});
  pk::set_staging_limits(limits);
  std::atomic<int> right = 0;
  std::vector<std::thread> threads(8);
  for (int i = 0; i < 8; ++i) {
    threads[i] = std::thread([&right, image = numbered(i)] {
      const pk::Stream stream;
      for (int round = 0; round < 5; ++round) right += holds(pk::to_device(image, stream), image);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 40);
  CHECK(staging_bytes() <= limits.bytes);
  CHECK((staging_bytes() > 0) == (limits.bytes > 0));
}

TEST_CASE("copies between two GPUs are right, also of pooled memory", "[multi-gpu]") {
  const Image image = numbered();
  const auto first = pk::to_device(image);
  const pk::DeviceScope scope(1);
  const pk::Stream stream;
  pk::DeviceArray<int, 2> pooled(image.extent(), pk::packed, pk::stream_ordered(stream));
  pk::copy(first, pooled, stream);
  CHECK(holds(pooled, image));
  CHECK(holds(pk::to_device(first), image));
  if (pk::DeviceInfo(1).can_access_peer(0)) pk::enable_peer_access(1, 0);
  CHECK(holds(pk::to_device(first, pk::packed), image));
}
