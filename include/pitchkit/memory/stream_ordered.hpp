// Device memory that is allocated and freed in the order of a stream.
#pragma once

#include <concepts>
#include <cstddef>
#include <pitchkit/memory/cuda_memory.hpp>
#include <pitchkit/memory/pool.hpp>
#include <pitchkit/runtime/gpu_call.hpp>
#include <thread>

namespace pitchkit {

/// A source of device memory aligned to 256 bytes, with the two calls of RMM's resources. They are made with the
/// stream's context current. `allocate` throws or returns null if it cannot; `deallocate` must not throw.
template <class Allocator>
concept DeviceAllocator = requires(Allocator& allocator, void* data, std::size_t bytes, cudaStream_t stream) {
  { allocator.allocate(bytes, stream) } -> std::convertible_to<void*>;
  allocator.deallocate(data, bytes, stream);
};

namespace detail {

struct PoolAllocator {
  static void* allocate(std::size_t bytes, cudaStream_t stream) {
    cudaMemPool_t pool = immortal<Pools>().get(current_context_state().device);
    void* data = nullptr;
    check_allocation(cudaMallocFromPoolAsync(&data, bytes, pool, stream), bytes, "pooled device memory");
    return data;
  }

  static void deallocate(void* data, std::size_t /*bytes*/, cudaStream_t stream) {
    discard(cudaFreeAsync(data, stream));
  }
};

/// Memory from `allocator`, given back in the order of the call's stream.
template <DeviceAllocator Allocator>
Memory allocate_in_order(const GpuCall& call, Allocator& allocator, std::size_t bytes) {
  void* const data = allocator.allocate(bytes, call.stream());
  if (data == nullptr) fail<OutOfMemory>("allocating ", bytes, " bytes: the allocator has none");
  return {data, [&allocator, bytes, stream = call.stream(), &context = call.context(),
                 thread = std::this_thread::get_id()](void* memory) {
            if (!context.is_alive()) {  // the stream is gone, but a pool's memory is not
              if constexpr (std::same_as<Allocator, PoolAllocator>) discard(cudaFree(memory));
              return;
            }
            release_in(context.handle, [&] {
              // Another thread's per-thread stream has no name here, but the legacy stream waits for it.
              const bool is_nameless = stream == cudaStreamPerThread && thread != std::this_thread::get_id();
              allocator.deallocate(memory, bytes, is_nameless ? cudaStreamLegacy : stream);
              return cudaSuccess;
            });
          }};
}

}  // namespace detail

/// What `stream_ordered` gives to a `DeviceArray`.
template <DeviceAllocator Allocator>
struct StreamOrdered {
  StreamRef stream;
  Allocator* allocator;
};

/// Makes an array that is valid in the order of `stream`, from `allocator`. Neither making nor freeing it waits.
/// Both must outlive the array, and the stream must be made to wait for any other that still uses it at its end.
template <DeviceAllocator Allocator>
StreamOrdered<Allocator> stream_ordered(StreamRef stream, Allocator& allocator) {
  return {stream, &allocator};
}

/// The same from pitchkit's pool, which keeps freed memory until `release_pooled_memory`. Legal under capture.
inline StreamOrdered<detail::PoolAllocator> stream_ordered(StreamRef stream) {
  return stream_ordered(stream, detail::immortal<detail::PoolAllocator>());
}

}  // namespace pitchkit
