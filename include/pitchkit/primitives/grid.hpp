// One thread for each element: the grid that covers an extent, and a thread's position in it.
#pragma once

#include <vector_types.h>

#include <pitchkit/core/layout.hpp>
#include <pitchkit/core/math.hpp>

namespace pitchkit {

/// What `<<<blocks, threads, shared_bytes>>>` takes.
struct Grid {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
};

/// Whether `at` is a position of `extent`.
template <int N>
  requires(N <= 3)
PITCHKIT_HOST_DEVICE constexpr bool contains(const Extent<N>& extent, const Index& at) {
  const std::int64_t index[] = {at.x, at.y, at.z};
  for (int inner = 0; inner < N; ++inner) {
    if (index[inner] < 0 || index[inner] >= extent[N - 1 - inner]) return false;
  }
  return true;
}

#ifdef __CUDACC__
/// This block's position among those of `covering` an extent of rank `N`.
template <int N>
  requires(N <= 3)
PITCHKIT_DEVICE Index block_index() {
  if constexpr (N == 3) return {blockIdx.x, blockIdx.y, blockIdx.z};
  return {blockIdx.x, N == 2 ? (std::int64_t{blockIdx.z} * gridDim.y) + blockIdx.y : 0};
}

/// This thread's position in a grid from `covering` an extent of rank `N`. It may lie past the extent.
template <int N>
PITCHKIT_DEVICE Index thread_index() {
  const Index block = block_index<N>();
  return {(block.x * blockDim.x) + threadIdx.x, N > 1 ? (block.y * blockDim.y) + threadIdx.y : 0,
          N > 2 ? (block.z * blockDim.z) + threadIdx.z : 0};
}
#endif

#ifndef __CUDACC_RTC__
namespace detail {

/// CUDA's limit on a grid's second and third dimensions.
inline constexpr std::int64_t max_blocks_yz = 65535;

/// `extent` with sizes of 1 for the axes that it lacks. Throws `ShapeError` for a negative size.
template <int N>
Extent<3> as_volume(const Extent<N>& extent) {
  static_assert(N <= 3, "a grid has at most three axes: loop over slices for the others");
  Extent<3> volume = shape(1, 1, 1);
  for (int axis = 0; axis < N; ++axis) {
    if (extent[axis] < 0) fail<ShapeError>("the extent ", extent, " has a negative size");
    volume[3 - N + axis] = extent[axis];
  }
  return volume;
}

/// Up to 256 threads, as wide as the rows allow.
inline dim3 threads_for(const Extent<3>& size) {
  const auto fit = [](std::int64_t wanted, unsigned most) {
    unsigned threads = 1;
    while (threads < wanted && threads < most) threads *= 2;
    return threads;
  };
  const unsigned x = fit(size.width, size.height > 1 ? 128 : 256);
  const unsigned y = fit(size.height, 256 / x);
  return {x, y, fit(size.depth, min(256 / (x * y), 64U))};
}

}  // namespace detail

/// Blocks of `threads` that together have a thread for each element; none for an empty extent. An image's rows go on
/// in the grid's third dimension, so CUDA does not limit them. Throws `ShapeError` for a volume of more than 65535
/// blocks in height or depth, or for threads along an axis that the extent lacks.
template <int N>
Grid covering(const Extent<N>& extent, dim3 threads) {
  const Extent<3> size = detail::as_volume(extent);
  if (threads.x == 0 || threads.y == 0 || threads.z == 0 || (N < 2 && threads.y > 1) || (N < 3 && threads.z > 1)) {
    detail::fail<ShapeError>("blocks of ", threads.x, 'x', threads.y, 'x', threads.z, " threads cannot cover ", extent);
  }
  if (size.width == 0 || size.height == 0 || size.depth == 0) return {0, threads};
  const std::int64_t across = ((size.width - 1) / threads.x) + 1;
  const std::int64_t down = ((size.height - 1) / threads.y) + 1;
  const std::int64_t deep = N == 3 ? ((size.depth - 1) / threads.z) + 1 : ((down - 1) / detail::max_blocks_yz) + 1;
  const std::int64_t rows = N == 3 ? down : ((down - 1) / deep) + 1;
  if (across > std::numeric_limits<int>::max() || detail::max(rows, deep) > detail::max_blocks_yz) {
    detail::fail<ShapeError>(extent, " needs a grid of ", across, 'x', rows, 'x', deep,
                             " blocks, past CUDA's limit of 2147483647x65535x65535: use for_each, or work in parts");
  }
  return {{static_cast<unsigned>(across), static_cast<unsigned>(rows), static_cast<unsigned>(deep)}, threads};
}

/// The same, with blocks that suit the extent.
template <int N>
Grid covering(const Extent<N>& extent) {
  return pitchkit::covering(extent, detail::threads_for(detail::as_volume(extent)));
}
#endif

}  // namespace pitchkit
