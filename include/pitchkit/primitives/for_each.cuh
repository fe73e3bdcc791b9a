// A kernel made of a lambda.
#pragma once

#include <pitchkit/primitives/launch.cuh>

namespace pitchkit {
namespace detail {
inline namespace PITCHKIT_KERNEL_ABI {

/// Loops wherever the grid is smaller than `size`.
template <class Function>
__global__ void for_each_kernel(const Extent<3> size, const Function function) {
  const Index first = thread_index<3>();
  for (std::int64_t z = first.z; z < size.depth; z += std::int64_t{gridDim.z} * blockDim.z) {
    for (std::int64_t y = first.y; y < size.height; y += std::int64_t{gridDim.y} * blockDim.y) {
      if (first.x < size.width) function(Index{first.x, y, z});
    }
  }
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace detail

inline namespace PITCHKIT_KERNEL_ABI {

/// Calls `function(pk::Index)` on the GPU once for each position of `extent`, in no order. It runs as `launch` does, in
/// the context of the stream or else the current one. `function` captures views, by value, and never arrays.
template <int N, class Function>
void for_each(const Extent<N>& extent, const Function& function, OptionalStream stream = {}) {
  const Extent<3> size = detail::as_volume(extent);
  const dim3 threads = detail::threads_for(size);
  const Extent<3> at_once{.width = size.width,
                          .height = detail::min(size.height, detail::max_blocks_yz * threads.y),
                          .depth = detail::min(size.depth, detail::max_blocks_yz * threads.z)};
  pitchkit::launch(detail::for_each_kernel<Function>, covering(at_once, threads), size, function, stream);
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit
