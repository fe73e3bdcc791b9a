// What GPU code the including file was built with, and whether a GPU can load it.
//
// The functions are static because the answer is each translation unit's own: no macro tells machine code from PTX,
// so two files may differ although their `PITCHKIT_KERNEL_ABI` is the same.
#pragma once

#include <cuda_runtime.h>

#include <pitchkit/runtime/architectures.hpp>
#include <pitchkit/runtime/device.hpp>

namespace pitchkit {
namespace detail {

/// The label under which nvcc embeds a translation unit's GPU code in its object file.
extern const unsigned char embedded_fat_binary[] asm("fatbinData");

template <class Unused>
static __global__ void do_nothing() {}

}  // namespace detail

/// The architectures for which this file holds machine code and PTX. Needs no GPU.
static inline BuildTargets built_for() { return detail::targets_of(detail::embedded_fat_binary); }

/// Whether this file's kernels load on `device`. It asks the driver to load one, which starts the primary context.
template <class Unused = void>
static bool is_compatible(int device = current_device()) {
  const DeviceScope scope(device);
  const detail::RelaxedCapture relaxed;
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, detail::do_nothing<Unused>);
  detail::discard(status);
  for (const cudaError_t refusal :
       {cudaErrorNoKernelImageForDevice, cudaErrorInvalidDeviceFunction, cudaErrorInvalidPtx,
        cudaErrorUnsupportedPtxVersion, cudaErrorJitCompilerNotFound, cudaErrorJitCompilationDisabled}) {
    if (status == refusal) return false;
  }
  detail::check(status, "loading a kernel");
  return true;
}

}  // namespace pitchkit
