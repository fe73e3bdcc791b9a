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
  static constexpr int all_rows = rows * march_tuning.row_groups;
  static constexpr int threads = columns * march_tuning.row_groups;
  static constexpr int halo = round_up(radius * channels, 4);  // keeps the tiles' stores to whole sectors
  static constexpr int width = columns - (2 * halo);
  static constexpr int height = all_rows - (2 * radius);
};

template <class Passes, class Work>
__global__ void __launch_bounds__(MarchShape<Passes>::threads)
    march_kernel(const __grid_constant__ Passes passes, const __grid_constant__ Work job, const TileGrid grid,
                 const int slices) {
  using Shape = MarchShape<Passes>;
  using T = scalar_t<typename Passes::In>;
  using Sample = real_t<T>;
  constexpr int radius = Shape::radius;
  constexpr int rows = Shape::rows;
  __shared__ Sample along_z[Shape::all_rows + (2 * radius)][Shape::columns];
  __shared__ Sample along_y[Shape::all_rows][Shape::columns];

  const auto& [image, region, origin] = job.frame;
  const Border& border = passes.border;
  const TileGrid::Tile tile = grid.tile();
  const int column = static_cast<int>(threadIdx.x);
  const int first_row = static_cast<int>(threadIdx.y) * rows;
  const std::int64_t out_sample = (std::int64_t{tile.x} * Shape::width) + column - Shape::halo;
  const int out_y = (tile.y * Shape::height) + first_row - radius;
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
  unsigned stored_rows = 0;
  const auto sources = make_run<rows>([&](int k) {
    const int y = static_cast<int>(region.y.begin) + out_y + k;
    const bool inside = Border::contains<int>(x, image.width) && Border::contains<int>(y, image.height);
    const bool stored = Border::contains(column - Shape::halo, Shape::width) &&
                        out_sample < region.x.size() * Shape::channels &&
                        Border::contains(first_row + k - radius, Shape::height) && out_y + k < region.y.size();
    constant_rows |= static_cast<unsigned>(border.is_constant() && !inside) << k;
    stored_rows |= static_cast<unsigned>(stored) << k;
    return reinterpret_cast<const T*>(source.row(0, border.index<int>(y, image.height)) +
                                      border.index<int>(x, image.width)) +
           c;
  });
  const auto load = [&](int z) {
    const std::int64_t offset = border.index<int>(min(z, back + radius - 1), image.depth) * source.slice_pitch;
    return make_run<rows>([&](int k) { return *add_bytes(sources[k], offset); });
  };

  Sample partial[rows][2 * radius]{};
  const auto push = [&](const Run<T, rows>& slice, int z) {
    const unsigned constants = border.is_constant() && !Border::contains<int>(z, image.depth) ? ~0U : constant_rows;
    const auto& taps = passes.depth.taps;
    const auto sums = make_run<rows>([&](int k) {
      const auto value = convert_scalar<Sample>((constants >> k & 1U) != 0 ? outside : slice[k]);
      const Sample sum = WeightedSum::step(partial[k][(2 * radius) - 1], taps[2 * radius], value);
      PITCHKIT_UNROLL
      for (int j = (2 * radius) - 1; j >= 0; --j) {
        partial[k][j] = WeightedSum::step(j > 0 ? partial[k][j - 1] : Sample{0}, taps[j], value);
      }
      return sum;
    });
    if (z < front + radius || z >= back + radius) return;

    static_for<rows>([&](int k) { along_z[radius + first_row + k][column] = sums[k]; });
    __syncthreads();
    const auto with_rim = make_run<rows + (2 * radius)>(
        [&](int k) { return Border::contains(k - radius, rows) ? sums[k - radius] : along_z[first_row + k][column]; });
    static_for<rows>([&](int k) {
      along_y[first_row + k][column] = passes.column([&](int dy) { return with_rim[radius + k + dy]; });
    });
    __syncthreads();
    T* out = reinterpret_cast<T*>(destination.row(z - radius - region.z.begin, out_y)) + out_sample;
    const int centre = clamp(column, Shape::halo, Shape::columns - 1 - Shape::halo);
    static_for<rows>([&](int k) {
      const Sample sum = passes.row([&](int dx) { return along_y[first_row + k][centre + (dx * Shape::channels)]; });
      if ((stored_rows >> k & 1U) != 0) *add_bytes(out, k * destination.row_pitch) = convert_scalar<T>(sum);
    });
  };

  await_prior_work();
  Run<T, rows> even = load(front - radius);
  Run<T, rows> odd = load(front - radius + 1);
#pragma unroll 1
  for (int z = front - radius; z < back + radius; z += 2) {
    const Run<T, rows> first = even;
    even = load(z + 2);
    push(first, z);
    const Run<T, rows> second = odd;
    odd = load(z + 3);
    push(second, z + 1);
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
                                   .overhead = Shape::radius,
                                   .shortest = 2 * Shape::radius,
                                   .longest = march_tuning.max_slices});
  const TileGrid grid(across, down, ceil_div(size.depth, slices));
  launch(call, kernel, {grid.blocks(), dim3(Shape::columns, Shape::threads / Shape::columns)}, passes, job, grid,
         slices);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
