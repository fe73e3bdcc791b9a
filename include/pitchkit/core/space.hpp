// Memory spaces: who can reach a view's elements.
#pragma once

#include <pitchkit/core/config.hpp>

namespace pitchkit {

enum class Space : std::uint8_t {
  host,    ///< any host memory; taken to be pageable
  pinned,  ///< page-locked host memory, which copies reach without the CPU
  mapped,  ///< page-locked host memory that kernels may read and write too
  device,  ///< a GPU's own memory
};

PITCHKIT_HOST_DEVICE constexpr bool cpu_can_access(Space space) { return space != Space::device; }

PITCHKIT_HOST_DEVICE constexpr bool gpu_can_access(Space space) {
  return space == Space::device || space == Space::mapped;
}

/// Whether memory of space `from` keeps every promise that space `to` makes.
PITCHKIT_HOST_DEVICE constexpr bool converts_to(Space from, Space to) {
  return from == to || from == Space::mapped || (from == Space::pinned && to == Space::host);
}

}  // namespace pitchkit
