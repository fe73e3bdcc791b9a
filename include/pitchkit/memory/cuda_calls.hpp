// A plan's CUDA calls.
#pragma once

#include <cstddef>
#include <pitchkit/memory/copy_plan.hpp>
#include <pitchkit/runtime/check.hpp>

namespace pitchkit::detail {

/// Either side of a copy of at most two axes, as `cudaMemcpy3D` describes it.
inline cudaPitchedPtr pitched_pointer(const ByteCopy& copy, const void* data, std::int64_t CopyAxis::* stride) {
  const std::int64_t pitch = copy.rank > 0 ? copy.axes[0].*stride : copy.row_bytes;
  const std::int64_t slice_rows = copy.rank > 1 ? copy.axes[1].*stride / pitch : copy.rows();
  return {const_cast<void*>(data), static_cast<std::size_t>(pitch), static_cast<std::size_t>(copy.row_bytes),
          static_cast<std::size_t>(slice_rows)};
}

/// `cudaMemcpy3DParms` or `cudaMemcpy3DPeerParms` for a copy of at most two axes.
template <class Parameters>
Parameters memcpy3d_parameters(const ByteCopy& copy) {
  Parameters parameters{};
  parameters.srcPtr = pitched_pointer(copy, copy.src, &CopyAxis::src_stride);
  parameters.dstPtr = pitched_pointer(copy, copy.dst, &CopyAxis::dst_stride);
  parameters.extent = {static_cast<std::size_t>(copy.row_bytes), static_cast<std::size_t>(copy.rows() / copy.parts(1)),
                       static_cast<std::size_t>(copy.parts(1))};
  return parameters;
}

inline void enqueue_call(const ByteCopy& copy, cudaStream_t stream) {
  const auto width = static_cast<std::size_t>(copy.row_bytes);
  if (copy.rank == 0) return check(cudaMemcpyAsync(copy.dst, copy.src, width, cudaMemcpyDefault, stream), "cudaMemcpy");
  auto call = memcpy3d_parameters<cudaMemcpy3DParms>(copy);
  call.kind = cudaMemcpyDefault;
  if (copy.rank == 2) return check(cudaMemcpy3DAsync(&call, stream), "cudaMemcpy3D");
  check(cudaMemcpy2DAsync(copy.dst, call.dstPtr.pitch, copy.src, call.srcPtr.pitch, width, call.extent.height,
                          call.kind, stream),
        "cudaMemcpy2D");
}

inline void enqueue_calls(const CopyPlan& plan, cudaStream_t stream) {
  for (std::int64_t index = 0, calls = plan.call_count(); index < calls; ++index)
    enqueue_call(plan.call(index), stream);
}

/// The calls that name both GPUs, which memory from a pool needs.
inline void enqueue_peer_calls(const CopyPlan& plan, int src_device, int dst_device, cudaStream_t stream) {
  for (std::int64_t index = 0, calls = plan.call_count(); index < calls; ++index) {
    const ByteCopy copy = plan.call(index);
    auto call = memcpy3d_parameters<cudaMemcpy3DPeerParms>(copy);
    call.srcDevice = src_device;
    call.dstDevice = dst_device;
    check(copy.rank == 0 ? cudaMemcpyPeerAsync(copy.dst, dst_device, copy.src, src_device, call.extent.width, stream)
                         : cudaMemcpy3DPeerAsync(&call, stream),
          "copying between GPUs");
  }
}

}  // namespace pitchkit::detail
