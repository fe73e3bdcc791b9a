// `sum`, `min_max` and `max_abs_diff` of device and mapped arrays, channel by channel, on CUB's block reduction.
//
// Each has two forms. One returns its result, and so waits. The other enqueues the work, which may be captured in a
// graph, and writes to `result`, a device or mapped array of one element. Scratch comes from pitchkit's pool.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <pitchkit/interop/reducers.cuh>
#include <pitchkit/interop/sweep.cuh>
#include <pitchkit/memory/operands.hpp>
#include <pitchkit/memory/scratch.hpp>

namespace pitchkit {
namespace detail {
inline namespace PITCHKIT_KERNEL_ABI {

/// The states of all of a pixel's channels.
template <class Reducer, int Channels>
struct Partial {
  using States = Run<typename Reducer::State, Channels>;

  static PITCHKIT_DEVICE States start() {
    return make_run<Channels>([](int /*c*/) { return Reducer::start(); });
  }
  PITCHKIT_DEVICE States operator()(const States& a, const States& b) const {
    return make_run<Channels>([&](int c) { return Reducer::join(a[c], b[c]); });
  }

  template <class... Pixels>
  static PITCHKIT_DEVICE void add(States& states, const Pixels&... pixels) {
    PITCHKIT_UNROLL
    for (int c = 0; c < Channels; ++c) states.pixels[c] = Reducer::add(states[c], channel(pixels, c)...);
  }

  template <class P, int Count, class... Others>
  static PITCHKIT_DEVICE void add_runs(States& states, const PackedRun<P, Count>& run, const Others&... others) {
    if constexpr (std::same_as<scalar_t<P>, std::uint8_t> && Channels <= Reducer::packed_channels) {
      PITCHKIT_UNROLL
      for (int c = 0; c < Channels; ++c) states.pixels[c] = Reducer::add_bytes(states[c], c, run, others...);
    } else {
      PITCHKIT_UNROLL
      for (int i = 0; i < Count; ++i) add(states, run[i], others[i]...);
    }
  }

  /// Valid in the block's first thread. All threads must call.
  static PITCHKIT_DEVICE States of_block(const States& own) {
    using Block = cub::BlockReduce<States, sweep_threads>;
    __shared__ typename Block::TempStorage storage;
    return Block(storage).Reduce(own, Partial{});
  }

  /// Joins the first threads' states of a grid that is one cluster, in its first thread. All threads must call.
  static PITCHKIT_DEVICE States of_cluster(States own) {
#if __CUDA_ARCH__ >= 900
    __shared__ States shown;
    const auto wait_for_all = [] {
      __cluster_barrier_arrive();
      __cluster_barrier_wait();
    };
    if (threadIdx.x == 0) shown = own;
    wait_for_all();
    for (unsigned block = 1; threadIdx.x == 0 && blockIdx.x == 0 && block < gridDim.x; ++block) {
      own = Partial{}(own, *static_cast<const States*>(__cluster_map_shared_rank(&shown, block)));
    }
    wait_for_all();  // a block's memory ends with it
#endif
    return own;
  }
};

/// Without `partials`, the grid is one block or one cluster, and writes the `result` itself.
template <class Reducer, class P, int N, int Sources, class Part = Partial<Reducer, channels_v<P>>>
__global__ void __launch_bounds__(sweep_threads)
    reduce_kernel(const __grid_constant__ Sweep<P, N, Sources> sweep, typename Part::States* partials,
                  typename Reducer::Result* result) {
  auto states = Part::start();
  await_prior_work();
  sweep.visit([&](const auto&... runs) { Part::add_runs(states, runs...); },
              [&](const auto&... pixels) { Part::add(states, pixels...); });
  states = Part::of_block(states);
  if (partials != nullptr) {
    if (threadIdx.x == 0) partials[blockIdx.x] = states;
  } else {
    if (gridDim.x > 1) states = Part::of_cluster(states);
    if (threadIdx.x == 0 && blockIdx.x == 0) *result = Reducer::finish(states);
  }
}

template <class Reducer, int Channels, class Part = Partial<Reducer, Channels>>
__global__ void __launch_bounds__(sweep_threads)
    join_kernel(const typename Part::States* partials, int count, typename Reducer::Result* result) {
  auto states = Part::start();
  await_prior_work();
  for (int i = static_cast<int>(threadIdx.x); i < count; i += sweep_threads) states = Part{}(states, partials[i]);
  states = Part::of_block(states);
  if (threadIdx.x == 0) *result = Reducer::finish(states);
}

/// With one source, `second` is `first`.
template <class Reducer, int Sources, class P, int N>
void enqueue_reduction(const GpuCall& call, const DeviceView<const P, N>& first, const DeviceView<const P, N>& second,
                       typename Reducer::Result* result) {
  call.admit(first.data());
  if (Sources == 2) call.admit(second.data());
  constexpr auto kernel = reduce_kernel<Reducer, P, N, Sources>;
  Sweep<P, N, Sources> sweep(first, second);
  // One launch, and no scratch, while its blocks need at most two rounds of loads.
  const int together = runs_in_clusters(call, kernel) ? most_cluster_blocks : 1;
  if (sweep.batches() <= 2 * together) {
    const auto blocks = static_cast<unsigned>(sweep.share_out(together));
    return detail::launch(call, kernel, {blocks, sweep_threads, 0, blocks > 1}, sweep, nullptr, result);
  }
  const int blocks = sweep.share_out(resident_blocks(call, kernel, sweep_threads, 0));
  auto partials = scratch<typename Partial<Reducer, channels_v<P>>::States>(call, shape(blocks));
  detail::launch(call, kernel, {static_cast<unsigned>(blocks), sweep_threads}, sweep, partials.data(), result);
  detail::launch(call, join_kernel<Reducer, channels_v<P>>, {1, sweep_threads}, partials.data(), blocks, result);
}

template <template <class> class Reducer, int Sources, class P, int N>
auto reduce(const DeviceView<const P, N>& first, const DeviceView<const P, N>& second) {
  const Traced traced(Reducer<P>::name);
  using Result = typename Reducer<P>::Result;
  const GpuCall call(std::nullopt, first.data());
  auto on_device = scratch<Result>(call, shape(1));
  enqueue_reduction<Reducer<P>, Sources>(call, first, second, on_device.data());
  Result result;
  check(cudaMemcpyAsync(&result, on_device.data(), sizeof result, cudaMemcpyDeviceToHost, call.stream()),
        "fetching a reduction's result");
  call.finish();
  return result;
}

template <template <class> class Reducer, int Sources, class P, int N, class Out>
void reduce(const DeviceView<const P, N>& first, const DeviceView<const P, N>& second, const Out& result,
            StreamRef stream) {
  const Traced traced(Reducer<P>::name);
  check_writable<Out>();
  static_assert(gpu_can_access(Out::space), "the result is written by a kernel: use a device or a Mapped array");
  static_assert(std::same_as<typename Out::value_type, typename Reducer<P>::Result>,
                "the result's type is not the reduction's: use the type that the form without a stream returns");
  if (result.size() != 1) fail<ShapeError>("a reduction has one result, but the array for it is ", result.extent());
  const GpuCall call(stream, first.data());
  call.admit(result.data());
  enqueue_reduction<Reducer<P>, Sources>(call, first, second, result.data());
}

template <class A, class B>
void check_comparable(const A& a, const B& b) {
  check_same_elements<view_t<const A>, DeviceView<typename view_t<const B>::value_type, view_t<const B>::rank>>();
  if (a.extent() != b.extent()) fail<ShapeError>("max_abs_diff: one is ", a.extent(), " and the other ", b.extent());
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace detail

inline namespace PITCHKIT_KERNEL_ABI {

/// The sum, in `int64_t` or `uint64_t` for integers, where it is exact unless it wraps, and otherwise in `double`.
template <Viewable Source>
[[nodiscard]] auto sum(const Source& source) {
  const auto view = detail::gpu_source(source);
  return detail::reduce<detail::SumReducer, 1>(view, view);
}
template <Viewable Source, Viewable Result>
void sum(const Source& source, Result&& result, StreamRef stream) {
  const auto view = detail::gpu_source(source);
  detail::reduce<detail::SumReducer, 1>(view, view, result.view(), stream);
}

/// The least and the greatest value that is not NaN, as a `MinMax`. If there is none, `min` is above `max`.
template <Viewable Source>
[[nodiscard]] auto min_max(const Source& source) {
  const auto view = detail::gpu_source(source);
  return detail::reduce<detail::MinMaxReducer, 1>(view, view);
}
template <Viewable Source, Viewable Result>
void min_max(const Source& source, Result&& result, StreamRef stream) {
  const auto view = detail::gpu_source(source);
  detail::reduce<detail::MinMaxReducer, 1>(view, view, result.view(), stream);
}

/// The greatest distance between pixels at one position: unsigned for integers, `float` for halves, and NaN if either
/// array holds one. Throws `ShapeError` if the extents differ.
template <Viewable A, Viewable B>
[[nodiscard]] auto max_abs_diff(const A& a, const B& b) {
  detail::check_comparable(a, b);
  return detail::reduce<detail::MaxAbsDiffReducer, 2>(detail::gpu_source(a), detail::gpu_source(b));
}
template <Viewable A, Viewable B, Viewable Result>
void max_abs_diff(const A& a, const B& b, Result&& result, StreamRef stream) {
  detail::check_comparable(a, b);
  detail::reduce<detail::MaxAbsDiffReducer, 2>(detail::gpu_source(a), detail::gpu_source(b), result.view(), stream);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit
