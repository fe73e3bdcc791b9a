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

struct Strips {
  TileGrid grid;
  int rows;
  int lead;       ///< columns by which the first strip begins early, so that stores are aligned
  Border border;  ///< of the source
  bool mends;     ///< whether any op has to mend its input's
};

/// One warp to a block, which keeps all arithmetic on rows uniform.
template <int Pixels, int Group, bool Unroll, class Ops, class Work>
__global__ void __launch_bounds__(warp_size)
    walk_kernel(const __grid_constant__ Ops ops, const __grid_constant__ Work job,
                const __grid_constant__ Strips strips) {
  constexpr int halo = round_up(reach_x<Ops>, Pixels);
  using Reader = PlanesReader<decltype(job.sources), Pixels, walk_slots(reach_y<Ops>, Group)>;
  using Writer = PlanesWriter<decltype(job.destinations), Pixels, Group>;
  using Chain = ChainWalker<Ops, Pixels, true>;
  __shared__ typename Reader::Storage sources;
  __shared__ typename Writer::Storage destinations;
  __shared__ __align__(32) unsigned char scratch[max(Chain::scratch_bytes, 1)];

  const auto& [image, region, origin] = job.frame;
  const TileGrid::Tile tile = strips.grid.tile();
  const int x = (tile.x * ((warp_size * Pixels) - (2 * halo))) - strips.lead - halo;
  const int y = tile.y * strips.rows;
  const int z = static_cast<int>(region.z.begin) + tile.z;
  const int top = static_cast<int>(region.y.begin) + y;
  const Strip strip{static_cast<int>(region.x.begin) + x,
                    static_cast<int>(image.width),
                    static_cast<int>(image.height),
                    {origin.x, origin.y, origin.z + z},
                    scratch};

  const Reader reader(sources, job.sources, image, z, strip.x, reach_x<Ops>, strips.border);
  Writer writer(destinations, job.destinations, region, tile.z, y, x, halo);
  Chain chain;
  const bool mends_columns = strips.mends && strip.crosses_a_side(warp_size * Pixels);
  await_prior_work();
  walk_rows<reach_y<Ops>, Group>(
      reader, writer, top, min(top + strips.rows, static_cast<int>(region.y.end)),
      [&](const auto& row, const WalkStep& step) { return chain.push(ops, row, strip, step); },
      [&](int first) {
        const bool mends_rows = strips.mends && (first < reach_y<Ops> || first + Group + reach_y<Ops> > strip.height);
        return Unroll && !mends_columns && !mends_rows;
      });
}

/// Enqueues a walk of one shape, with strips of `rows` rows or, for 0, as many as suit the GPU.
template <int Pixels, int Group, bool Unroll, class Ops, class Work>
void launch_walk(const GpuCall& call, Ops ops, const Work& job, int rows = 0) {
  constexpr auto kernel = walk_kernel<Pixels, Group, Unroll, Ops, Work>;
  constexpr int columns = (warp_size * Pixels) - (2 * round_up(reach_x<Ops>, Pixels));
  const Extent<3> size = job.frame.region.extent();
  const auto& first_plane = job.destinations.first;
  const int lead =
      (first_plane.row_pitch | first_plane.slice_pitch) % 32 == 0 ? pixels_past_alignment<32>(first_plane.data) : 0;
  const int useful_lead = lead < columns && size.width > columns ? lead : 0;
  const std::int64_t across = ceil_div(size.width + useful_lead, columns);
  if (rows == 0) {
    rows = piece_length({.length = size.height,
                         .columns = across * size.depth,
                         .resident = resident_blocks(call, kernel, warp_size, 0),
                         .overhead = reach_y<Ops>,
                         .shortest = Group,
                         .longest = walk_tuning.max_strip_rows});
  }
  const auto [border, mends] = plan_borders(ops);
  const Strips strips{TileGrid(across, ceil_div(size.height, rows), size.depth), rows, useful_lead, border, mends};
  launch(call, kernel, {strips.grid.blocks(), warp_size}, ops, job, strips);
}

template <class Ops, class Work>
void walk(const GpuCall& call, const Ops& ops, const Work& job) {
  constexpr WalkShape shape = walk_shape<Ops>(plane_bytes(std::type_identity<Work>{}));
  static_assert(shape.fits, "these pixels are too large to filter on the GPU: filter their channels in groups");
  launch_walk<shape.pixels, shape.group, shape.unroll>(call, ops, job);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
