// The fused schedule. A warp walks down a strip with every op's latest rows in its registers, and takes neighbouring
// columns from neighbouring lanes. Its outermost lanes only serve the others.
#pragma once

#include <pitchkit/engine/gpu/plane_rows.cuh>
#include <pitchkit/engine/gpu/walkers.cuh>
#include <pitchkit/engine/strips.hpp>
#include <pitchkit/engine/walk_borders.hpp>
#include <pitchkit/primitives/row_walk.cuh>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

/// The `WalkShape` of a chain, as the scalars that a kernel may read.
template <class Ops, class Work>
struct WalkOf {
  static constexpr WalkShape shape = walk_shape<Ops>(plane_bytes(std::type_identity<Work>{}));
  static_assert(shape.fits, "these pixels are too large to filter on the GPU: filter their channels in groups");
  static constexpr int pixels = shape.pixels;
  static constexpr int halo = shape.halo_lanes * pixels;
  static constexpr int columns = (warp_size * pixels) - (2 * halo);
  static constexpr int group = shape.group;
  static constexpr bool unroll = shape.unroll;
  static constexpr int warps = shape.warps;
};

struct WalkPlan {
  TileGrid grid;
  Strips strips;
  BorderPlan borders;
  unsigned first_wave;  ///< the blocks that start at once
  bool leaves_room;     ///< for all the blocks of a next kernel like it
};

/// One warp to a block, which keeps all arithmetic on rows uniform.
template <class Ops, class Work>
__global__ void __launch_bounds__(warp_size, WalkOf<Ops, Work>::warps)
    walk_kernel(const __grid_constant__ Ops ops, const __grid_constant__ Work job,
                const __grid_constant__ WalkPlan plan) {
  using Walk = WalkOf<Ops, Work>;
  using Reader = PlanesReader<decltype(job.sources), Walk::pixels, walk_slots(reach_y<Ops>, Walk::group)>;
  using Writer = PlanesWriter<decltype(job.destinations), Walk::pixels, Walk::group>;
  using Walkers = ChainWalker<Ops, Walk::pixels, true>;
  __shared__ typename Reader::Storage sources;
  __shared__ typename Writer::Storage destinations;
  __shared__ __align__(32) unsigned char scratch[max(Walkers::scratch_bytes, 1)];

  const auto& [image, region, placement] = job.frame;
  const TileGrid::Tile tile = plan.grid.tile();
  const Strips::Piece piece = plan.strips.piece(tile.x, tile.y);
  const int x = piece.x - Walk::halo;
  const int z = static_cast<int>(region.z.begin) + tile.z;
  const int top = static_cast<int>(region.y.begin) + piece.y;
  const Strip strip{static_cast<int>(region.x.begin) + x,
                    static_cast<int>(image.width),
                    static_cast<int>(image.height),
                    z,
                    placement,
                    scratch};

  const Reader reader(sources, job.sources, image, z, strip.x, reach_x<Ops>, plan.borders.source);
  Writer writer(destinations, job.destinations, region, tile.z, piece.y, x, Walk::halo);
  Walkers walkers;
  const auto is_plain = [&](int y) {
    if (y + (2 * Walk::group) > top + piece.rows) admit_next_work();  // before the last whole group
    const bool near_an_edge = strip.crosses_a_side(warp_size * Walk::pixels) || y < reach_y<Ops> ||
                              y + Walk::group + reach_y<Ops> > strip.height;
    return Walk::unroll && !(plan.borders.mends && near_an_edge);
  };
  if (blockIdx.x < plan.first_wave) reader.prefetch(top - reach_y<Ops>);
  await_prior_work(plan.leaves_room);
  walk_rows<reach_y<Ops>, Walk::group>(
      reader, writer, top, top + piece.rows,
      [&](const auto& row, const WalkStep& step) { return walkers.push(ops, row, strip, step); }, is_plain);
}

template <class Ops, class Work>
void walk(const GpuCall& call, Ops ops, const Work& job) {
  using Walk = WalkOf<Ops, Work>;
  constexpr auto kernel = walk_kernel<Ops, Work>;
  const BorderPlan borders = plan_borders(ops);
  const Extent<3> size = job.frame.region.extent();
  const int resident = resident_blocks(call, kernel, warp_size, 0);
  const auto& plane = job.destinations.first;
  const Strips strips(
      size, {.columns = Walk::columns,
             .lead = (plane.row_pitch | plane.slice_pitch) % 32 == 0 ? pixels_past_alignment<32>(plane.data) : 0,
             .group = Walk::group,
             .most_rows = Walk::shape.rows,
             .resident = resident,
             .slow_sides = borders.mends});
  const TileGrid grid(strips.across(), strips.down(), size.depth);
  const WalkPlan plan{grid, strips, borders, static_cast<unsigned>(resident), grid.leaves_room(resident)};
  launch(call, kernel, {grid.blocks(), warp_size}, ops, job, plan);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
