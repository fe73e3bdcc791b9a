// Strips computed by the GPU's schedules.
#pragma once

#include <pitchkit/engine/gpu/schedules.cuh>
#include <pitchkit/engine/plan.hpp>
#include <pitchkit/scale/offload_task.hpp>
#include <span>

namespace pitchkit::detail {
inline namespace PITCHKIT_KERNEL_ABI {

/// Schedules that add up their scratch instead of running.
struct ScratchCounter {
  template <class T>
  HostView<T, 3> allocate(const Extent<3>& /*extent*/) {
    footprint.add(sizeof(T));
    return {};
  }

  template <class Op>
  void wide(const Op& op, const auto& /*job*/) {
    footprint.add(gpu::Wide<Op>::sum_bytes, gpu::Wide<Op>::scratch_images(op));
  }

  void cascade(const auto& /*ops*/, const auto& /*job*/) {}
  void pointwise(const auto& /*ops*/, const auto& /*job*/) {}
  void walk(const auto& /*ops*/, const auto& /*job*/) {}
  void tile(const auto& /*op*/, const auto& /*job*/) {}
  void march(const auto& /*passes*/, const auto& /*job*/) {}

  Footprint footprint;
};

struct GpuBackend {
  /// False if the copy engines reach all of it, in rows long enough to keep them busy.
  static bool needs_staging(const ByteStack& bytes) {
    constexpr int least_row_bytes = 256;
    const std::int64_t span = span_bytes(bytes.layout());
    const PointerFacts first = pointer_facts(bytes.data());
    if (first.is_on_device()) fail<Error>("Offload: the host view at ", bytes.data(), " lies on GPU ", first.device);
    return first.is_pageable() || pointer_facts(bytes.data() + span - 1).allocation != first.allocation ||
           (span != bytes.size() && bytes.extent().width < least_row_bytes);
  }

  template <class Ops, class Work>
  static Footprint scratch(const Ops& ops, const Work& job) {
    ScratchCounter counter;
    Planner(counter).run(ops, job);
    return counter.footprint;
  }

  template <class Ops, class Work>
  static void run(const Ops& ops, const Work& job, std::span<std::byte> scratch, cudaStream_t stream) {
    static_assert(ScratchArena::alignment == Footprint::alignment);
    ScratchArena arena(scratch.data(), scratch.size());
    GpuCall call(stream, nullptr);
    call.lend(arena);
    gpu::Schedules schedules(call);
    Planner(schedules).run(ops, job);
  }
};

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail
