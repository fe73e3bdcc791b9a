// A kernel made of a lambda.
#pragma once

#include <bit>
#include <pitchkit/primitives/launch.cuh>

namespace pitchkit {
namespace detail {
inline namespace PITCHKIT_KERNEL_ABI {

/// A thread takes 1 position, or 2 to 8 if there are threads enough, as blocks are short-lived.
inline int positions_each(const Extent<3>& size) {
  const double count =
      static_cast<double>(size.width) * static_cast<double>(size.height) * static_cast<double>(size.depth);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(clamp(count / (1 << 18), 1.0, 8.0))));
}

/// As `function` may write what it reads next, a thread's loads wait for its stores. So its positions come in pairs,
/// 16 apart: the loads for the first bring those for the second into the cache. Closer pairs cut the stores too
/// small for the bus, if they go to mapped memory.
template <class Function>
__global__ void for_each_kernel(const Extent<3> size, const Index origin, const int each, const Function function) {
  const unsigned gap = min(blockDim.x, 16U);
  const Index first = thread_index<3>();
  Index at{first.x + (std::int64_t{blockIdx.x} * blockDim.x * (each - 1)) + (each > 1 ? threadIdx.x & -gap : 0),
           origin.y + first.y, origin.z + first.z};
  await_prior_work(each > 2);
  if (at.y >= size.height || at.z >= size.depth) return;
#pragma unroll 1
  for (int k = 0; k < each && at.x < size.width; ++k) {
    function(Index{at});
    at.x += k % 2 == 0 ? gap : (2 * blockDim.x) - gap;
  }
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace detail

inline namespace PITCHKIT_KERNEL_ABI {

/// Calls `function(pk::Index)` on the GPU once for each position of `extent`, in no order. It runs as `launch` does, in
/// the context of the stream or else the current one. `function` captures views, by value, and never arrays.
template <int N, class Function>
void for_each(const Extent<N>& extent, const Function& function, OptionalStream stream = {}) {
  const detail::Traced traced("for_each");
  const Extent<3> size = detail::as_volume(extent);
  if (size.width == 0 || size.height == 0 || size.depth == 0) return;
  const int each = detail::positions_each(size);
  const std::int64_t across = ((size.width - 1) / each) + 1;
  const dim3 threads = detail::threads_for(shape(size.depth, size.height, across));
  const std::int64_t most_rows = detail::max_blocks_yz * threads.y;
  const std::int64_t most_slices = detail::max_blocks_yz * threads.z;
  const detail::GpuCall call(stream, nullptr);
  for (Index origin; origin.z < size.depth; origin.z += most_slices) {
    for (origin.y = 0; origin.y < size.height; origin.y += most_rows) {
      const Extent<3> part = shape(detail::min(size.depth - origin.z, most_slices),
                                   detail::min(size.height - origin.y, most_rows), across);
      detail::launch(call, detail::for_each_kernel<Function>, {covering(part, threads).blocks, threads}, size, origin,
                     each, function);
    }
  }
  call.finish();
}

}  // namespace PITCHKIT_KERNEL_ABI
}  // namespace pitchkit
