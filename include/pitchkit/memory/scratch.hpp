// Temporary device memory for one call.
#pragma once

#include <pitchkit/memory/device_array.hpp>
#include <pitchkit/runtime/gpu_call.hpp>

namespace pitchkit::detail {

/// An array that lives in the order of the call's stream, so it may be destroyed as soon as its users are enqueued.
/// Legal under capture.
template <class T, int N>
DeviceArray<T, N> scratch(const GpuCall& call, const Extent<N>& extent) {
  return DeviceArray<T, N>(extent, stream_ordered(call.stream()));
}

}  // namespace pitchkit::detail
