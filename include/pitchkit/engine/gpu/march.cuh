// The schedule for a small separable filter of a volume. A block marches through the slices with the partial sums along
// z in registers, and makes the passes along y and x in shared memory, so the volume is read and written once.
#pragma once

#include <pitchkit/engine/gpu/grid.cuh>
#include <pitchkit/engine/strips.hpp>
#include <pitchkit/engine/tuning.hpp>
#include <pitchkit/primitives/pixel_run.cuh>
#include <pitchkit/stages/gaussian3d.hpp>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

/// A thread takes `rows` rows of one column of samples. The tile's rim is halo.
template <class Passes>
struct MarchShape {
  static constexpr int channels = channels_v<typename Passes::In>;
  static constexpr int radius = Passes::Axis::radius;
  static constexpr int columns = march_tuning.columns;
  static constexpr int rows = march_tuning.rows_per_thread;
  static constexpr int row_groups = march_tuning.row_groups;
  static constexpr int all_rows = rows * row_groups;
  static constexpr int threads = columns * row_groups;
  static constexpr int halo = round_up(radius * channels, 4);  // keeps the tiles' stores to whole sectors
  static constexpr int width = columns - (2 * halo);
  static constexpr int height = all_rows - (2 * radius);
};

template <class Passes, class Work>
__global__ void __launch_bounds__(MarchShape<Passes>::threads, sizeof(typename Passes::Sample) > 4 ? 1 : 2)
    march_kernel(const __grid_constant__ Passes passes, const __grid_constant__ Work job, const TileGrid grid,
                 const int slices) {
  using Shape = MarchShape<Passes>;
  using T = scalar_t<typename Passes::In>;
  using Fold = typename Passes::Fold;
  using Sample = typename Passes::Sample;
  constexpr int radius = Shape::radius;
  constexpr int rows = Shape::rows;
  __shared__ Sample along_z[Shape::all_rows + (2 * radius)][Shape::columns];
  __shared__ Sample along_y[Shape::all_rows][Shape::columns];

  const auto& [image, region, placement] = job.frame;
  const Border& border = passes.border;
  const TileGrid::Tile tile = grid.tile();
  const int column = static_cast<int>(threadIdx.x);
  const int first_row = static_cast<int>(threadIdx.y) * rows;
  const std::int64_t out_sample = (std::int64_t{tile.x} * Shape::width) + column - Shape::halo;
  const int out_y = tile.y * Shape::height;
  const int front = static_cast<int>(region.z.begin) + (tile.z * slices);
  const int back = min(front + slices, static_cast<int>(region.z.end));

  const std::int64_t from_far_left = out_sample + (Shape::halo * Shape::channels);
  const auto x = static_cast<int>(region.x.begin + (from_far_left / Shape::channels) - Shape::halo);
  const auto c = static_cast<int>(from_far_left % Shape::channels);
  const auto constant = border.value<Vec<T, Shape::channels>>();
  T outside = constant[0];
  static_for<Shape::channels>([&](int k) { outside = k == c ? constant[k] : outside; });

  const auto& source = job.sources.first;
  const auto& destination = job.destinations.first;
  unsigned constant_rows = 0;
  const auto sources = make_run<rows>([&](int k) {
    const int y = static_cast<int>(region.y.begin) + out_y + first_row + k - radius;
    const bool inside = Border::contains<int>(x, image.width) && Border::contains<int>(y, image.height);
    constant_rows |= static_cast<unsigned>(border.is_constant() && !inside) << k;
    const auto* row = source.row(0, border.index<int>(y, image.height));
    return samples_of(row + border.index<int>(x, image.width)) + c;
  });
  const auto load = [&](int z) {
    const std::int64_t offset = border.index<int>(z, image.depth) * source.slice_pitch;
    return make_run<rows>([&](int k) { return *add_bytes(sources[k], offset); });
  };
  const bool stores =
      Border::contains(column - Shape::halo, Shape::width) && out_sample < region.x.size() * Shape::channels;
  const int stored_rows = stores ? min(Shape::height, static_cast<int>(region.y.size()) - out_y) : 0;

  await_prior_work();
  Run<T, rows> slice = load(front - radius);
  Sample partial[rows][2 * radius]{};
#pragma unroll 1
  for (int z = front - radius; z < back + radius; ++z) {
    const unsigned constants = border.is_constant() && !Border::contains<int>(z, image.depth) ? ~0U : constant_rows;
    if (constants != 0) slice = make_run<rows>([&](int k) { return (constants >> k & 1U) != 0 ? outside : slice[k]; });
    const auto sums =
        make_run<rows>([&](int k) { return passes.depth.push(partial[k], convert_scalar<Sample>(slice[k])); });
    if (z + 1 < back + radius) slice = load(z + 1);
    if (z < front + radius) continue;

    static_for<rows>([&](int k) { along_z[radius + first_row + k][column] = sums[k]; });
    __syncthreads();
    const auto with_rim = make_run<rows + (2 * radius)>(
        [&](int k) { return Border::contains(k - radius, rows) ? sums[k - radius] : along_z[first_row + k][column]; });
    static_for<rows>([&](int k) {
      along_y[first_row + k][column] = passes.column([&](int dy) { return with_rim[radius + k + dy]; });
    });
    __syncthreads();
    T* out = samples_of(destination.row(z - radius - region.z.begin, out_y + threadIdx.y)) + out_sample;
#pragma unroll 2
    for (int y = static_cast<int>(threadIdx.y); y < stored_rows; y += Shape::row_groups) {
      *out = Fold::template finish<T>(
          passes.row([&](int dx) { return along_y[radius + y][column + (dx * Shape::channels)]; }));
      out = add_bytes(out, Shape::row_groups * destination.row_pitch);
    }
  }
}

template <class Passes, class Work>
void march(const GpuCall& call, const Passes& passes, const Work& job) {
  using Shape = MarchShape<Passes>;
  constexpr auto kernel = march_kernel<Passes, Work>;
  const Extent<3> size = job.frame.region.extent();
  const std::int64_t across = ceil_div(size.width * Shape::channels, Shape::width);
  const std::int64_t down = ceil_div(size.height, Shape::height);
  const int slices = piece_length({.length = size.depth,
                                   .columns = across * down,
                                   .resident = resident_blocks(call, kernel, Shape::threads, 0),
                                   .unit = 2 * Shape::radius,
                                   .longest = march_tuning.max_slices});
  const TileGrid grid(across, down, ceil_div(size.depth, slices));
  launch(call, kernel, {grid.blocks(), dim3(Shape::columns, Shape::row_groups)}, passes, job, grid, slices);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
