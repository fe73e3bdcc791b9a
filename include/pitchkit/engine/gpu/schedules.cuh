// The GPU's schedules, as the planner calls them.
#pragma once

#include <pitchkit/engine/gpu/band.cuh>
#include <pitchkit/engine/gpu/cascade.cuh>
#include <pitchkit/engine/gpu/direct.cuh>
#include <pitchkit/engine/gpu/direct_filter.cuh>
#include <pitchkit/engine/gpu/march.cuh>
#include <pitchkit/engine/gpu/pointwise.cuh>
#include <pitchkit/engine/gpu/tile.cuh>
#include <pitchkit/engine/gpu/walk.cuh>
#include <pitchkit/engine/gpu/wide.cuh>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

class Schedules {
 public:
  /// Work of at most `direct_loads` takes a direct schedule, where it has one.
  explicit Schedules(const GpuCall& call, int direct_loads = direct_tuning.most_loads)
      : call_(call), direct_loads_(direct_loads) {}

  template <class T>
  [[nodiscard]] DeviceArray<T, 3> allocate(const Extent<3>& extent) const {
    return scratch<T>(call_, extent);
  }

  void pointwise(const auto& ops, const auto& job) const { gpu::pointwise(call_, ops, job, direct_loads_); }
  void walk(const auto& ops, const auto& job) const {
    if (!direct(call_, ops, job, direct_loads_)) gpu::walk(call_, ops, job);
  }
  void cascade(const auto& ops, const auto& job) const { gpu::cascade(call_, ops, job); }
  void tile(const auto& op, const auto& job) const { gpu::tile(call_, op, job); }
  void march(const auto& passes, const auto& job) const { gpu::march(call_, passes, job); }
  void wide(const auto& op, const auto& job) const {
    if (filter_directly(call_, op, job, direct_loads_) || band(call_, op, job)) return;
    Wide(call_, op).run(job.frame, job.sources.first, job.destinations.first);
  }

 private:
  const GpuCall& call_;
  int direct_loads_;
};

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
