// `Offload` itself.
#include <sys/mman.h>

#include <cstdio>
#include <pitchkit/pitchkit.cuh>

#include "offload/allocations.hpp"
#include "offload/cases.hpp"

namespace offload_cases {
namespace {

const auto edges = pk::gaussian<7>() | pk::sobel() | pk::magnitude() | pk::saturate<Byte>();

template <int... Devices>
struct OnGpu : pk::Offload {
  explicit OnGpu(std::size_t bytes) : pk::Offload({.devices = {Devices...}, .budget = bytes}), budget(bytes) {}
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;

  ~OnGpu() {
    std::size_t bytes = 0;
    for (const pk::OffloadUsage& each : usage()) bytes += each.device_bytes;
    CHECK(bytes <= budget);
  }

  template <class Pipeline, class Source>
  static auto whole(const Pipeline& pipeline, const Source& source) {
    const auto uploaded = pk::to_device(source);
    pk::DeviceArray<pk::result_t<Pipeline, typename Source::value_type>, Source::rank> result(source.extent());
    pk::run(pipeline, uploaded, result);
    return pk::to_host(result);
  }

  std::size_t budget;
};

template <class Alloc>
struct Frame {
  explicit Frame(const pk::Extent<2>& extent = pk::shape(1500, 2001), unsigned seed = 1)
      : source(noise<Byte, Alloc>(extent, seed)), result(noise<Byte, Alloc>(extent, 99)) {}

  [[nodiscard]] bool is_right() const { return same_bits(result, OnGpu<>::whole(edges, source)); }

