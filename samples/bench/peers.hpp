// NPP and cuBLAS, set to `bench::stream()`. Each is there only if its macro is defined.
#pragma once

#include "bench/harness.hpp"

#ifdef PITCHKIT_HAVE_NPP
#include <npp.h>

namespace bench {

inline const NppStreamContext& npp_context() {
  static const NppStreamContext context = [] {
    NppStreamContext made{};
    made.hStream = stream();
    check(cudaGetDevice(&made.nCudaDeviceId));
    cudaDeviceProp device{};
    check(cudaGetDeviceProperties(&device, made.nCudaDeviceId));
    made.nMultiProcessorCount = device.multiProcessorCount;
    made.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
    made.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
    made.nSharedMemPerBlock = device.sharedMemPerBlock;
    made.nCudaDevAttrComputeCapabilityMajor = device.major;
    made.nCudaDevAttrComputeCapabilityMinor = device.minor;
    return made;
  }();
  return context;
}

inline NppiSize npp_size(Size size) {
  return {.width = static_cast<int>(size.width), .height = static_cast<int>(size.height)};
}

}  // namespace bench
#endif

#ifdef PITCHKIT_HAVE_CUBLAS
#include <cublas_v2.h>

namespace bench {

inline cublasHandle_t cublas() {
  static auto* const handle = [] {
    cublasHandle_t created = nullptr;
    check(cublasCreate(&created));
    check(cublasSetStream(created, stream()));
    return created;
  }();
  return handle;
}

}  // namespace bench
#endif
