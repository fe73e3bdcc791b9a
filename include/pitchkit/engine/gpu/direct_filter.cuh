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
  static constexpr int rows = 8;  ///< of a block, which is a warp wide
  static constexpr int threads = warp_size * rows;
  static constexpr int most_taps = is_separable ? direct_tuning.most_separable_taps : threads;

  DirectFrame frame;
  Stack<const In> source;
  Stack<typename Op::Out> destination;
  Vec<scalar_t<In>, channels> outside;  ///< what a constant border gives
  int width;                            ///< of the filter
  int height;
  Divisor line;          ///< the samples across a tile
  int dropped_bits = 0;  ///< for `between_passes`
  /// A general kernel's, column by column; or else those along y and then those along x.
  Sample taps[most_taps]{};

  [[nodiscard]] PITCHKIT_HOST_DEVICE int tile_samples() const {
    return static_cast<int>(line.value()) * (rows + height - 1);
  }

  [[nodiscard]] PITCHKIT_DEVICE int tap_count() const { return is_separable ? width + height : width * height; }

  /// In a tile, from a window's first sample to the one that tap `k` weighs.
  [[nodiscard]] PITCHKIT_DEVICE int offset_of(int k) const {
    const auto down = static_cast<int>(line.value());
    if (is_separable) return k < height ? k * down : (k - height) * channels;
    return (k % height * down) + (k / height * channels);
  }

  /// Sample `i` of this block's tile. Those that no result weighs repeat others.
  [[nodiscard]] PITCHKIT_DEVICE scalar_t<In> load(int i) const {
    const auto [down, across] = line.divide(i);
    const auto sample = static_cast<int>((blockIdx.x * warp_size) + across);
    const int x = frame.left + min(sample / channels, frame.width + width - 2);
    const int y = frame.top + min(static_cast<int>((blockIdx.y * rows) + down), frame.height + height - 2);
    const int column = frame.columns.index(x);
    const int row = frame.rows.index(y);
    const auto value = samples_of(source.row(frame.front + blockIdx.z, row) + column)[sample % channels];
    return frame.is_constant && (column != x || row != y) ? outside[sample % channels] : value;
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
  const auto thread = static_cast<int>((threadIdx.y * warp_size) + threadIdx.x);
  const auto line = static_cast<int>(filter.line.value());
  const int count = filter.tile_samples();
  __shared__ PlacedTap<Sample> taps[Filter::most_taps];
  Sample* const tile = dynamic_shared<Sample>();
  if (thread < filter.tap_count()) taps[thread] = {filter.taps[thread], filter.offset_of(thread) * int{sizeof(Sample)}};

  constexpr int batch = 3;  // loads in flight
  await_prior_work(false);
#pragma unroll 1
  for (int i = thread; i < count; i += batch * Filter::threads) {
    const auto place = [&](int k) { return i + (k * Filter::threads); };
    const auto values = make_run<batch>([&](int k) { return filter.load(min(place(k), count - 1)); });
    static_for<batch>([&](int k) {
      if (place(k) < count) tile[place(k)] = convert_scalar<Sample>(values[k]);
    });
  }
  __syncthreads();

  const auto own = static_cast<int>((threadIdx.y * line) + threadIdx.x);
  Sample sum;
  if constexpr (Filter::is_separable) {
    Sample* const columns = tile + count;
#pragma unroll 1
    for (int i = thread; i < Filter::rows * line; i += Filter::threads) {
      columns[i] = between_passes<Fold>(fold_taps<Fold>(taps, filter.height, tile + i), filter.dropped_bits);
    }
    __syncthreads();
    sum = fold_taps<Fold>(taps + filter.height, filter.width, columns + own);
  } else {
    sum = fold_taps<Fold>(taps, filter.tap_count(), tile + own);
    sum = Fold::step(Sample{0}, Sample{1}, sum);  // as the row of one tap in `wide_kernel`, which makes -0 into 0
  }
  const auto sample = static_cast<int>((blockIdx.x * warp_size) + threadIdx.x);
  const auto y = static_cast<int>((blockIdx.y * Filter::rows) + threadIdx.y);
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
    for (int y = 0; y < filter.height; ++y) {
      for (int x = 0; x < filter.width; ++x) filter.taps[(x * filter.height) + y] = static_cast<Sample>(*weight++);
    }
  }
}

/// Runs a wide op on images, or returns false if that would take longer than `most_loads` do.
template <class Op, class Work>
bool filter_directly(const GpuCall& call, const Op& op, const Work& job, std::int64_t most_loads) {
  if constexpr (!Op::volumetric) {
    using Filter = DirectFilter<Op>;
    const int width = (2 * op.reach().x) + 1;
    const int height = (2 * op.reach().y) + 1;
    if ((Filter::is_separable ? width + height : std::int64_t{width} * height) > Filter::most_taps) return false;
    if (Wide<Op>::scratch_images(op) > 0) return false;  // `Wide` would add up pieces, in another order

    const Extent<3> size = job.frame.region.extent();
    const auto blocks =
        shape(size.depth, ceil_div(size.height, Filter::rows), ceil_div(size.width * Filter::channels, warp_size));
    const int line = warp_size + ((width - 1) * Filter::channels);
    const int samples = line * (Filter::rows + height - 1);
    const int folds =
        Filter::rows * (Filter::is_separable ? (line * height) + (warp_size * width) : warp_size * width * height);
    const int loads = (direct_tuning.setup_loads * samples) + folds;
    if (!Filter::is_separable) most_loads *= direct_tuning.general_allowance;
    const std::size_t bytes =
        (samples + (Filter::is_separable ? Filter::rows * line : 0)) * sizeof(typename Op::Sample);
    if (element_count(blocks) > most_loads / loads || bytes > direct_tuning.most_shared_bytes) return false;
    const auto frame = direct_frame(job.frame, op.border, op.reach());
    if (!frame) return false;

    Filter filter{
        *frame, job.sources.first, job.destinations.first, op.border.template value<decltype(filter.outside)>(), width,
        height, Divisor(line)};
    copy_taps(op, filter);
    launch(call, direct_filter_kernel<Op>,
           {dim3(blocks.width, blocks.height, blocks.depth), dim3(warp_size, Filter::rows), bytes}, filter);
  }
  return !Op::volumetric;
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
