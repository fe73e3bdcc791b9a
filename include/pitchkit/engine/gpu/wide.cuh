// The schedule for one op whose taps are counted at run time. A filter that fits one launch of `wide_kernel` takes
// one. A larger one is cut into pieces whose sums gather in scratch, so taps always travel as kernel arguments.
#pragma once

#include <pitchkit/engine/gpu/wide_kernel.cuh>
#include <pitchkit/engine/strips.hpp>
#include <pitchkit/memory/scratch.hpp>
#include <pitchkit/stages/taps.hpp>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

/// Calls `visit(first, count, last)` for odd pieces of at most `most` that make up an odd `size`.
template <class Visit>
void for_each_odd_piece(int size, int most, Visit visit) {
  for (int first = 0; first < size;) {
    const int count = (min(size - first, most) - 1) | 1;
    visit(first, count, first + count == size);
    first += count;
  }
}

template <class Op>
class Wide {
  using In = typename Op::In;
  using Out = typename Op::Out;
  using Fold = typename Op::Fold;
  using Sample = typename Op::Sample;
  static constexpr int channels = channels_v<In>;
  static_assert(channels <= 8, "wide filters take up to 8 channels on the GPU");
  using Sums = Vec<Sample, channels>;
  /// Sums are read back as the op's own input where that is the same thing, which saves a kernel.
  using StoredSums = std::conditional_t<std::same_as<scalar_t<In>, Sample>, In, Sums>;
  template <class Source>
  using Pass = WidePass<Source, Out, Sample>;
  using Weights = std::span<const double>;

 public:
  Wide(const GpuCall& call, const Op& op) : call_(call), op_(op) {}

  static bool takes_one_launch(const Op& op) {
    if constexpr (Op::kind == Kind::wide_filter) {
      return op.kernel.width <= columns_at_once(op.kernel.height);
    } else {
      return Op::kind == Kind::wide_separable && folds_both_at_once(op);
    }
  }

  /// The most that `run` takes in scratch: this many images of `sum_bytes` a pixel, none larger than the source.
  static int scratch_images(const Op& op) {
    if constexpr (Op::kind == Kind::wide_filter) {
      return takes_one_launch(op) ? 0 : 1;
    } else {
      return (Op::kind == Kind::wide_separable ? 0 : 1) + (folds_both_at_once(op) ? 0 : 2);
    }
  }
  static constexpr int sum_bytes = sizeof(Sums);

  void run(const Frame& frame, const Stack<const In>& source, const Stack<Out>& destination) const {
    Pass<In> pass = pass_over(source, frame, op_.border);
    pass.destination = destination;
    if constexpr (Op::kind == Kind::wide_filter) {
      fold_block(pass, op_.kernel.taps.weights(), op_.kernel.width, op_.kernel.height);
    } else if constexpr (Op::kind == Kind::wide_separable) {
      fold_both(pass);
    } else {
      Reach in_plane = op_.reach();
      in_plane.z = 0;
      const Box support = frame.support(in_plane, op_.border.wraps());
      auto sums = scratch<Sums>(call_, support.extent());
      pass.frame = frame.covering(support);
      pass.unfinished = stack_of(sums.view());
      pass.dropped_after = op_.taps.dropped_bits;
      Pass<StoredSums> plane = pass_over(stored(pass.unfinished), frame.within(support), op_.border_of_sums());
      plane.destination = destination;
      fold_block(with_y_and_z_swapped(pass), op_.taps.z.weights(), 1, op_.taps.z.size());
      fold_both(plane);
    }
  }

 private:
  /// Of a block of taps with so many rows, in one launch.
  static int columns_at_once(int rows) { return (Pass<In>::max_block_taps + 1) / (rows + 1); }

  static bool folds_both_at_once(const Op& op) {
    return op.taps.x.size() <= Pass<In>::max_row_taps && op.taps.y.size() <= Pass<In>::max_block_taps;
  }

  /// A pass that copies.
  template <class Source>
  static Pass<Source> pass_over(const Stack<const Source>& source, const Frame& frame, const Border& border) {
    Pass<Source> pass{};
    pass.source = source;
    pass.frame = frame;
    pass.border = border;
    pass.outside = border.value<decltype(pass.outside)>();
    pass.block_width = pass.block_height = pass.row_length = 1;
    pass.block_taps[0].second = pass.row_taps[0].second = 1;
    return pass;
  }

  static Stack<const StoredSums> stored(const Stack<Sums>& sums) {
    return {reinterpret_cast<const StoredSums*>(sums.data), sums.row_pitch, sums.slice_pitch};
  }

  static Pass<In> with_y_and_z_swapped(Pass<In> pass) {
    std::swap(pass.source.row_pitch, pass.source.slice_pitch);
    std::swap(pass.unfinished.row_pitch, pass.unfinished.slice_pitch);
    std::swap(pass.frame.image.height, pass.frame.image.depth);
    std::swap(pass.frame.region.y, pass.frame.region.z);
    return pass;
  }

