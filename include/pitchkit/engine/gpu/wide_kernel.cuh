// The kernel for taps that are counted at run time. A block folds down the columns of a tile, straight from global
// memory into shared memory, and then along its rows. In both passes a thread makes a run of sums, so that one load
// serves many taps.
#pragma once

#include <pitchkit/engine/gpu/grid.cuh>
#include <pitchkit/engine/tuning.hpp>
#include <pitchkit/primitives/pixel_run.cuh>
#include <pitchkit/stages/fold.hpp>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

/// Folds `count` taps, an odd number, into each of `Length` sums: `sums[k]` takes `taps[j]` with input `j + k`.
/// `fetch(values, first, wanted)` loads inputs from `first` on into `values`, at least `wanted` of them or all.
template <class Fold, class Raw, int Length, class Sample, class Fetch>
PITCHKIT_DEVICE void slide(Sample (&sums)[Length], const Sample* taps, int count, Fetch fetch) {
  Sample window[2 * Length];
  Raw first[Length];
  Raw next[Length]{};
  const auto fold_tap = [&](Sample tap, int offset) {
    PITCHKIT_UNROLL
    for (int k = 0; k < Length; ++k) sums[k] = Fold::step(sums[k], tap, window[offset + k]);
  };
  fetch(first, 0, Length);
  fetch(next, Length, count - 1);
  PITCHKIT_UNROLL
  for (int k = 0; k < Length; ++k) window[k] = convert_scalar<Sample>(first[k]);
  fold_tap(taps[0], 0);
#pragma unroll 1
  for (int done = 1; done < count;) {
    PITCHKIT_UNROLL
    for (int j = 0; j < Length; j += 2) {
      if (done + j == count) return;
      window[Length + j] = convert_scalar<Sample>(next[j]);
      window[Length + j + 1] = convert_scalar<Sample>(next[j + 1]);
      fold_tap(taps[done + j], j + 1);
      fold_tap(taps[done + j + 1], j + 2);
    }
    done += Length;
    PITCHKIT_UNROLL
    for (int k = 0; k < Length; ++k) window[k] = window[Length + k];
    fetch(next, done + Length - 1, count - done);
  }
}

/// Sets `values[k]` to `load(k)`, a few at a time, until `wanted` are set.
inline constexpr int fetch_step = 8;

template <class Raw, int Length, class Load>
PITCHKIT_DEVICE void fetch_some(Raw (&values)[Length], int wanted, Load load) {
  PITCHKIT_UNROLL
  for (int k = 0; k < Length; ++k) {
    if (k % fetch_step == 0 && k >= wanted) return;
    values[k] = load(k);
  }
}

/// One launch: a block of taps down the columns, then a row of taps along the result.
template <class In, class Out, class Sample>
struct WidePass {
  static constexpr int channels = channels_v<In>;
  static constexpr int run = wide_tuning.run_bytes / max<int>(sizeof(Sample), 4);
  static constexpr int threads = wide_tuning.threads;
  static constexpr int max_block_taps = wide_tuning.max_block_taps;
  static constexpr int max_row_taps = (wide_tuning.max_halo_samples / channels) | 1;
  using Sums = Vec<Sample, channels>;

  Stack<const In> source;
  Frame frame;
  Border border;
  Vec<scalar_t<In>, channels> outside;  ///< what a constant border gives
  Stack<const Sums> earlier;            ///< if not null, sums to fold into the result
  Stack<Sums> unfinished;               ///< if not null, takes the sums instead of `destination`
  Stack<Out> destination;

  int dx;  ///< of the first tap
  int dy;
  int block_width;
  int block_height;
  int row_length;
  int tile_samples;                   ///< across a tile of results
  Sample block_taps[max_block_taps];  ///< column by column
  Sample row_taps[max_row_taps];

  /// The samples across a tile of column sums. Odd, so that a warp can read down them without bank conflicts.
  [[nodiscard]] PITCHKIT_HOST_DEVICE int line_samples() const {
    return (tile_samples + ((row_length - 1) * channels)) | 1;
  }
  /// With room for what `fetch_some` reads past the end, and for the table of rows.
  [[nodiscard]] PITCHKIT_HOST_DEVICE int sum_count() const {
    return round_up((run * line_samples()) + (fetch_step * channels), 16);
  }
  [[nodiscard]] PITCHKIT_HOST_DEVICE int row_count() const { return run + block_height + fetch_step; }
  [[nodiscard]] std::size_t shared_bytes() const {
    return (sum_count() * sizeof(Sample)) + (row_count() * sizeof(int));
  }
};

