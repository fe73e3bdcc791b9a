// Temporary device memory for one call.
#pragma once

#include <pitchkit/memory/device_array.hpp>
#include <pitchkit/runtime/gpu_call.hpp>

namespace pitchkit::detail {

/// Hands out a block of device memory from its start on, and takes nothing back. A `DeviceAllocator`.
class ScratchArena {
 public:
  static constexpr std::size_t alignment = 256;

  ScratchArena(std::byte* data, std::size_t bytes) : next_(data), left_(bytes) {}

  void* allocate(std::size_t bytes, cudaStream_t /*stream*/) {
    const std::size_t taken = round_up(bytes, alignment);
    if (taken > left_) return nullptr;
    left_ -= taken;
    return std::exchange(next_, next_ + taken);
  }

  void deallocate(void* /*data*/, std::size_t /*bytes*/, cudaStream_t /*stream*/) {}

 private:
  std::byte* next_;
  std::size_t left_;
};

/// An array that lives in the order of the call's stream, so it may be destroyed as soon as its users are enqueued.
/// Legal under capture.
template <class T, int N>
DeviceArray<T, N> scratch(const GpuCall& call, const Extent<N>& extent) {
  if (ScratchArena* const arena = call.arena()) return DeviceArray<T, N>(extent, stream_ordered(call.stream(), *arena));
  return DeviceArray<T, N>(extent, stream_ordered(call.stream()));
}

}  // namespace pitchkit::detail
