// The schedule for one stencil that is too wide for registers: a tile with its halo in shared memory.
#pragma once

#include <pitchkit/engine/chain_traits.hpp>
#include <pitchkit/engine/gpu/grid.cuh>
#include <pitchkit/primitives/halo_tile.cuh>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

/// A block is 32 by 8 threads, and each takes `steps` pixels: down its tile, or in a volume into it.
template <class Op>
struct StencilTile {
  static constexpr int width = 32;
  static constexpr int thread_rows = 8;
  static constexpr int threads = width * thread_rows;

  template <int Steps>
  using Of = HaloTile<typename Op::In, reach_x<Op>, width, Op::volumetric ? thread_rows : thread_rows * Steps,
                      Op::volumetric ? Steps : 0>;
  static constexpr int steps = sizeof(Of<4>) <= 48 * 1024 ? 4 : 1;
  static constexpr int height = Op::volumetric ? thread_rows : thread_rows * steps;
  static constexpr int depth = Op::volumetric ? steps : 1;
  using Pixels = Of<steps>;
};

template <class Op, class Work>
__global__ void __launch_bounds__(StencilTile<Op>::threads)
    tile_kernel(const __grid_constant__ Op op, const __grid_constant__ Work job, const TileGrid grid) {
  Op::Invocation::require_on_gpu();
  using Shape = StencilTile<Op>;
  using In = typename Op::In;
  const auto& [image, region, placement] = job.frame;
  const auto& source = job.sources.first;
  const TileGrid::Tile tile = grid.tile();
  const Index corner{region.x.begin + (tile.x * Shape::width), region.y.begin + (tile.y * Shape::height),
                     region.z.begin + (tile.z * Shape::depth)};
  auto& pixels = *dynamic_shared<typename Shape::Pixels>();
  await_prior_work();
  if constexpr (Op::volumetric) {
    pixels.template load<Shape::threads>(
        DeviceView<const In, 3>::unchecked(source.data, {image, {source.slice_pitch, source.row_pitch, sizeof(In)}}),
        corner, op.border);
  } else {
    pixels.template load<Shape::threads>(slice_of(source, corner.z, image.width, image.height), corner, op.border);
  }

  // A small stencil's steps are unrolled, so that they share their loads.
  [[maybe_unused]] constexpr int unrolled = reach_x<Op> == 1 ? Shape::steps : 1;
#pragma unroll unrolled
  for (int step = 0; step < Shape::steps; ++step) {
    const int x = static_cast<int>(threadIdx.x);
    const int y =
        Op::volumetric ? static_cast<int>(threadIdx.y) : (static_cast<int>(threadIdx.y) * Shape::steps) + step;
    const int z = Op::volumetric ? step : 0;
    const Index at{corner.x + x, corner.y + y, corner.z + z};
    if (at.x >= region.x.end || at.y >= region.y.end || at.z >= region.z.end) return;
    job.destinations.first.row(at.z - region.z.begin, at.y - region.y.begin)[at.x - region.x.begin] =
        op(pixels.around(z, y, x, placement(at.x, at.y, at.z)));
  }
}

/// Throws `ShapeError` if the tile is larger than the GPU's shared memory.
template <class Op, class Work>
void tile(const GpuCall& call, const Op& op, const Work& job) {
  using Shape = StencilTile<Op>;
  const Extent<3> size = job.frame.region.extent();
  const TileGrid grid(ceil_div(size.width, Shape::width), ceil_div(size.height, Shape::height),
                      ceil_div(size.depth, Shape::depth));
  launch(call, tile_kernel<Op, Work>,
         {grid.blocks(), dim3(Shape::width, Shape::thread_rows), sizeof(typename Shape::Pixels)}, op, job, grid);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
