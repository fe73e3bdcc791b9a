// The fused schedule for 3-D stencils. A block marches through the slices of a tile with every stencil's latest
// slices in its registers, so any number of time steps read and write the volume once. The tile's rim is halo.
#pragma once

#include <pitchkit/engine/gpu/cascade_steps.cuh>
#include <pitchkit/engine/gpu/grid.cuh>
#include <pitchkit/engine/strips.hpp>
#include <pitchkit/engine/walk_borders.hpp>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

/// The `CascadeShape` of a chain, as the scalars that a kernel may read.
template <class Ops>
struct CascadeOf {
  static constexpr CascadeShape shape = cascade_shape(std::type_identity<Ops>{});
  static constexpr int pixels = shape.pixels;
  static constexpr int rows = shape.rows;
  static constexpr int threads = warp_size * cascade_tuning.warps;
  static constexpr int blocks = shape.blocks;
  static constexpr bool unroll = summary<Ops>.stencil_radius == 1 && summary<Ops>.spatial > 1;
  static constexpr int halo = shape.halo;
  static constexpr int columns = (warp_size * pixels) - (2 * halo);
  static constexpr int warp_bytes = shape.warp_bytes;
};

struct CascadePlan {
  TileGrid grid;
  int slices;
  Border border;  ///< of the source
};

template <bool Mends, class Ops, class Work>
__global__ void __launch_bounds__(CascadeOf<Ops>::threads, CascadeOf<Ops>::blocks)
    cascade_kernel(const __grid_constant__ Ops ops, const __grid_constant__ Work job,
                   const __grid_constant__ CascadePlan plan) {
  using Shape = CascadeOf<Ops>;
  using In = typename Work::In;
  constexpr int pixels = Shape::pixels;
  constexpr int rows = Shape::rows;
  const auto& [image, region, placement] = job.frame;
  const auto& source = job.sources.first;
  const auto& destination = job.destinations.first;
  const int width = static_cast<int>(image.width);
  const int height = static_cast<int>(image.height);
  const int block_rows = static_cast<int>(blockDim.y) * rows;
  const int own_rows = block_rows - (2 * reach_y<Ops>);

  const TileGrid::Tile tile = plan.grid.tile();
  const int left = static_cast<int>(region.x.begin) + (tile.x * Shape::columns) - Shape::halo;
  const int top = static_cast<int>(region.y.begin) + (tile.y * own_rows) - reach_y<Ops>;
  const int front = static_cast<int>(region.z.begin) + (tile.z * plan.slices);
  const int back = min(front + plan.slices, static_cast<int>(region.z.end));
  CellPlace place{left + (lane_index() * pixels),
                  top + (static_cast<int>(threadIdx.y) * rows),
                  job.frame,
                  0,
                  left < 0 || top < 0 || left + (warp_size * pixels) > width || top + block_rows > height,
                  0};
  unsigned stored_rows = 0;
  static_for<rows * pixels>([&](int k) {
    const int y = place.y + (k / pixels);
    const bool inside = Border::contains(place.x + (k % pixels), width) && Border::contains(y, height);
    const bool stored = Border::contains(place.x - left - Shape::halo, Shape::columns) &&
                        Border::contains(y - top - reach_y<Ops>, own_rows) && y < region.y.end &&
                        place.x < region.x.end;
    place.outside |= static_cast<unsigned>(!inside) << k;
    stored_rows |= static_cast<unsigned>(stored) << (k / pixels);
  });

  // Few threads need these, so they are kept out of the registers.
  __shared__ int source_rows[Shape::threads / warp_size * rows];
  __shared__ int source_columns[warp_size * pixels];
  const int thread = static_cast<int>((threadIdx.y * warp_size) + threadIdx.x);
  const int threads = static_cast<int>(blockDim.y) * warp_size;
  for (int i = thread; i < block_rows; i += threads) source_rows[i] = plan.border.index(top + i, height);
  for (int i = thread; i < warp_size * pixels; i += threads) source_columns[i] = plan.border.index(left + i, width);
  const bool loads_wide = is_whole_and_aligned<pixels>(source.data, place.x, width) && place.y >= 0 &&
                          place.y + rows <= height &&
                          (source.row_pitch | source.slice_pitch) % PackedRun<In, pixels>::alignment == 0;

  const auto load = [&](int z) {
    const In* slice = source.row(plan.border.index<int>(z, image.depth), 0);
    if (loads_wide) {
      const In* row = add_bytes(slice, place.y * source.row_pitch) + place.x;
      return make_run<rows>([&](int k) { return PackedRun<In, pixels>::load(add_bytes(row, k * source.row_pitch)); });
    }
    return make_run<rows>([&](int k) {
      const In* row = add_bytes(slice, source_rows[(threadIdx.y * rows) + k] * source.row_pitch);
      return pack(make_run<pixels>([&](int i) { return row[source_columns[(lane_index() * pixels) + i]]; }));
    });
  };

  const auto out_x = static_cast<int>(place.x - region.x.begin);
  const auto out_count = static_cast<int>(region.x.end - place.x);
  const bool stores_wide =
      is_whole_and_aligned<pixels>(destination.data, out_x, region.x.size()) &&
      (destination.row_pitch | destination.slice_pitch) % PackedRun<output_t<In, Ops>, pixels>::alignment == 0;

  auto* const shared = dynamic_shared<uint4>();
  const int chunks = Shape::warp_bytes / int{sizeof(uint4)} * static_cast<int>(blockDim.y);
  for (int i = thread; i < chunks; i += threads) shared[i] = uint4{};
  __syncthreads();

  CascadeSteps<Ops, pixels, rows, Mends> steps;
  await_prior_work(false);
  auto slice = load(front - reach_z<Ops>);
  const auto advance = [&](int z) {
    const auto cells = make_run<rows>([&](int k) { return make_run<pixels>([&](int i) { return slice[k][i]; }); });
    if (z + 1 < back + reach_z<Ops>) slice = load(z + 1);
    const auto result = steps.push(ops, cells, place, z, reinterpret_cast<unsigned char*>(shared));
    if (z - reach_z<Ops> < front || z - reach_z<Ops> >= back) return;
    auto* const first = destination.row(z - reach_z<Ops> - region.z.begin, place.y - region.y.begin) + out_x;
    const auto store_rows = [&](auto store) {
      auto* row = first;
      static_for<rows>([&](int k) {
        if ((stored_rows >> k & 1U) != 0) store(result[k], row);
        row = add_bytes(row, destination.row_pitch);
      });
    };
    if (stores_wide) {
      store_rows([](const auto& run, auto* row) { pack(run).store(row); });
    } else {
      store_rows([&](const auto& run, auto* row) {
        static_for<pixels>([&](int i) {
          if (i < out_count) row[i] = run[i];
        });
      });
    }
  };

  // Unrolled three times, windows of three slices turn without moving a register.
  constexpr int unroll = Shape::unroll && !Mends ? 3 : 1;
#pragma unroll 1
  for (int z = front - reach_z<Ops>; z < back + reach_z<Ops>; z += unroll) {
    PITCHKIT_UNROLL
    for (int k = 0; k < unroll; ++k) {
      place.turn = unroll == 3 ? k : z - front + reach_z<Ops>;
      advance(z + k);
    }
  }
}

