// A filter whose taps are counted at run time, on a small image: a thread for each sample, over a tile in shared
// memory. It folds in `wide_kernel`'s order, and so gives the same bits.
#pragma once

#include <pitchkit/engine/direct_frame.hpp>
#include <pitchkit/engine/gpu/wide.cuh>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

static_assert(direct_tuning.most_separable_taps <= 48,
              "an 8-bit mean is summed in floats here, and must round as `band`'s exact sum does");

template <class Op>
struct DirectFilter {
  using In = typename Op::In;
  using Fold = typename Op::Fold;
  using Sample = typename Op::Sample;
  static constexpr int channels = channels_v<In>;
  static constexpr bool is_separable = Op::kind == Kind::wide_separable;
  using Tile = DirectTile<is_separable, channels>;
  static constexpr int threads = Tile::columns * Tile::rows;
  static constexpr int most_taps = is_separable ? direct_tuning.most_separable_taps : threads;

  DirectFrame frame;
  Stack<const In> source;
  Stack<typename Op::Out> destination;
  Vec<scalar_t<In>, channels> outside;  ///< what a constant border gives
  Tile tile;
  Divisor line;              ///< the tile's
  int dropped_bits = 0;      ///< for `between_passes`
  Sample taps[most_taps]{};  ///< in the tile's order

  /// Sample `i` of this block's tile. Those that no result weighs repeat others.
  [[nodiscard]] PITCHKIT_DEVICE scalar_t<In> load(int i) const {
    const auto [down, across] = line.divide(i);
    const auto sample = static_cast<int>((blockIdx.x * Tile::columns) + across);
    const int x = frame.left + min(sample / channels, frame.width + tile.width - 2);
    const int y = frame.top + min(static_cast<int>((blockIdx.y * Tile::rows) + down), frame.height + tile.height - 2);
    const int column = frame.columns.index(x);
    const int row = frame.rows.index(y);
    if (frame.is_constant && (column != x || row != y)) return outside[sample % channels];
    return samples_of(source.row(frame.front + blockIdx.z, row) + column)[sample % channels];
  }
};

/// A tap, and how many bytes after a window's first sample the one that it weighs lies.
template <class Sample>
struct alignas(2 * max(sizeof(Sample), sizeof(int))) PlacedTap {
  Sample weight;
  int offset;
};

template <class Fold, class Sample>
PITCHKIT_DEVICE Sample fold_taps(const PlacedTap<Sample>* taps, int count, const Sample* window) {
  Sample sum = Fold::template start<Sample>();
#pragma unroll 8
  for (int k = 0; k < count; ++k) {
    const PlacedTap<Sample> tap = taps[k];
    sum = Fold::step(sum, tap.weight, *add_bytes(window, tap.offset));
  }
  return sum;
}

template <class Op, class Filter = DirectFilter<Op>>
__global__ void __launch_bounds__(Filter::threads) direct_filter_kernel(const __grid_constant__ Filter filter) {
  using Fold = typename Op::Fold;
  using Sample = typename Op::Sample;
  using Tile = typename Filter::Tile;
  const Tile& tile = filter.tile;
  const auto thread = static_cast<int>((threadIdx.y * Tile::columns) + threadIdx.x);
  const int count = tile.samples();
  __shared__ PlacedTap<Sample> taps[Filter::most_taps];
  Sample* const samples = dynamic_shared<Sample>();
  if (thread < tile.taps()) taps[thread] = {filter.taps[thread], tile.offset_of(thread) * int{sizeof(Sample)}};

  constexpr int batch = 3;  // loads in flight
  await_prior_work(false);
#pragma unroll 1
  for (int i = thread; i < count; i += batch * Filter::threads) {
    const auto place = [&](int k) { return i + (k * Filter::threads); };
    const auto values =
        make_run<batch>([&](int k) { return place(k) < count ? filter.load(place(k)) : scalar_t<typename Op::In>{}; });
    static_for<batch>([&](int k) {
      if (place(k) < count) samples[place(k)] = convert_scalar<Sample>(values[k]);
    });
  }
  __syncthreads();

  const auto own = static_cast<int>((threadIdx.y * tile.line()) + threadIdx.x);
  Sample sum;
  if constexpr (Filter::is_separable) {
    Sample* const columns = samples + count;
#pragma unroll 1
    for (int i = thread; i < tile.column_sums(); i += Filter::threads) {
      columns[i] = between_passes<Fold>(fold_taps<Fold>(taps, tile.height, samples + i), filter.dropped_bits);
    }
    __syncthreads();
    sum = fold_taps<Fold>(taps + tile.height, tile.width, columns + own);
  } else {
    sum = fold_taps<Fold>(taps, tile.taps(), samples + own);
    sum = Fold::step(Sample{0}, Sample{1}, sum);  // as the row of one tap in `wide_kernel`, which makes -0 into 0
  }
  const auto sample = static_cast<int>((blockIdx.x * Tile::columns) + threadIdx.x);
  const auto y = static_cast<int>((blockIdx.y * Tile::rows) + threadIdx.y);
  if (sample < filter.frame.width * Filter::channels && y < filter.frame.height) {
    samples_of(filter.destination.row(blockIdx.z, y))[sample] = Fold::template finish<scalar_t<typename Op::Out>>(sum);
  }
}

template <class Op>
void copy_taps(const Op& op, DirectFilter<Op>& filter) {
  using Sample = typename Op::Sample;
  if constexpr (DirectFilter<Op>::is_separable) {
    Sample* next = filter.taps;
    for (const Taps* axis : {&op.taps.y, &op.taps.x}) {
      for (const double weight : axis->weights()) *next++ = static_cast<Sample>(weight);
    }
    filter.dropped_bits = op.taps.dropped_bits;
  } else {
    const double* weight = op.kernel.taps.weights().data();
    const auto [width, height] = filter.tile;
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) filter.taps[(x * height) + y] = static_cast<Sample>(*weight++);
    }
  }
}

/// Runs a wide op on images, or returns false if that would take longer than `most_loads` do.
template <class Op, class Work>
bool filter_directly(const GpuCall& call, const Op& op, const Work& job, std::int64_t most_loads) {
  if constexpr (!Op::volumetric) {
    using Filter = DirectFilter<Op>;
    using Tile = typename Filter::Tile;
    if (!Wide<Op>::takes_one_launch(op)) return false;  // it would add up pieces, in another order
    const Tile tile{(2 * op.reach().x) + 1, (2 * op.reach().y) + 1};
    const std::size_t bytes = (tile.samples() + tile.column_sums()) * sizeof(typename Op::Sample);
    if (tile.taps() > Filter::most_taps || bytes > direct_tuning.most_shared_bytes) return false;

    const Extent<3> size = job.frame.region.extent();
    const auto blocks =
        shape(size.depth, ceil_div(size.height, Tile::rows), ceil_div(size.width * Filter::channels, Tile::columns));
    if (!Filter::is_separable) most_loads *= direct_tuning.general_allowance;
    if (element_count(blocks) > most_loads / tile.loads()) return false;
    const auto frame = direct_frame(job.frame, op.border, op.reach());
    if (!frame) return false;

    Filter filter{
        *frame, job.sources.first,   job.destinations.first, op.border.template value<decltype(filter.outside)>(),
        tile,   Divisor(tile.line())};
    copy_taps(op, filter);
    launch(call, direct_filter_kernel<Op>,
           {dim3(blocks.width, blocks.height, blocks.depth), dim3(Tile::columns, Tile::rows), bytes}, filter);
  }
  return !Op::volumetric;
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