  pk::HostArray<Byte, 2, Alloc> source;
  pk::HostArray<Byte, 2, Alloc> result;
};

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
  return free;
}

void check_spreading(const std::vector<int>& devices) {
  pk::Offload gpu({.devices = devices, .budget = 4 << 20});
  Frame<pk::Pageable> frame(pk::shape(20'000, 1000));
  gpu.run(edges, frame.source, frame.result);
  CHECK(frame.is_right());
  REQUIRE(gpu.usage().size() == devices.size());
  for (const pk::OffloadUsage& each : gpu.usage()) CHECK(each.strips > 0);
}

/// Fails on all strips but the first.
struct PITCHKIT_HIDDEN FailingBackend : pk::detail::GpuBackend {
  static void run(const auto& /*ops*/, const auto& job, std::span<std::byte> /*scratch*/, cudaStream_t /*stream*/) {
    if (job.frame.placement.origin.y > 0) pk::detail::check(cudaErrorLaunchOutOfResources, "launching a kernel");
  }
};

struct Drift {
  PITCHKIT_HOST_DEVICE float operator()(const pk::Neighbors3d<float, 1>& n) const {
    return n(-1, 0, 0) - n(0, 1, 0) + n(1, 0, 0);
  }
};

struct Trap {
  PITCHKIT_HOST_DEVICE Byte operator()(Byte value) const {
#ifdef __CUDA_ARCH__
    if (value == 255) __trap();
#endif
    return value;
  }
};

/// Holds a stream up for some 50 ms, and then writes.
__global__ void write_late(Byte* data) {
  for (const auto start = clock64(); clock64() - start < 100'000'000;) continue;
  *data = 255;
}

}  // namespace

TEST_CASE("Offload gives the bits of one run from pageable memory", "[gpu]") { check_ranks<OnGpu<>>(); }
TEST_CASE("Offload gives the bits of one run from pinned memory", "[gpu]") { check_ranks<OnGpu<>, pk::Pinned>(); }
TEST_CASE("Offload takes planes of different kinds", "[gpu]") { check_planes<OnGpu<0, 0>, pk::Mapped>(); }

TEST_CASE("Offload takes its scratch from the budget, and none from the pool", "[gpu]") {
  const auto wide = pk::gaussian<601>() | pk::sobel_x();
  check_borders<OnGpu<>, float>(wide, pk::shape(630, 50));

  const auto source = noise<float>(pk::shape(2000, 500));
  pk::HostArray<float, 2> result(source.extent());
  pk::release_pooled_memory();
  OnGpu<>(64 << 20).run(wide, source, result);
  std::uint64_t pooled = 1;
  cudaMemPoolGetAttribute(pk::detail::immortal<pk::detail::Pools>().get(0), cudaMemPoolAttrReservedMemCurrent, &pooled);
  CHECK(pooled == 0);
}

TEST_CASE("Offload takes a volume through fused steps", "[gpu]") {
  check_borders<OnGpu<>, float>(pk::repeat<2>(pk::stencil3d<float, 1>(Drift{})), pk::shape(21, 19, 70));
}

TEST_CASE("Offload spreads strips over a GPU that is listed three times", "[gpu][many-waits]") {
  check_spreading({0, 0, 0});
  check_borders<OnGpu<0, 0, 0>>(edges, pk::shape(90, 1001));
}

TEST_CASE("Offload spreads strips over two GPUs", "[multi-gpu]") { check_spreading({0, 1}); }

TEST_CASE("Offload refuses bad operands and devices", "[gpu][errors]") {
  check_refusals<OnGpu<>>();
  CHECK_THROWS_WITH(pk::Offload({.devices = {0, 99}}), ContainsSubstring("GPU 99"));
  Frame<pk::Pageable> frame;
  pk::DeviceArray<Byte, 2> on_device(frame.source.extent(), pk::packed);
  const pk::HostView<Byte, 2> mislabelled(on_device.data(), on_device.extent());
  CHECK_THROWS_WITH(pk::Offload().run(edges, frame.source, mislabelled), ContainsSubstring("lies on GPU 0"));
}

TEST_CASE("frames in flight fit the buffers of a lone frame", "[gpu]") {
  Frame<pk::Pinned> frames[2];
  pk::Offload gpu;
  gpu.run(edges, frames[0].source, frames[0].result);
  const std::size_t held = gpu.usage()[0].device_bytes;
  const pk::Pending first = gpu.submit(edges, frames[0].source, frames[0].result);
  gpu.submit(edges, frames[1].source, frames[1].result).wait();
  first.wait();
  CHECK(gpu.usage()[0].device_bytes == held);
  for (const auto& frame : frames) CHECK(frame.is_right());
}

TEMPLATE_TEST_CASE("frames in flight are right, also as they grow, and then allocate nothing", "[gpu][alone]",
                   pk::Pageable, pk::Pinned) {
  std::vector<Frame<TestType>> frames;
  frames.reserve(10);
  for (int i = 1; i <= 10; ++i) frames.emplace_back(pk::shape(150 * i, 201 * i), i);
  pk::Offload gpu;
  pk::Pending pending[10];
  const auto submit_all = [&] {
    for (int i = 0; i < 10; ++i) pending[i] = gpu.submit(edges, frames[i].source, frames[i].result);
    for (const pk::Pending& each : pending) each.wait();
  };
  submit_all();
  for (const auto& frame : frames) CHECK(frame.is_right());

  for (int round = 0; round < 20; ++round) submit_all();
  const std::size_t free = free_device_bytes();
  const std::size_t pinned = gpu.usage()[0].pinned_bytes;
  const std::int64_t before = calls_of_new();
  for (int round = 0; round < 5; ++round) submit_all();
  CHECK(calls_of_new() == before);
  CHECK(free_device_bytes() == free);
  CHECK(gpu.usage()[0].pinned_bytes == pinned);
  CHECK((pinned == 0) == std::same_as<TestType, pk::Pinned>);
}

TEST_CASE("threads share an Offload, whose end finishes their work", "[gpu][many-waits]") {
  Frame<pk::Pageable> pageable[4];
  Frame<pk::Pinned> pinned[4];
  pk::Pending pending[4];
  {
    pk::Offload gpu({.devices = {0, 0}});
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&, i] {
        for (int round = 0; round < 10; ++round) gpu.run(edges, pinned[i].source, pinned[i].result);
        pending[i] = gpu.submit(edges, pageable[i].source, pageable[i].result);
      });
    }
  }
  for (int i = 0; i < 4; ++i) CHECK((pending[i].is_ready() && pageable[i].is_right() && pinned[i].is_right()));
}

