// Checks that run on the GPU, so that they cover every element of a large result in little time.
#pragma once

#include "bench/harness.hpp"

namespace bench {

template <class Predicate>
__global__ void find_counterexample(pk::Extent<3> extent, Predicate holds, char* found) {
  for (std::int64_t row = blockIdx.x; row < extent.depth * extent.height; row += gridDim.x) {
    pk::Index at{.y = row % extent.height, .z = row / extent.height};
    for (at.x = threadIdx.x; at.x < extent.width; at.x += blockDim.x) {
      if (!holds(at)) *found = 1;
    }
  }
}

/// Whether the device function `holds(pk::Index)` is true everywhere in `extent`. Waits for `stream()`.
template <int N, class Predicate>
  requires(N <= 3)
bool all_of(const pk::Extent<N>& extent, Predicate holds) {
  pk::Extent<3> volume = pk::shape(1, 1, 1);
  for (int axis = 0; axis < N; ++axis) volume[3 - N + axis] = extent[axis];
  const auto flag = random_device_bytes(1, {.mask = 0});
  find_counterexample<<<4096, 256, 0, stream()>>>(volume, holds, flag.get());
  check(cudaGetLastError());
  char found = 0;
  check(cudaMemcpyAsync(&found, flag.get(), 1, cudaMemcpyDeviceToHost, stream()));
  check(cudaStreamSynchronize(stream()));
  return found == 0;
}

template <class T>
__device__ bool same_bytes(const T& a, const T& b) {
  for (std::size_t i = 0; i < sizeof(T); ++i) {
    if (reinterpret_cast<const char*>(&a)[i] != reinterpret_cast<const char*>(&b)[i]) return false;
  }
  return true;
}

template <class View>
struct SameAt {
  View a;
  View b;

  __device__ bool operator()(pk::Index at) const {
    if constexpr (View::rank == 1) {
      return same_bytes(a(at.x), b(at.x));
    } else if constexpr (View::rank == 2) {
      return same_bytes(a(at.y, at.x), b(at.y, at.x));
    } else {
      return same_bytes(a(at.z, at.y, at.x), b(at.z, at.y, at.x));
    }
  }
};

/// Whether two device views have the same extent and the same bytes in their elements.
template <class T, int N>
bool equal(const pk::DeviceView<T, N>& a, const pk::DeviceView<T, N>& b) {
  return a.extent() == b.extent() && all_of(a.extent(), SameAt<pk::DeviceView<T, N>>{a, b});
}

}  // namespace bench
