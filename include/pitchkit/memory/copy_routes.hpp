// Takes a plan's route, or its CUDA calls where the memory at hand closes that route.
#pragma once

#include <pitchkit/memory/copy_plan.hpp>
#include <pitchkit/memory/cuda_calls.hpp>
#include <pitchkit/memory/row_kernel.hpp>
#include <pitchkit/memory/scratch.hpp>
#include <pitchkit/memory/staged_copy.hpp>

namespace pitchkit::detail {

/// Where the call's kernels find the memory; null if it is not theirs.
inline std::byte* kernel_address(const GpuCall& call, const PointerFacts& memory) {
  return call.is_foreign(memory) || memory.is_pageable() ? nullptr : static_cast<std::byte*>(memory.device_alias);
}

/// A graph would read or write the memory at every replay, long after the call has promised to be done with it.
inline void refuse_pageable_under_capture(const GpuCall& call) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  if (!call.is_blocking()) check(cudaStreamIsCapturing(call.stream(), &status), "cudaStreamIsCapturing");
  if (status != cudaStreamCaptureStatusNone) {
    fail<Error>("a copy of pageable memory cannot be captured: use a Pinned array, a PinnedView or a pk::Pin");
  }
}

inline namespace PITCHKIT_KERNEL_ABI {

/// Downloads narrow rows as one run, through scratch memory. False if there is no room for that.
template <class Source>
bool enqueue_packed(const GpuCall& call, const ByteCopy& copy) {
  constexpr std::int64_t most_scratch = std::int64_t{32} << 20;
  DeviceArray<std::byte, 1> chunk;
  try {
    chunk = scratch<std::byte>(call, shape(min(copy.bytes(), most_scratch)));
  } catch (const OutOfMemory&) {
    return false;
  }
  const Pieces pieces(copy, most_scratch);
  for (std::int64_t index = 0; index < pieces.count(); ++index) {
    const TwoLegs legs(pieces[index], chunk.data());
    launch_copy<Source>(call, legs.in);
    enqueue_call(legs.out, call.stream());
  }
  return true;
}

/// Enqueues a copy that involves no pageable memory.
template <bool HasKernels>
void enqueue_copy(const GpuCall& call, const CopyPlan& plan, bool within_devices) {
  if (plan.route() == CopyRoute::cuda_calls && !within_devices) return enqueue_calls(plan, call.stream());
  ByteCopy copy = plan.folded();
  const PointerFacts src = pointer_facts(copy.src);
  const PointerFacts dst = pointer_facts(copy.dst);
  if (within_devices) call.follow_default_stream_of(src);
  if constexpr (HasKernels) {
    using Source = std::enable_if_t<HasKernels, SameRows>;  // dependent, so that only copies compile the kernel
    copy.src = kernel_address(call, src);
    copy.dst = kernel_address(call, dst);
    if (copy.src != nullptr && copy.dst != nullptr) {
      if (plan.route() == CopyRoute::kernel) return launch_copy<Source>(call, copy);
      if (plan.route() == CopyRoute::packed && enqueue_packed<Source>(call, plan.folded())) return;
    }
  }
  if (within_devices && src.device != dst.device && (src.context == nullptr || dst.context == nullptr)) {
    return enqueue_peer_calls(plan, src.device, dst.device, call.stream());
  }
  enqueue_calls(plan, call.stream());
}

/// Whether the host's side of a copy lies, from its first byte to its last, in one page-locked allocation.
inline bool lies_in_pinned_memory(const ByteCopy& copy, bool is_upload) {
  const std::byte* first = is_upload ? copy.src : copy.dst;
  const PointerFacts memory = pointer_facts(first);
  if (memory.is_pageable()) return false;
  const std::byte* last = first + copy.row_bytes - 1;
  for (int k = 0; k < copy.rank; ++k) {
    last += (copy.axes[k].size - 1) * (is_upload ? copy.axes[k].src_stride : copy.axes[k].dst_stride);
  }
  return pointer_facts(last).allocation == memory.allocation;
}

/// Copies between device memory and a `HostView`, and is done with the latter on return. Finishes the call.
template <bool HasKernels>
void copy_pageable(const GpuCall& call, const CopyPlan& plan, bool is_upload) {
  refuse_pageable_under_capture(call);
  const auto enqueue_pinned = [&](const ByteCopy& copy) {
    const Space from = is_upload ? Space::pinned : Space::device;
    const Space to = is_upload ? Space::device : Space::pinned;
    enqueue_copy<HasKernels>(call, CopyPlan(copy, from, to, HasKernels), false);
  };
  const ByteCopy& copy = plan.folded();
  if (lies_in_pinned_memory(copy, is_upload)) {  // pinned, although its type does not say so
    enqueue_pinned(copy);
    return call.wait();
  }
  // Fewer threads than this move bytes no faster than CUDA's one.
  const bool has_helpers = immortal<Threads<ForCopies>>().limit >= (is_upload ? 2 : 3);
  if (plan.route() == CopyRoute::staged && (has_helpers || plan.has_slow_pageable_rows())) {
    StagedTransfer transfer(call, copy);
    if (transfer.has_buffer()) return is_upload ? transfer.upload(enqueue_pinned) : transfer.download(enqueue_pinned);
  }
  enqueue_calls(plan, call.stream());
  // A driver that stages pageable memory itself has read or written all of it by now.
  if (call.limits().reads_pageable || (is_upload && call.is_blocking())) call.wait();
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail
