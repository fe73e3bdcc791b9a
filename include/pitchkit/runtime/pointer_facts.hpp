// What the driver knows about an address.
#pragma once

#include <cstdint>
#include <pitchkit/runtime/driver.hpp>

namespace pitchkit::detail {

struct PointerFacts {
  CUcontext context = nullptr;   ///< null for pageable memory and for memory from a pool
  unsigned memory_type = 0;      ///< a `CUmemorytype`; 0 for pageable memory
  int device = 0;                ///< the GPU that holds the memory
  void* device_alias = nullptr;  ///< where the current context's kernels find it; null if they cannot
  std::uint64_t allocation = 0;  ///< names the allocation, and is never used again; 0 for pageable memory

  [[nodiscard]] bool is_pageable() const { return memory_type == 0; }
  [[nodiscard]] bool is_on_device() const { return memory_type == CU_MEMORYTYPE_DEVICE; }
};

/// Legal under capture and for any address. Memory that is gone, also at exit, looks pageable.
inline PointerFacts pointer_facts(const void* pointer) {
  PointerFacts facts;
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_CONTEXT, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                 CU_POINTER_ATTRIBUTE_BUFFER_ID};
  void* values[] = {static_cast<void*>(&facts.context), &facts.memory_type, &facts.device,
                    static_cast<void*>(&facts.device_alias), &facts.allocation};
  const CUresult status =
      driver().get_pointer_attributes(std::size(names), names, values, reinterpret_cast<CUdeviceptr>(pointer));
  return status == CUDA_SUCCESS ? facts : PointerFacts{};
}

}  // namespace pitchkit::detail
