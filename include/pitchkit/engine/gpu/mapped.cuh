// Brings mapped operands through device memory. The bus moves whole, aligned lines several times faster than the
// ragged pieces that a filter's tiles read twice and write.
#pragma once

#include <pitchkit/engine/chain_traits.hpp>
#include <pitchkit/engine/gpu/grid.cuh>
#include <pitchkit/engine/tuning.hpp>
#include <pitchkit/memory/row_kernel.hpp>
#include <pitchkit/memory/scratch.hpp>
#include <vector>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

/// Stand-ins in scratch for planes of one extent, which last as long as this does.
class StandIns {
 public:
  StandIns(const GpuCall& call, const Extent<3>& extent) : call_(call), extent_(extent) {}

  template <class T>
  Stack<T> make() {
    const auto bytes = shape(extent_.depth, extent_.height, extent_.width * std::int64_t{sizeof(T)});
    const Stack<std::byte> stack = stack_of(arrays_.emplace_back(scratch<std::byte>(call_, bytes)).view());
    return {reinterpret_cast<T*>(stack.data), stack.row_pitch, stack.slice_pitch};
  }

  template <class T>
  void copy(const Stack<const T>& from, const Stack<T>& to) const {
    launch_copy<std::conditional_t<true, SameRows, T>>(call_,
                                                       byte_copy(volume_of(from, extent_), volume_of(to, extent_)));
  }

 private:
  const GpuCall& call_;
  Extent<3> extent_;
  std::vector<DeviceArray<std::byte, 3>> arrays_;
};

/// Whether a thread's run of some plane's pixels takes several stores, each of which leaves gaps.
template <class Planes>
inline constexpr bool has_odd_pixels = false;
template <class... Ts>
inline constexpr bool has_odd_pixels<Tuple<Stack<Ts>...>> = ((16 % sizeof(Ts) != 0) || ...);

/// Calls `run(job)` for pieces of `whole`, with stand-ins for its sources if `Reads` and its destinations if `Writes`.
template <bool Reads, bool Writes, class Ops, class Work, class Run>
  requires(((Reads || Writes) && summary<Ops>.spatial > 0) || (Writes && has_odd_pixels<decltype(Work::destinations)>))
void through_device_memory(const GpuCall& call, const Ops& ops, const Work& whole, Run run) {
  const Extent<3> size = whole.frame.region.extent();
  if (element_count(size) < mapped_tuning.least_pixels || size.width > mapped_tuning.most_pixels) return run(whole);
  for_each_piece(whole, mapped_tuning.most_pixels, [&](Work job) {
    const Box support = job.frame.support(reach_of(ops), wraps(ops));
    StandIns sources(call, support.extent());
    if (Reads && element_count(support.extent()) <= 4 * mapped_tuning.most_pixels) {
      job.frame = job.frame.within(support);
      for_each_member(job.sources, [&]<class T>(Stack<const T>& plane) {
        const Stack<T> near = sources.make<T>();
        sources.copy(plane.from(support), near);
        plane = near.read_only();
      });
    }
    if constexpr (Writes) {
      StandIns destinations(call, job.frame.region.extent());
      const auto far = job.destinations;
      for_each_member(job.destinations, [&]<class T>(Stack<T>& plane) { plane = destinations.make<T>(); });
      run(job);
      static_for<Work::destination_count>([&](auto plane) {
        constexpr int i = decltype(plane)::value;
        destinations.copy(get<i>(job.destinations).read_only(), get<i>(far));
      });
    } else {
      run(job);
    }
  });
}

/// Device operands need none, nor do other point stages: they move whole lines once, both ways at the same time.
template <bool Reads, bool Writes, class Ops, class Work, class Run>
void through_device_memory(const GpuCall& /*call*/, const Ops& /*ops*/, const Work& whole, Run run) {
  run(whole);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
