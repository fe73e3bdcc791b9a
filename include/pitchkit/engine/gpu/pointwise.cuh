// The schedule for chains that read no neighbours: a few wide loads and stores for each thread.
#pragma once

#include <bit>
#include <pitchkit/engine/gpu/grid.cuh>
#include <pitchkit/engine/gpu/point_forms.cuh>
#include <pitchkit/engine/walk_shape.hpp>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

inline constexpr int pointwise_threads = 256;

/// Each thread takes `Runs` runs of one row, which begin where the first destination is aligned.
template <int Pixels, int Runs, class Ops, class Sources, class Destinations>
__global__ void __launch_bounds__(pointwise_threads)
    pointwise_kernel(const TileGrid grid, const Extent<2> size, const Sources sources, const Destinations destinations,
                     const __grid_constant__ Ops ops) {
  using FirstRun = PackedRun<typename decltype(destinations.first)::value_type, Pixels>;
  const std::int64_t width = size.width;
  const TileGrid::Tile tile = grid.tile();
  const std::int64_t y = (std::int64_t{tile.y} * blockDim.y) + threadIdx.y;
  const int lead = pixels_past_alignment<FirstRun::alignment>(destinations.first.row(tile.z, y));
  const auto x_of = [&](int run) {
    return ((((std::int64_t{tile.x} * Runs) + run) * blockDim.x) + threadIdx.x) * Pixels - lead;
  };
  constexpr bool is_short_lived = Runs == 1 && Pixels <= 4;
  await_prior_work(!is_short_lived);
  if (y >= size.height || x_of(0) >= width) return;

  const auto inputs = make_run<Runs>([&](int run) {
    return unpack(sources, [&](const auto&... plane) {
      return pitchkit::tuple_of(load_run<Pixels>(plane.row(tile.z, y), x_of(x_of(run) < width ? run : 0), width)...);
    });
  });
  PITCHKIT_UNROLL
  for (int run = 0; run < Runs; ++run) {
    if (x_of(run) >= width) return;
    const auto result = apply_points<Pixels>(
        ops, unpack(inputs.pixels[run], [](const auto&... rows) { return joint_row<Pixels>(rows...); }));
    static_for<tuple_size<Destinations>>([&](auto plane) {
      constexpr int i = decltype(plane)::value;
      store_run(plane_row<i, tuple_size<Destinations>, Pixels>(result), get<i>(destinations).row(tile.z, y), x_of(run),
                width);
    });
  }
}

/// The job with rows that follow each other without a gap, in every plane, joined into one.
template <class Work>
Work with_rows_joined(Work job) {
  Box& region = job.frame.region;
  for_each_member(job.sources, [&](auto& plane) { plane = plane.from(region); });
  Extent<3> size = region.extent();
  const auto in_all_planes = [&](auto holds) {
    const auto all = [&](const auto&... plane) { return (holds(plane) && ...); };
    return unpack(job.sources, all) && unpack(job.destinations, all);
  };
  if (in_all_planes([&](const auto& plane) { return plane.slice_pitch == size.height * plane.row_pitch; })) {
    size.height *= std::exchange(size.depth, 1);
  }
  if (in_all_planes(
          [&](const auto& plane) { return plane.row_pitch == size.width * std::int64_t{sizeof(*plane.data)}; })) {
    size.width *= std::exchange(size.height, 1);
  }
  region = {{0, size.width}, {0, size.height}, {0, size.depth}};
  return job;
}

template <int Pixels, int Runs, class Ops, class Work>
void launch_pointwise(const GpuCall& call, const Ops& ops, const Work& job) {
  const Extent<3> size = job.frame.region.extent();
  const auto& plane = job.destinations.first;
  const bool aligned = (reinterpret_cast<std::uintptr_t>(plane.data) | (size.height > 1 ? plane.row_pitch : 0) |
                        (size.depth > 1 ? plane.slice_pitch : 0)) %
                           16 ==
                       0;
  const std::int64_t threads_across = ceil_div(size.width + (aligned ? 0 : Pixels - 1), Pixels * Runs);
  const unsigned block_x = std::bit_ceil(static_cast<unsigned>(min<std::int64_t>(threads_across, 2 * warp_size)));
  const dim3 block = size.height == 1 ? dim3(pointwise_threads) : dim3(block_x, pointwise_threads / block_x);
  const TileGrid grid(ceil_div(threads_across, block.x), ceil_div(size.height, block.y), size.depth);
  launch(call, pointwise_kernel<Pixels, Runs, Ops, decltype(job.sources), decltype(job.destinations)>,
         {grid.blocks(), block}, grid, shape(size.height, size.width), job.sources, job.destinations, ops);
}

/// A small image ends sooner in short runs, which take more threads and fewer instructions. A user's function has one
/// kernel for all sizes, for the reason given at `can_run_directly`.
template <class Ops, class Work>
void pointwise(const GpuCall& call, const Ops& ops, const Work& whole, int direct_loads) {
  constexpr PlaneBytes bytes = plane_bytes(std::type_identity<Work>{});
  constexpr int pixels = widest_run(bytes, 16);
  constexpr int runs = clamp(32 / (pixels * bytes.sources), 1, 4);
  const Work job = with_rows_joined(whole);
  if constexpr (!summary<Ops>.has_users_map) {
    const bool is_small = element_count(job.frame.region.extent()) <= direct_loads / direct_tuning.setup_loads;
    if (is_small) return launch_pointwise<min(pixels, 4), 1>(call, ops, job);
  }
  launch_pointwise<pixels, runs>(call, ops, job);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