  /// The passes along y and x.
  template <class Source>
  void fold_both(Pass<Source> pass) const {
    const Weights x = op_.taps.x.weights();
    const Weights y = op_.taps.y.weights();
    if (folds_both_at_once(op_)) {
      pass.set_taps(pass.row_taps, op_.taps.x.size(), [&](int k) { return x[k]; });
      pass.row_length = op_.taps.x.size();
      pass.dx = -op_.taps.x.radius();
      pass.dropped_before_row = op_.taps.dropped_bits;
      return fold_block(pass, y, 1, op_.taps.y.size());
    }
    const Frame frame = pass.frame;
    const Box support = frame.support(Reach{op_.taps.x.radius()}, pass.border.wraps());
    auto sums = scratch<Sums>(call_, support.extent());
    pass.frame = frame.covering(support);
    pass.unfinished = stack_of(sums.view());
    fold_block(pass, y, 1, op_.taps.y.size());

    Pass<StoredSums> along = pass_over(stored(pass.unfinished), frame.within(support), pass.border);
    along.destination = pass.destination;
    along.dropped_before_row = op_.taps.dropped_bits;
    for (int c = 0; c < channels; ++c) {
      double sum = Fold::template start<double>();
      for (const double weight : y) sum = Fold::step(sum, weight, convert_scalar<double>(pass.outside[c]));
      along.outside[c] = static_cast<Sample>(sum);
    }
    Gathering<StoredSums> pieces(call_, along);
    for_each_odd_piece(op_.taps.x.size(), along.max_row_taps, [&](int first, int count, bool last) {
      along.set_taps(along.row_taps, count, [&](int k) { return x[first + k]; });
      along.row_length = count;
      along.dx = first - op_.taps.x.radius();
      pieces.launch_piece(along, last);
    });
  }

  /// A block of `weights`, given row by row, and then the pass's own row of taps.
  template <class Source>
  void fold_block(Pass<Source> pass, Weights weights, int width, int height) const {
    Gathering<Source> pieces(call_, pass);
    const int left = pass.dx - (width / 2);
    for_each_odd_piece(height, pass.max_block_taps, [&](int top, int rows, bool last_rows) {
      for (int first = 0; first < width; first += pass.block_width) {
        pass.block_width = min(width - first, columns_at_once(rows));
        pass.block_height = rows;
        pass.dx = left + first;
        pass.dy = top - (height / 2);
        for (int column = 0; column < pass.block_width; ++column) {
          pass.set_taps(pass.block_taps + (column * (rows + 1) / 2), rows,
                        [&](int k) { return weights[((top + k) * width) + first + column]; });
        }
        pieces.launch_piece(pass, last_rows && first + pass.block_width == width);
      }
    });
  }

  template <class Source>
  static void launch_pass(const GpuCall& call, Pass<Source>& pass) {
    constexpr auto kernel = wide_kernel<Fold, Source, Out, Sample>;
    constexpr int unit = Pass<Source>::run * channels;
    const Extent<3> size = pass.frame.region.extent();
    const std::int64_t down = ceil_div(size.height, pass.run);
    const auto tiles = [&] { return ceil_div(size.width * channels, pass.tile_samples); };

    // A small halo is cheapest made again by each tile, in the same round of threads; a large one is handed on.
    const int with_room = (pass.threads - ((pass.row_length - 1) * channels)) / unit * unit;
    const bool hands_on = with_room < max(pass.threads * 7 / 8 / unit, 1) * unit;
    pass.tile_samples = hands_on ? pass.threads / unit * unit : with_room;
    const int resident = 2 * call.limits().multiprocessors;
    const auto waves =
        static_cast<int>(min<std::int64_t>(tiles() * down * size.depth / resident, 2 * wide_tuning.max_tiles_each));
    pass.tiles_each = piece_length({.length = tiles(),
                                    .columns = down * size.depth,
                                    .resident = resident,
                                    .unit = 1,
                                    .longest = hands_on ? max(waves / 2, 1) : 1});
    pass.mirrors = !pass.border.is_constant() && !pass.border.wraps() && pass.block_width == 1 &&
                   pass.dx == -(pass.row_length / 2);
    pass.halo_samples = (pass.row_length - 1) * channels;
    // A few columns more make the later tiles' loads begin at aligned addresses.
    if (pass.tiles_each > 1) pass.halo_samples += -(pass.halo_samples / 2) & (warp_size - 1);
    const TileGrid grid(ceil_div(tiles(), pass.tiles_each), down, size.depth);
    pass.leaves_room = grid.leaves_room(resident);
    launch(call, kernel, {grid.blocks(), pass.threads, pass.shared_bytes()}, pass, grid);
  }

  /// Launches the pieces of a pass. All but the last leave their sums for the next.
  template <class Source>
  class Gathering {
   public:
    Gathering(const GpuCall& call, const Pass<Source>& whole) : call_(call), sums_(whole.unfinished) {}

    void launch_piece(Pass<Source> pass, bool last) {
      if (std::exchange(begun_, true)) pass.earlier = sums_.read_only();
      if (!last) {
        if (sums_.data == nullptr) {
          owned_ = scratch<Sums>(call_, pass.frame.region.extent());
          sums_ = stack_of(owned_.view());
        }
        pass.unfinished = sums_;
        pass.dropped_after = 0;
      }
      launch_pass(call_, pass);
    }

   private:
    const GpuCall& call_;
    Stack<Sums> sums_;
    DeviceArray<Sums, 3> owned_;
    bool begun_ = false;
  };

  const GpuCall& call_;
  const Op& op_;
};

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
