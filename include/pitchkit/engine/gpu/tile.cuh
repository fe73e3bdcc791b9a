// The schedule for one stencil that is too wide for registers: a tile with its halo in shared memory.
#pragma once

#include <pitchkit/engine/chain_traits.hpp>
#include <pitchkit/engine/gpu/grid.cuh>
#include <pitchkit/engine/gpu/tile_rows.cuh>
#include <pitchkit/primitives/halo_tile.cuh>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

inline constexpr int tile_warps = 8;
inline constexpr int tile_threads = tile_warps * warp_size;
inline constexpr int roomy_tile_bytes = 48 * 1024;

/// A warp takes up to `steps` rows of it, and a lane a word's worth of pixels of each.
template <class Op>
struct ImageTile {
  static constexpr int pixel_bytes = sizeof(typename Op::In);
  static constexpr int radius = reach_x<Op>;
  static constexpr int pixels = max(4 / pixel_bytes, 1);
  static constexpr int width = warp_size * pixels;
  static constexpr int left =
      round_up(radius * pixel_bytes, max<int>(tile_chunk, alignof(typename Op::In)));  ///< bytes
  static constexpr int pitch = (2 * left) + (width * pixel_bytes);
  static constexpr int steps = ((8 * tile_warps) + (2 * radius)) * pitch <= roomy_tile_bytes ? 8 : 1;
  static constexpr int depth = 1;
  static constexpr int height = steps * tile_warps;
  static constexpr int bytes = (height + (2 * radius)) * pitch;
};

template <class Op, class Work>
__global__ void __launch_bounds__(tile_threads)
    image_tile_kernel(const __grid_constant__ Op op, const __grid_constant__ Work job, const TileGrid grid,
                      const int height) {
  Op::Invocation::require_on_gpu();
  using Shape = ImageTile<Op>;
  using In = typename Op::In;
  const auto& [image, region, placement] = job.frame;
  const TileGrid::Tile tile = grid.tile();
  const int left = tile.x * Shape::width;
  const int top = tile.y * height;
  const int width = min(Shape::width, static_cast<int>(region.x.size()) - left);
  const int rows = min(height, static_cast<int>(region.y.size()) - top);
  auto* const lines = dynamic_shared<unsigned char>();
  const TileLoader<In, tile_threads> loader(
      slice_of(job.sources.first, region.z.begin + tile.z, image.width, image.height), op.border,
      ((region.x.begin + left) * Shape::pixel_bytes) - Shape::left,
      Shape::left + ((round_up(width, Shape::pixels) + Shape::radius) * Shape::pixel_bytes));
  await_prior_work();
  loader.load(lines, Shape::pitch, static_cast<int>(region.y.begin) + top - Shape::radius, rows + (2 * Shape::radius));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

  const int x = static_cast<int>(threadIdx.x % warp_size) * Shape::pixels;
  if (x >= width) return;
#pragma unroll 1
  for (int y = static_cast<int>(threadIdx.x / warp_size); y < rows; y += tile_warps) {
    const In* centre = reinterpret_cast<const In*>(lines + ((y + Shape::radius) * Shape::pitch) + Shape::left) + x;
    const auto result = [&](int i) {
      const Index at =
          placement(region.x.begin + left + min(x + i, width - 1), region.y.begin + top + y, region.z.begin + tile.z);
      return op(typename Op::Neighborhood(centre + i, at, Shape::pitch));
    };
    auto* const row = job.destinations.first.row(tile.z, top + y) + left;
    if constexpr (std::is_default_constructible_v<typename Op::Out>) {
      store_run(pack(make_run<Shape::pixels>(result)), row, x, width);
    } else {
      for (int i = 0; i < min(Shape::pixels, width - x); ++i) row[x + i] = result(i);
    }
  }
}

/// A thread takes one pixel of each of its slices.
template <class Op>
struct VolumeTile {
  static constexpr int width = warp_size;
  static constexpr int height = tile_warps;
  template <int Depth>
  using Of = HaloTile<typename Op::In, reach_x<Op>, width, height, Depth>;
  static constexpr int depth = sizeof(Of<4>) <= roomy_tile_bytes ? 4 : 1;
  using Pixels = Of<depth>;
  static constexpr int bytes = sizeof(Pixels);
};

template <class Op, class Work>
__global__ void __launch_bounds__(tile_threads)
    volume_tile_kernel(const __grid_constant__ Op op, const __grid_constant__ Work job, const TileGrid grid) {
  Op::Invocation::require_on_gpu();
  using Shape = VolumeTile<Op>;
  const auto& [image, region, placement] = job.frame;
  const TileGrid::Tile tile = grid.tile();
  const Index corner{region.x.begin + (tile.x * Shape::width), region.y.begin + (tile.y * Shape::height),
                     region.z.begin + (tile.z * Shape::depth)};
  auto& pixels = *dynamic_shared<typename Shape::Pixels>();
  await_prior_work();
  pixels.template load<tile_threads>(volume_of(job.sources.first, image), corner, op.border);

  const int x = static_cast<int>(threadIdx.x % warp_size);
  const int y = static_cast<int>(threadIdx.x / warp_size);
  // A small stencil's slices are unrolled, so that they share their loads.
  [[maybe_unused]] constexpr int unrolled = reach_x<Op> == 1 ? Shape::depth : 1;
#pragma unroll unrolled
  for (int z = 0; z < Shape::depth; ++z) {
    const Index at{corner.x + x, corner.y + y, corner.z + z};
    if (at.x >= region.x.end || at.y >= region.y.end || at.z >= region.z.end) return;
    job.destinations.first.row(at.z - region.z.begin, at.y - region.y.begin)[at.x - region.x.begin] =
        op(pixels.around(z, y, x, placement(at.x, at.y, at.z)));
  }
}

/// Throws `ShapeError` if the tile is larger than the GPU's shared memory.
template <class Op, class Work>
void tile(const GpuCall& call, const Op& op, const Work& job) {
  using Shape = std::conditional_t<Op::volumetric, VolumeTile<Op>, ImageTile<Op>>;
  const Extent<3> size = job.frame.region.extent();
  const std::int64_t across = ceil_div(size.width, Shape::width);
  const std::int64_t deep = ceil_div(size.depth, Shape::depth);
  // Lower tiles spread a small image over the GPU.
  const std::int64_t steps = across * deep * size.height / (4 * call.limits().multiprocessors * tile_warps);
  const int height = static_cast<int>(clamp<std::int64_t>(steps, 1, Shape::height / tile_warps)) * tile_warps;
  const TileGrid grid(across, ceil_div(size.height, height), deep);
  const LaunchShape blocks{grid.blocks(), tile_threads, Shape::bytes};
  if constexpr (Op::volumetric) {
    launch(call, volume_tile_kernel<Op, Work>, blocks, op, job, grid);
  } else {
    launch(call, image_tile_kernel<Op, Work>, blocks, op, job, grid, height);
  }
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
