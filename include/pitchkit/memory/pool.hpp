// The pools behind stream-ordered arrays, one for each GPU.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <mutex>
#include <pitchkit/runtime/device.hpp>
#include <pitchkit/runtime/immortal.hpp>

namespace pitchkit {
namespace detail {

/// pitchkit's own, so that the settings of CUDA's default pools stay the application's. A pool belongs to its GPU,
/// not to a context, and outlives a reset.
class Pools {
 public:
  /// Makes the pool on first use. Legal under capture.
  cudaMemPool_t get(int device) {
    const std::scoped_lock lock(mutex_);
    cudaMemPool_t& pool = pools_[device];
    if (pool == nullptr) pool = create(device);
    return pool;
  }

  /// Gives back to the driver what no array holds.
  void trim(int device) {
    const std::scoped_lock lock(mutex_);
    if (cudaMemPool_t pool = pools_[device]) check(cudaMemPoolTrimTo(pool, 0), "cudaMemPoolTrimTo");
  }

 private:
  static cudaMemPool_t create(int device) {
    const RelaxedCapture relaxed;
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
    std::uint64_t keep_everything = std::numeric_limits<std::uint64_t>::max();
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything), "cudaMemPoolSetAttribute");
    return pool;
  }

  std::mutex mutex_;
  std::map<int, cudaMemPool_t> pools_;
};

}  // namespace detail

/// Waits for the current context, then gives the memory that its GPU's pool keeps for reuse back to the driver.
inline void release_pooled_memory() {
  ContextRef::current().synchronize();
  detail::immortal<detail::Pools>().trim(current_device());
}

}  // namespace pitchkit
