// The kernels that transpose a batch of matrices, and the choice between them.
#pragma once

#include <pitchkit/memory/interleave_strip.cuh>
#include <pitchkit/memory/permute_plan.hpp>
#include <pitchkit/runtime/launch.cuh>

namespace pitchkit::detail {

struct TileTuning {
  int width;
  int height;
  int threads;
};

/// Tuned on an H100. A 32-byte sector that two blocks each write a part of is slow, so where the destination's rows
/// start inside sectors, tall tiles keep such seams rare.
constexpr TileTuning tile_tuning(int element_size, bool splits_sectors) {
  switch (element_size) {
    case 1:
      return splits_sectors ? TileTuning{64, 512, 512} : TileTuning{128, 128, 512};
    case 2:
      return splits_sectors ? TileTuning{64, 256, 512} : TileTuning{64, 128, 256};
    case 3:
      return {64, 128, 512};
    case 4:
      return splits_sectors ? TileTuning{64, 128, 512} : TileTuning{64, 64, 512};
    case 6:
    case 8:
      return {32, 64, 256};
    case 12:
      return {32, 32, 256};
    default:
      return element_size % 4 == 0 ? TileTuning{16, 32, 256} : TileTuning{32, 64, 128};
  }
}

inline namespace PITCHKIT_KERNEL_ABI {

/// Blocks run down the source before they run across, so that neighbours in time write neighbours in memory.
template <class T, int Width, int Height, int Threads>
__global__ void __launch_bounds__(Threads) transpose_tiles(const __grid_constant__ Matrices matrices, Index first) {
  __shared__ TransposingTile<T, Width, Height, Threads> tile;
  const RowGrid::Position at = matrices.batch.position(first.z + blockIdx.z);
  const auto source = matrices.source<T>(at);
  const auto destination = matrices.destination<T>(at);
  const Index corner{.x = (first.y + blockIdx.y) * Width, .y = (first.x + blockIdx.x) * Height};
  await_prior_work();
  tile.load(source, corner);
  __syncthreads();
  tile.store(destination, corner);
}

inline constexpr int most_small_elements = 1 << 18;
inline constexpr int small_tile_side = 32;
inline constexpr int small_tile_rows = 8;

/// Moves one small matrix element by element. Its few instructions arrive sooner than those of `transpose_tiles`.
template <class T>
__global__ void __launch_bounds__(small_tile_side* small_tile_rows)
    transpose_small(const DeviceView<const T, 2> source, const DeviceView<T, 2> destination) {
  __shared__ T tile[small_tile_side][small_tile_side + 1];
  const int left = static_cast<int>(blockIdx.x * small_tile_side);
  const int top = static_cast<int>(blockIdx.y * small_tile_side);
  const int lane = static_cast<int>(threadIdx.x);
  const auto last_x = static_cast<int>(source.extent().width) - 1;
  const auto last_y = static_cast<int>(source.extent().height) - 1;
  const auto for_own_lines = [](auto visit) {
    static_for<small_tile_side / small_tile_rows>(
        [&](int k) { visit(static_cast<int>(threadIdx.y) + (k * small_tile_rows)); });
  };
  await_prior_work();
  for_own_lines([&](int y) { tile[y][lane] = source(min(top + y, last_y), min(left + lane, last_x)); });
  __syncthreads();
  for_own_lines([&](int x) {
    if (left + x <= last_x && top + lane <= last_y) destination(left + x, top + lane) = tile[lane][x];
  });
}

inline constexpr int interleave_warps = 8;

template <class T, class Kind>
__global__ void __launch_bounds__(32 * interleave_warps)
    interleave_strips(const __grid_constant__ Matrices matrices, Index first) {
  using Strip = InterleaveStrip<T, Kind::channels, Kind::to_planes>;
  __shared__ Strip strips[interleave_warps];
  const unsigned warp = threadIdx.x / 32;
  const std::int64_t strip = ((first.x + blockIdx.x) * interleave_warps) + warp;
  const std::int64_t pixels = Kind::pixels(matrices);
  const std::int64_t strips_a_matrix = ceil_div(pixels, Strip::pixels);
  const std::int64_t matrix = strip / strips_a_matrix;
  const RowGrid::Position at = matrices.batch.position(matrix);
  await_prior_work();
  if (matrix >= matrices.count) return;
  strips[warp].move(reinterpret_cast<const T*>(matrices.batch.src_row(at)),
                    reinterpret_cast<T*>(matrices.batch.dst_row(at)), Kind::plane_pitch(matrices),
                    (strip - (matrix * strips_a_matrix)) * Strip::pixels, pixels);
}

/// Launches `blocks` in as many grids as CUDA's limits ask for. The kernel is told the first block of its grid.
inline void launch_blocks(const GpuCall& call, void (*kernel)(Matrices, Index), Index blocks, unsigned threads,
                          const Matrices& matrices) {
  constexpr Index most{.x = 0x7fffffff, .y = 0xffff, .z = 0xffff};
  for (Index first; first.z < blocks.z; first.z += most.z) {
    for (first.y = 0; first.y < blocks.y; first.y += most.y) {
      for (first.x = 0; first.x < blocks.x; first.x += most.x) {
        const dim3 grid(min(blocks.x - first.x, most.x), min(blocks.y - first.y, most.y),
                        min(blocks.z - first.z, most.z));
        launch(call, kernel, {grid, threads}, matrices, first);
      }
    }
  }
}

template <class T, bool SplitsSectors>
void launch_tiles(const GpuCall& call, const Matrices& matrices) {
  constexpr TileTuning tile = tile_tuning(sizeof(T), SplitsSectors);
  const Index blocks{ceil_div(matrices.down.size, tile.height), ceil_div(matrices.across.size, tile.width),
                     matrices.count};
  launch_blocks(call, transpose_tiles<T, tile.width, tile.height, tile.threads>, blocks, tile.threads, matrices);
}

template <class T>
void transpose_on_gpu(const GpuCall& call, const Matrices& matrices) {
  const bool was_interleaving = visit_interleaving<sizeof(T)>(matrices, [&]<class Kind>(Kind) {
    constexpr int strip_pixels = InterleaveStrip<T, Kind::channels, Kind::to_planes>::pixels;
    const std::int64_t strips = ceil_div(Kind::pixels(matrices), strip_pixels) * matrices.count;
    launch_blocks(call, interleave_strips<T, Kind>, {ceil_div(strips, interleave_warps), 1, 1}, 32 * interleave_warps,
                  matrices);
  });
  if (was_interleaving) return;
  if constexpr (sizeof(T) == alignof(T) && sizeof(T) <= 4) {
    if (matrices.count == 1 && matrices.down.size * matrices.across.size <= most_small_elements) {
      const dim3 blocks(ceil_div(matrices.across.size, small_tile_side), ceil_div(matrices.down.size, small_tile_side));
      return launch(call, transpose_small<T>, {blocks, dim3(small_tile_side, small_tile_rows)}, matrices.source<T>({}),
                    matrices.destination<T>({}));
    }
  }
  const bool splits_sectors =
      (reinterpret_cast<std::intptr_t>(matrices.batch.dst) | matrices.across.dst_stride) % 32 != 0;
  if (splits_sectors && matrices.down.size >= tile_tuning(sizeof(T), true).height) {
    launch_tiles<T, true>(call, matrices);
  } else {
    launch_tiles<T, false>(call, matrices);
  }
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail
