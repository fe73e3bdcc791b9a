// The edge chain from host memory to host memory, beside the serial route and the bus itself.

#include "bench/npp_edges.cuh"

namespace bench {
namespace {

const auto edges = pk::gaussian<7>() | pk::sobel() | pk::magnitude() | pk::saturate<Byte>();

/// Whether every pixel of `out` is what one `run` on a GPU makes of `in`. Compares in bands, for any size.
bool is_edges_of(const pk::HostView<const Byte, 2>& in, const pk::HostView<const Byte, 2>& out) {
  constexpr std::int64_t margin = 16;
  const std::int64_t height = in.extent().height;
  const std::int64_t rows = std::clamp<std::int64_t>((256 << 20) / in.extent().width, 1, height);
  pk::HostArray<Byte, 2> expected(pk::shape(rows, in.extent().width));
  pk::DeviceArray<Byte, 2> source(pk::shape(rows + (2 * margin), in.extent().width));
  pk::DeviceArray<Byte, 2> result(source.extent());
  for (std::int64_t y = 0; y < height; y += rows) {
    const pk::Region band{.height = std::min(rows, height - y)};
    const std::int64_t top = std::max<std::int64_t>(y - margin, 0);
    const pk::Region held{.height = std::min(y + rows + margin, height) - top};
    pk::copy(in.narrow(0, top, held.height), source.roi(held));
    pk::run(edges, source.roi(held), result.roi(held));
    pk::copy(result.roi({.y = y - top, .height = band.height}), expected.roi(band));
    std::atomic<bool> differs = false;
    pk::detail::parallel_for(band.height, [&](std::int64_t row) {
      if (std::memcmp(&expected(row, 0), &out(y + row, 0), out.extent().width) != 0) differs = true;
    });
    if (differs) return false;
  }
  return true;
}

/// Random host frames, as many as fit in 256 MB so that no cache holds them, and as many for the results.
template <class Alloc>
struct Frames {
  explicit Frames(Size size)
      : count(static_cast<int>(std::clamp<std::int64_t>((256 << 20) / pk::element_count(size), 1, 32))),
        in(random_frames(count, size)),
        out(random_frames(count, size)) {}

  static pk::HostArray<Byte, 3, Alloc> random_frames(int count, Size size) {
    return pk::to_host<Alloc>(Ring<Byte, 3>(pk::shape(count, size.height, size.width), {.packed = true})[0]);
  }

  int count;
  pk::HostArray<Byte, 3, Alloc> in;
  pk::HostArray<Byte, 3, Alloc> out;
};

/// Times the routes that do without `Offload`, on `each` frames a call.
template <class Alloc>
void time_peers(Trial& trial, Frames<Alloc>& frames, Size size, int each) {
  const Ring<Byte, 2> image(size, {.packed = true});
  const Ring<Byte, 2> result(size, {.packed = true});
  const auto upload = [&](int frame, cudaStream_t on) {
    check(cudaMemcpyAsync(image[0].data(), frames.in.slice(frame).data(), image.bytes(), cudaMemcpyDefault, on));
  };
  const auto download = [&](int frame, cudaStream_t on) {
    check(cudaMemcpyAsync(frames.out.slice(frame).data(), result[0].data(), image.bytes(), cudaMemcpyDefault, on));
  };
  const auto time = [&](const char* route, const std::function<void(int frame)>& step) {
    trial.peer(route, [&](int i) {
      for (int k = 0; k < each; ++k) step((i + k) % frames.count);
    });
  };
#ifdef PITCHKIT_HAVE_NPP
  const NppEdges npp(size);
  for (const auto blur : {NppEdges::Blur::given_taps, NppEdges::Blur::fixed_mask}) {
    time(blur == NppEdges::Blur::fixed_mask ? "serial NPP, fixed mask" : "serial NPP", [&](int frame) {
      upload(frame, stream());
      npp.enqueue(image[0], result[0], blur);
      download(frame, stream());
      check(cudaStreamSynchronize(stream()));
    });
  }
#endif
  if constexpr (std::same_as<Alloc, pk::Pinned>) {
    const pk::Stream other;
    time("the bus alone, both ways at once", [&](int frame) {
      upload(frame, stream());
      download(frame, other.get());
    });
  }
}

/// Each frame is finished before the next one starts.
template <class Alloc>
void one_frame(Trial& trial) {
  Frames<Alloc> frames(trial.size());
  pk::Offload gpu;
  trial.ours(
      2 * pk::element_count(trial.size()),
      [&](int i) { gpu.run(edges, frames.in.slice(i % frames.count), frames.out.slice(i % frames.count)); },
      [&] { return is_edges_of(frames.in.slice(0), frames.out.slice(0)); });
  time_peers(trial, frames, trial.size(), 1);
}

/// A call takes all the frames through, with three in flight.
template <class Alloc>
void frame_stream(Trial& trial) {
  Frames<Alloc> frames(ultra_hd);
  pk::Offload gpu;
  const auto call = [&](int /*i*/) {
    pk::Pending pending[3];
    for (int k = 0; k < frames.count; ++k) {
      pending[k % 3].wait();
      pending[k % 3] = gpu.submit(edges, frames.in.slice(k), frames.out.slice(k));
    }
    for (const pk::Pending& each : pending) each.wait();
  };
  trial.ours(2 * frames.in.size(), call, [&] {
    bool all = true;
    for (int k = 0; k < frames.count; ++k) all = all && is_edges_of(frames.in.slice(k), frames.out.slice(k));
    return all;
  });
  time_peers(trial, frames, ultra_hd, frames.count);
}

/// Needs 40 GB of host memory. Fails unless every pixel is right and the GPU lost no more than the budget.
void larger_than_budget(Trial& trial) {
  constexpr std::size_t budget = 512'000'000;
  constexpr Size size{.width = 100'000, .height = 200'000};
  pk::HostArray<Byte, 2> in(size);
  pk::HostArray<Byte, 2> out(size);
  const auto noise = Frames<pk::Pageable>::random_frames(1, {.width = size.width + size.height, .height = 1});
  pk::detail::parallel_for(size.height / 1000, [&](std::int64_t band) {
    for (std::int64_t y = 1000 * band; y < 1000 * (band + 1); ++y) {
      std::memcpy(&in(y, 0), &noise(0, 0, y * 7919 % size.height), size.width);
      std::memset(&out(y, 0), 0, size.width);
    }
  });
  const auto free_bytes = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return free;
  };
  const std::size_t before = free_bytes();
  pk::Offload gpu({.budget = budget});
  trial.ours(
      2 * in.size(), [&](int /*i*/) { gpu.run(edges, in, out); },
      [&] { return free_bytes() + budget >= before && is_edges_of(in, out); });
}

const RowOptions frame_sizes{.clock = Clock::wall};
const RowOptions stream_shape{.clock = Clock::wall, .shape = "32 of 3840x2160"};

const Row rows[] = {
    {"offload pinned", one_frame<pk::Pinned>, frame_sizes},
    {"offload pinned, stream", frame_stream<pk::Pinned>, stream_shape},
    {"offload pageable", one_frame<pk::Pageable>, frame_sizes},
    {"offload pageable, stream", frame_stream<pk::Pageable>, stream_shape},
    {"offload 20 GB in 512 MB",
     larger_than_budget,
     {.clock = Clock::wall, .shape = "100000x200000", .only_if_named = true}},
};

}  // namespace
}  // namespace bench
