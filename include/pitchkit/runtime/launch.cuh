// Checked launches that overlap with the end of the kernel before them.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <mutex>
#include <pitchkit/runtime/abi.hpp>
#include <pitchkit/runtime/gpu_call.hpp>

namespace pitchkit::detail {

struct LaunchShape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  bool is_one_cluster = false;  ///< only if `runs_in_clusters`, and for at most `most_cluster_blocks`
};

inline constexpr int most_cluster_blocks = 8;

/// Lets the next kernel's blocks start, up to their `await_prior_work`, once each of this one's has said so or ended.
__device__ __forceinline__ void admit_next_work() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Every kernel given to `launch` calls this before it touches global memory. It waits until the stream's earlier
/// work is done and visible. On a crowded GPU, the next kernel's blocks spread more evenly if they are admitted later.
/// Short-lived blocks do better not to admit them at all, as that takes the whole GPU over a nanosecond a block.
__device__ __forceinline__ void await_prior_work(bool admit_next = true) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  if (admit_next) admit_next_work();
}

inline namespace PITCHKIT_KERNEL_ABI {

/// Loads `kernel` on first use, and lets it take `shared_bytes`. The caller holds the context's `kernels_mutex`.
inline LoadedKernel& prepare_kernel(ContextState& context, const void* kernel, std::size_t shared_bytes) {
  auto found = context.kernels.find(kernel);
  if (found == context.kernels.end()) {
    const RelaxedCapture relaxed;
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
    found = context.kernels.try_emplace(kernel).first;
    found->second.is_for_sm90 = attributes.ptxVersion >= 90;
    found->second.static_shared_bytes = attributes.sharedSizeBytes;
    found->second.dynamic_shared_limit = static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes);
  }
  LoadedKernel& loaded = found->second;
  if (shared_bytes > loaded.dynamic_shared_limit) {
    const std::size_t most = context.limits.max_shared_bytes - loaded.static_shared_bytes;
    if (shared_bytes > most) {
      fail<ShapeError>("a kernel needs ", shared_bytes, " bytes of shared memory, but this GPU gives it ", most);
    }
    const RelaxedCapture relaxed;
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(most)),
          "raising a kernel's shared memory limit");
    loaded.dynamic_shared_limit = most;
  }
  return loaded;
}

/// Enqueues `kernel` on the call's stream, or throws. The kernel must call `await_prior_work`.
template <class... Params, class... Args>
void launch(const GpuCall& call, void (*kernel)(Params...), const LaunchShape& shape, const Args&... args) {
  cudaLaunchAttribute wishes[2]{};
  wishes[0].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  wishes[0].val.programmaticStreamSerializationAllowed = 1;
  wishes[1].id = cudaLaunchAttributeClusterDimension;
  wishes[1].val.clusterDim = {shape.grid.x, 1, 1};
  cudaLaunchConfig_t config{shape.grid, shape.block, shape.shared_bytes, call.stream(), wishes, 0};
  {
    const std::scoped_lock lock(call.context().kernels_mutex);
    const auto& loaded = prepare_kernel(call.context(), reinterpret_cast<const void*>(kernel), shape.shared_bytes);
    if (loaded.is_for_sm90) config.numAttrs = shape.is_one_cluster ? 2 : 1;
  }
  check(cudaLaunchKernelEx(&config, kernel, args...), "launching a kernel");
}

/// Whether `kernel` was compiled for a GPU whose blocks can share their memory.
template <class... Params>
bool runs_in_clusters(const GpuCall& call, void (*kernel)(Params...)) {
  const std::scoped_lock lock(call.context().kernels_mutex);
  return prepare_kernel(call.context(), reinterpret_cast<const void*>(kernel), 0).is_for_sm90;
}

/// How many blocks of `kernel` the whole GPU runs at once.
template <class... Params>
int resident_blocks(const GpuCall& call, void (*kernel)(Params...), int block_threads, std::size_t shared_bytes) {
  const std::scoped_lock lock(call.context().kernels_mutex);
  const void* const address = reinterpret_cast<const void*>(kernel);
  int& blocks = prepare_kernel(call.context(), address, shared_bytes).resident_blocks[{block_threads, shared_bytes}];
  if (blocks == 0) {
    int each = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, address, block_threads, shared_bytes), "occupancy");
    blocks = each * call.limits().multiprocessors;
  }
  return blocks;
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit::detail
