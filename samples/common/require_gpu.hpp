#pragma once

#include <pitchkit/runtime/device.hpp>

namespace samples {

/// Throws, with the reason, if there is no GPU.
inline void require_gpu() {
  if (pitchkit::device_count() == 0) throw pitchkit::Error("this needs a GPU: " + pitchkit::no_device_reason());
}

}  // namespace samples
