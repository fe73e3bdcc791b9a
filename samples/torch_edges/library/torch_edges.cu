// The edge chain as a C function of two DLPack tensors, for any framework that can call one.
#include <pitchkit/interop/dlpack.hpp>
#include <pitchkit/pitchkit.cuh>

namespace pk = pitchkit;

/// Enqueues the edges of one 8-bit image on `stream`. Both tensors stay the caller's. Returns null, or else what went
/// wrong, which is valid until this thread's next call.
extern "C" const char* pitchkit_edges(const DLManagedTensorVersioned* source,
                                      const DLManagedTensorVersioned* destination, cudaStream_t stream) noexcept {
  try {
    static const auto detect = pk::gaussian<7>() | pk::sobel() | pk::magnitude() | pk::saturate<std::uint8_t>();
    pk::run(detect, pk::from_dlpack<const std::uint8_t, 2>(*source), pk::from_dlpack<std::uint8_t, 2>(*destination),
            stream);
    return nullptr;
  } catch (const std::exception& error) {
    thread_local std::string message;
    message = error.what();
    return message.c_str();
  }
}
