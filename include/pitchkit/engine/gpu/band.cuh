// The schedule for a wide separable filter of 8-bit pixels. A block walks down a strip, 32 rows at a time, with the
// rows that the filter reaches in shared memory.
#pragma once

#include <pitchkit/engine/gpu/band_extremes.cuh>
#include <pitchkit/engine/gpu/band_sums.cuh>
#include <pitchkit/engine/gpu/grid.cuh>
#include <pitchkit/engine/gpu/tile_rows.cuh>
#include <pitchkit/engine/strips.hpp>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

template <class P>
struct BandJob {
  Stack<const P> source;
  Stack<P> destination;
  Frame frame;
  Border border;
  Reach reach;
  BandShape shape;
  int rows = 0;              ///< that a block takes
  bool leaves_room = false;  ///< on the GPU, for all the blocks of a next launch like it
};

template <class Passes, class P, int Line>
__global__ void __launch_bounds__(Line, 65536 / Line / Passes::registers)
    band_kernel(const __grid_constant__ BandJob<P> job, const __grid_constant__ typename Passes::Parameters parameters,
                const TileGrid grid) {
  constexpr int channels = channels_v<P>;
  __shared__ typename Passes::Storage storage;
  const auto& [image, region, placement] = job.frame;
  const BandShape& shape = job.shape;
  const TileGrid::Tile tile = grid.lasting_tile();
  const std::int64_t x = std::int64_t{tile.x} * shape.width;
  const auto samples = static_cast<int>(min<std::int64_t>(shape.width, (region.x.size() * channels) - x));
  const int top = tile.y * job.rows;
  const int rows = min(job.rows, static_cast<int>(region.y.size()) - top);

  const TileLoader<P, Line> loader(slice_of(job.source, region.z.begin + tile.z, image.width, image.height), job.border,
                                   (region.x.begin * channels) + x - shape.left,
                                   shape.left + samples + (job.reach.x * channels));
  BandRing<Line> ring{shape, dynamic_shared<unsigned char>()};
  const Passes passes(parameters, shape, storage);
  // Loads `bands` into the ring from `slot` on, of which the first begins `y` rows into what the block reads.
  const auto load = [&](int slot, int y, int bands) {
    loader.load(ring.band(slot), ring.pitch, static_cast<int>(region.y.begin) + top - job.reach.y + y,
                min(bands * band_rows, rows + (2 * job.reach.y) - y));
    __pipeline_commit();
  };

  await_prior_work(job.leaves_room);
  load(0, 0, shape.y_steps);
#pragma unroll 1
  for (int y = 0; y < rows; y += band_rows, ring.advance()) {
    __pipeline_wait_prior(0);
    __syncthreads();
    load(shape.y_steps, y + (shape.y_steps * band_rows), 1);
    passes.down(ring);
    __syncthreads();
    passes.along(ring);
    __syncthreads();
    store_tile<Line>(ring.band(0), ring.pitch, samples, min(band_rows, rows - y),
                     reinterpret_cast<unsigned char*>(job.destination.row(tile.z, top + y)) + x,
                     job.destination.row_pitch);
  }
}

template <class Passes, class P>
void launch_band(const GpuCall& call, BandJob<P> job, const typename Passes::Parameters& parameters) {
  const auto kernel = job.shape.line == band_tuning.short_line ? band_kernel<Passes, P, band_tuning.short_line>
                                                               : band_kernel<Passes, P, band_tuning.long_line>;
  const Extent<3> size = job.frame.region.extent();
  const int threads = job.shape.line;
  const auto shared_bytes = static_cast<std::size_t>(job.shape.shared_bytes());
  const std::int64_t across = ceil_div(size.width * channels_v<P>, job.shape.width);
  const int resident = resident_blocks(call, kernel, threads, shared_bytes);
  job.rows = band_rows * piece_length({.length = ceil_div(size.height, band_rows),
                                       .columns = across * size.depth,
                                       .resident = resident,
                                       .unit = 1,
                                       .longest = band_tuning.bands_a_step * job.shape.y_steps});
  const TileGrid grid(across, ceil_div(size.height, job.rows), size.depth);
  job.leaves_room = grid.leaves_room(resident);
  launch(call, kernel, {grid.blocks(), static_cast<unsigned>(threads), shared_bytes}, job, parameters, grid);
}

/// Runs a wide op, or returns false if it is not one for bands.
template <class Op, class Work>
bool band(const GpuCall& call, const Op& op, const Work& whole) {
  using In = typename Op::In;
  using Fold = typename Op::Fold;
  constexpr int channels = channels_v<In>;
  if constexpr (Op::kind == Kind::wide_separable && std::same_as<scalar_t<In>, std::uint8_t> && channels <= 4 &&
                !std::same_as<Fold, WeightedSum>) {
    constexpr int tables = sizeof(BandSums<BandTaps::most_planes>::Storage);
    const auto shape = band_shape(op.reach(), channels, whole.frame.region.x.size() * channels,
                                  static_cast<int>(call.limits().max_shared_bytes) - tables);
    if (!shape) return false;
    const BandJob<In> job{whole.sources.first, whole.destinations.first, whole.frame, op.border, op.reach(), *shape};
    if constexpr (ByteSum<Op>) {
      const std::optional<BandTaps> taps = band_taps(op, *shape);
      if (!taps) return false;
      constexpr int most_planes = std::same_as<Fold, FixedPointSum> ? 2 : 1;
      (taps->planes == 1 ? launch_band<BandSums<1>, In> : launch_band<BandSums<most_planes>, In>)(call, job, *taps);
    } else {
      launch_band<BandExtremes<std::same_as<Fold, Extreme<true>>, channels>>(call, job, job.reach);
    }
    return true;
  } else {
    return false;
  }
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
