// The GPU's schedules, as the planner calls them.
#pragma once

#include <pitchkit/engine/gpu/cascade.cuh>
#include <pitchkit/engine/gpu/march.cuh>
#include <pitchkit/engine/gpu/pointwise.cuh>
#include <pitchkit/engine/gpu/tile.cuh>
#include <pitchkit/engine/gpu/walk.cuh>
#include <pitchkit/engine/gpu/wide.cuh>

namespace pitchkit::detail::gpu {
inline namespace PITCHKIT_KERNEL_ABI {

class Schedules {
 public:
  explicit Schedules(const GpuCall& call) : call_(call) {}

  template <class T>
  [[nodiscard]] DeviceArray<T, 3> allocate(const Extent<3>& extent) const {
    return scratch<T>(call_, extent);
  }

  void pointwise(const auto& ops, const auto& job) const { gpu::pointwise(call_, ops, job); }
  void walk(const auto& ops, const auto& job) const { gpu::walk(call_, ops, job); }
  void cascade(const auto& ops, const auto& job) const { gpu::cascade(call_, ops, job); }
  void tile(const auto& op, const auto& job) const { gpu::tile(call_, op, job); }
  void march(const auto& passes, const auto& job) const { gpu::march(call_, passes, job); }
  void wide(const auto& op, const auto& job) const {
    Wide(call_, op).run(job.frame, job.sources.first, job.destinations.first);
  }

 private:
  const GpuCall& call_;
};

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail::gpu
