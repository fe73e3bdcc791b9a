// One public call's stay on a GPU.
#pragma once

#include <optional>
#include <pitchkit/runtime/pointer_facts.hpp>
#include <pitchkit/runtime/stream.hpp>

namespace pitchkit::detail {

/// The context in which to work on memory; null if the current one will do.
inline CUcontext context_for(const PointerFacts& memory) {
  if (!memory.is_on_device()) return nullptr;
  if (memory.context != nullptr) return memory.context;
  // A pool belongs to no context, so any on its GPU will do.
  const bool is_on_that_device = current_context_handle() != nullptr && current_context_state().device == memory.device;
  return is_on_that_device ? nullptr : ContextRef::primary(memory.device).get();
}

/// Enters the context of the stream, or for a default stream that of the data, and brings back the caller's at its
/// end. Legal under capture.
class GpuCall {
 public:
  /// `data` is an address in one of the call's operands, or null for the current context.
  GpuCall(OptionalStream stream, const void* data) : GpuCall(stream) {
    enter(stream_.is_default() && data != nullptr ? context_for(pointer_facts(data)) : nullptr);
  }

  /// For operands whose context is known.
  GpuCall(OptionalStream stream, ContextRef data_context) : GpuCall(stream) { enter(data_context.get()); }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }
  [[nodiscard]] const DeviceLimits& limits() const { return context_->limits; }
  [[nodiscard]] ContextState& context() const { return *context_; }

  /// Throws `Error` if `data` is device memory that this context's kernels cannot reach; they would end the context.
  void check_reaches(const void* data) const {
    const PointerFacts memory = pointer_facts(data);
    if (memory.is_on_device() && memory.device_alias == nullptr) {
      fail<Error>("the memory at ", data, " belongs to another context, on GPU ", memory.device,
                  ", than this call's, on GPU ", context_->device,
                  ": copy it over, or use a stream of its own context");
    }
  }

  /// Whether the caller gave no stream.
  [[nodiscard]] bool is_blocking() const { return is_blocking_; }

  /// Waits for the work if the caller gave no stream.
  void finish() const {
    if (is_blocking_) stream_.synchronize();
  }

 private:
  explicit GpuCall(OptionalStream stream) : stream_(stream.value_or(StreamRef())), is_blocking_(!stream) {}

  void enter(CUcontext data_context) {
    CUcontext wanted = stream_.is_default() ? data_context : stream_.context().get();
    if (wanted != nullptr && wanted != current_context_handle()) scope_.emplace(wanted);
    context_ = &current_context_state();
  }

  StreamRef stream_;
  bool is_blocking_;
  std::optional<ContextScope> scope_;
  ContextState* context_ = nullptr;
};

}  // namespace pitchkit::detail