template <class Ops, class Work>
void cascade(const GpuCall& call, Ops ops, const Work& job) {
  using Shape = CascadeOf<Ops>;
  const Border border = plan_borders(ops).source;
  bool mends = false;
  for_each_leaf(ops, [&](const auto& op) { mends = mends || (op.mends && !op.border.is_constant()); });
  const auto kernel = mends ? cascade_kernel<(summary<Ops>.spatial > 1), Ops, Work> : cascade_kernel<false, Ops, Work>;
  const int warps = cascade_warps(Shape::shape, static_cast<std::int64_t>(call.limits().max_shared_bytes));
  const std::size_t shared_bytes = std::size_t{Shape::warp_bytes} * warps;
  const Extent<3> size = job.frame.region.extent();
  const std::int64_t across = ceil_div(size.width, Shape::columns);
  const std::int64_t down = ceil_div(size.height, (warps * Shape::rows) - (2 * reach_y<Ops>));
  const int slices = piece_length({.length = size.depth,
                                   .columns = across * down,
                                   .resident = resident_blocks(call, kernel, warp_size * warps, shared_bytes),
                                   .unit = 1,
                                   .longest = Shape::shape.slices});
  const CascadePlan plan{TileGrid(across, down, ceil_div(size.depth, slices)), slices, border};
  launch(call, kernel, {plan.grid.blocks(), dim3(warp_size, warps), shared_bytes}, ops, job, plan);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