TEST_CASE("a memory-mapped file larger than the budget goes through with progress", "[gpu]") {
  Frame<pk::Pageable> frame(pk::shape(8000, 4001));
  const auto bytes = static_cast<std::size_t>(frame.source.size());
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  REQUIRE((file && std::fwrite(frame.source.data(), bytes, 1, file.get()) == 1 && std::fflush(file.get()) == 0));
  void* const mapping = mmap(nullptr, bytes, PROT_READ, MAP_SHARED, fileno(file.get()), 0);
  REQUIRE(mapping != MAP_FAILED);
  double progress = 0;
  OnGpu<>(4 << 20).run(edges, pk::HostView<const Byte, 2>(static_cast<const Byte*>(mapping), frame.source.extent()),
                       frame.result, [&](double done) { progress = done; });
  munmap(mapping, bytes);
  CHECK(progress == 1);
  CHECK(frame.is_right());
}

TEST_CASE("Offload takes memory of which only a part is pinned", "[gpu]") {
  Frame<pk::Pageable> frame;
  {
    const pk::Pin top(frame.source.roi({.height = 700}));
    pk::Offload().run(edges, frame.source, frame.result);
  }
  CHECK(frame.is_right());
}

TEST_CASE("Offload comes after the default stream's work", "[gpu]") {
  Frame<pk::Mapped> frame;
  pk::Offload gpu;
  gpu.run(edges, frame.source, frame.result);
  frame.source(0, 1) = 0;
  write_late<<<1, 1>>>(&frame.source(0, 1));
  gpu.submit(edges, frame.source, frame.result).wait();
  CHECK(frame.is_right());
}

TEST_CASE("Offload stays in the context that it was made in, and may outlive it", "[gpu][abandons]") {
  Frame<pk::Pageable> frame;
  std::optional<pk::Offload> gpu;
  const pk::ContextRef outside = pk::ContextRef::current();
  const pk::Context context(0);
  {
    const pk::ContextScope scope(context);
    gpu.emplace();
  }
  gpu->run(edges, frame.source, frame.result);
  CHECK(pk::ContextRef::current() == outside);
  CHECK(frame.is_right());
}

TEST_CASE("a failed launch reaches the waiter, and the next frame runs", "[gpu][errors][unwritten]") {
  Frame<pk::Pinned> frame;
  pk::Offload gpu;
  const pk::Pending failed = gpu.submit<FailingBackend>(edges, frame.source, frame.result);
  const pk::Pending next = gpu.submit(edges, frame.source, frame.result);
  CHECK_THROWS_AS(failed.wait(), pk::CudaError);
  next.wait();
  CHECK(frame.is_right());
}

// Hidden, as it leaves the process without a GPU. extra.cmake runs it alone.
TEST_CASE("a kernel that aborts fails every waiter, and nothing hangs", "[gpu][.abort]") {
  Frame<pk::Pageable> frames[4];
  pk::Offload gpu({.devices = {0, 0}});
  std::atomic<int> failures = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (auto& frame : frames) {
      threads.emplace_back([&] {
        try {
          gpu.submit(pk::map(Trap{}), frame.source, frame.result).wait();
        } catch (const pk::CudaError&) {
          ++failures;
        }
      });
    }
  }
  CHECK(failures == 4);
  CHECK_THROWS_AS(gpu.run(edges, frames[0].source, frames[0].result), pk::CudaError);
}

}  // namespace offload_cases