/// Folds the block of taps into `sums`, for the tile's rows of one sample of column `x`.
/// `rows` has the source's row for each one that the tile reads, or -1 for the constant; it is null inside the image.
template <class Fold, class In, class Out, class Sample, int Length>
PITCHKIT_DEVICE void fold_down(const WidePass<In, Out, Sample>& pass, Sample (&sums)[Length], int z, int top, int x,
                               int c, const int* rows, bool inside) {
  using T = scalar_t<In>;
  const int width = static_cast<int>(pass.frame.image.width);
  const std::int64_t pitch = pass.source.row_pitch;
#pragma unroll 1
  for (int column = 0; column < pass.block_width; ++column, ++x) {
    const T* samples = reinterpret_cast<const T*>(pass.source.row(z, 0) + pass.border.index(x, width)) + c;
    const bool is_constant = pass.border.is_constant() && !Border::contains(x, width);
    const auto fetch = [&](T(&values)[Length], int first, int wanted) {
      if (inside && !is_constant) {
        const T* next = add_bytes(samples, (top + first) * pitch);
        fetch_some(values, wanted, [&](int /*k*/) {
          const T value = *next;
          next = add_bytes(next, pitch);
          return value;
        });
      } else {
        const T outside = pass.outside[c];
        fetch_some(values, wanted, [&](int k) {
          const int row = rows[first + k];
          return is_constant || row < 0 ? outside : *add_bytes(samples, row * pitch);
        });
      }
    };
    slide<Fold, T>(sums, pass.block_taps + (column * pass.block_height), pass.block_height, fetch);
  }
}

template <class Fold, class In, class Out, class Sample>
__global__ void __launch_bounds__(WidePass<In, Out, Sample>::threads, 2)
    wide_kernel(const __grid_constant__ WidePass<In, Out, Sample> pass, const TileGrid grid) {
  using Pass = WidePass<In, Out, Sample>;
  constexpr int run = Pass::run;
  constexpr int channels = Pass::channels;
  const auto& [image, region, origin] = pass.frame;
  const TileGrid::Tile tile = grid.tile();
  const int thread = static_cast<int>(threadIdx.x);
  const int line = pass.line_samples();
  const int out_x = tile.x * (pass.tile_samples / channels);
  const int out_y = tile.y * run;
  const int samples = min(pass.tile_samples / channels, static_cast<int>(region.x.size()) - out_x) * channels;
  const int top = static_cast<int>(region.y.begin) + out_y + pass.dy;
  const int height = static_cast<int>(image.height);
  Sample* const shared = dynamic_shared<Sample>();
  int* const rows = reinterpret_cast<int*>(shared + pass.sum_count());
  Sample sums[run];
  const auto start = [&] { static_for<run>([&](int k) { sums[k] = Fold::template start<Sample>(); }); };

  for (int k = thread; k < pass.row_count(); k += Pass::threads) {
    rows[k] = pass.border.is_constant() && !Border::contains(top + k, height) ? -1 : pass.border.index(top + k, height);
  }
  await_prior_work();
  __syncthreads();
#pragma unroll 1
  for (int s = thread; s < samples + ((pass.row_length - 1) * channels); s += Pass::threads) {
    start();
    fold_down<Fold>(pass, sums, static_cast<int>(region.z.begin) + tile.z, top,
                    static_cast<int>(region.x.begin) + out_x + pass.dx + (s / channels), s % channels, rows,
                    top >= 0 && top + pass.row_count() <= height);
    static_for<run>([&](int k) { shared[(k * line) + s] = sums[k]; });
  }
  __syncthreads();

  // Now a thread takes one channel of `run` pixels of a row.
  const int task = thread / run;
  const int first_sample = (task / channels * run * channels) + (task % channels);
  Sample* const mine = shared + (thread % run * line) + first_sample;
  if (first_sample < samples) {
    start();
    slide<Fold, Sample>(sums, pass.row_taps, pass.row_length, [&](Sample(&values)[run], int first, int wanted) {
      fetch_some(values, wanted, [&](int k) { return mine[(first + k) * channels]; });
    });
  }
  __syncthreads();
  if (first_sample < samples) static_for<run>([&](int k) { mine[k * channels] = sums[k]; });
  __syncthreads();

  if (thread >= samples) return;
  const int count = min(run, static_cast<int>(region.y.size()) - out_y);
  const auto sample_of = [&](const auto& stack, int k) {
    using Stored = std::remove_pointer_t<decltype(stack.data)>;
    using T = scalar_t<std::remove_const_t<Stored>>;
    return reinterpret_cast<std::conditional_t<std::is_const_v<Stored>, const T, T>*>(stack.row(tile.z, out_y + k) +
                                                                                      out_x) +
           thread;
  };
  if (pass.earlier.data == nullptr && pass.unfinished.data == nullptr && count == run) {
    auto* out = sample_of(pass.destination, 0);
    static_for<run>([&](int k) {
      *out = Fold::template finish<scalar_t<Out>>(shared[(k * line) + thread]);
      out = add_bytes(out, pass.destination.row_pitch);
    });
    return;
  }
#pragma unroll 4
  for (int k = 0; k < count; ++k) {
    Sample sum = shared[(k * line) + thread];
    if (pass.earlier.data != nullptr) sum = Fold::step(*sample_of(pass.earlier, k), Sample{1}, sum);
    if (pass.unfinished.data != nullptr) {
      *sample_of(pass.unfinished, k) = sum;
    } else {
      *sample_of(pass.destination, k) = Fold::template finish<scalar_t<Out>>(sum);
    }
  }
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
