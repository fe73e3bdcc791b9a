// `histogram`: how many pixels of a device or mapped array fall in each of some equal bins.
#pragma once

#include <pitchkit/core/saturate.hpp>
#include <pitchkit/interop/bins.hpp>
#include <pitchkit/interop/sweep.cuh>
#include <pitchkit/memory/fill.hpp>
#include <pitchkit/memory/overlap.hpp>

namespace pitchkit {
namespace detail {
inline namespace PITCHKIT_KERNEL_ABI {

/// A block counts in shared memory, where each slot has as many copies as fit, up to one for each lane of a warp, so
/// that a flat image is counted as fast as noise. Slots are bins, or for bytes their values. If there are too many of
/// them, it counts in `counts` itself.
template <class T, int N>
__global__ void __launch_bounds__(sweep_threads)
    histogram_kernel(const __grid_constant__ Sweep<T, N, 1> sweep, const Bins bins, unsigned long long* counts) {
  constexpr int room = 256 * warp_size;
  constexpr bool by_value = sizeof(T) == 1;
  __shared__ unsigned tallies[room];
  const int thread = static_cast<int>(threadIdx.x);
  const int slots = by_value ? 256 : bins.count();
  int copies = warp_size;
  while (slots > room / max(copies, 1) && copies > 0) copies /= 2;
  for (int i = thread; i < slots * copies; i += sweep_threads) tallies[i] = 0;
  __syncthreads();

  unsigned* const own = tallies + (thread & max(copies - 1, 0));
  const auto on_pixel = [&](T value) {
    int slot = 0;
    if constexpr (by_value) {
      slot = static_cast<std::uint8_t>(value);
    } else {
      slot = bins.of(convert_scalar<double>(value));
    }
    if (slot < 0) return;
    if (copies > 0) {
      atomicAdd(own + (slot * copies), 1U);
    } else {
      atomicAdd(counts + slot, 1ULL);
    }
  };
  await_prior_work();
  sweep.visit(
      [&]<int Count>(const PackedRun<T, Count>& run) {
        PITCHKIT_UNROLL
        for (int i = 0; i < Count; ++i) on_pixel(run[i]);
      },
      on_pixel);
  __syncthreads();

  for (int slot = thread; slot < slots && copies > 0; slot += sweep_threads) {
    unsigned total = 0;
    for (int k = 0; k < copies; ++k) total += tallies[(slot * copies) + ((k + slot) & (copies - 1))];
    int bin = slot;
    if constexpr (by_value) bin = bins.of(static_cast<T>(slot));
    if (total > 0 && bin >= 0) atomicAdd(counts + bin, static_cast<unsigned long long>(total));
  }
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace detail

inline namespace PITCHKIT_KERNEL_ABI {

/// Cuts `range` into a bin for each element of `counts`, a `DeviceArray<std::uint64_t, 1>`, and sets each to the number
/// of `source`'s values in it. Values outside the range and NaN count nowhere. With a stream it is only enqueued, and
/// may be captured in a graph.
///
/// Throws `ShapeError` for no bins, for a range that is empty or not finite, and if `counts` overlaps `source`.
template <Viewable Source, Viewable Counts>
void histogram(const BinRange& range, const Source& source, Counts&& counts, OptionalStream stream = {}) {
  using T = typename view_t<const Source>::value_type;
  constexpr int rank = view_t<const Source>::rank;
  static_assert(Scalar<T>, "a histogram takes one channel: use to_gray or deinterleave first");
  static_assert(std::same_as<view_t<Counts>, DeviceView<std::uint64_t, 1>>,
                "give the counts as a writable DeviceArray<std::uint64_t, 1>, with an element for each bin");
  const auto pixels = detail::gpu_source(source);
  const auto totals = counts.view();
  const detail::Bins bins(range, totals.size());
  detail::check_no_overlap("histogram", pixels, totals);

  const detail::GpuCall call(stream, totals.data());
  call.admit(pixels.data());
  constexpr auto kernel = detail::histogram_kernel<T, rank>;
  detail::Sweep<T, rank, 1> sweep(pixels, pixels);
  const unsigned blocks = sweep.share_out(detail::resident_blocks(call, kernel, detail::sweep_threads, 0));
  pitchkit::fill(totals, 0, call.stream());
  detail::launch(call, kernel, {blocks, detail::sweep_threads}, sweep, bins,
                 reinterpret_cast<unsigned long long*>(totals.data()));
  call.finish();
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit
