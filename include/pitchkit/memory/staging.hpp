// The pinned buffers through which large pageable transfers pass, and the limits on them.
#pragma once

#include <cstddef>
#include <list>
#include <mutex>
#include <pitchkit/memory/cuda_memory.hpp>
#include <pitchkit/memory/host_copy.hpp>
#include <pitchkit/runtime/event.hpp>

namespace pitchkit {

/// What `copy` may use, in the whole process, to move pageable memory faster than CUDA does.
struct StagingLimits {
  /// For one copy, its caller included: 1 to 8. With 1, no thread is started.
  int threads = detail::ForCopies::default_limit();
  /// Of pinned memory, taken 16 MiB at a time: at most 64 MiB. With less than 16, transfers are CUDA's own.
  std::size_t bytes = std::size_t{64} << 20;
};

namespace detail {

/// Pinned chunks for one transfer at a time, each with an event that says when the GPU is done with it.
/// A buffer serves only its own context, as another's may end, and free it, at any moment.
struct StagingBuffer {
  static constexpr int chunks = 4;
  static constexpr std::int64_t chunk_bytes = std::int64_t{4} << 20;
  static constexpr std::size_t bytes = chunks * chunk_bytes;

  ContextState* context = &current_context_state();
  Memory memory = allocate_pinned(bytes);
  std::uint64_t allocation = pointer_facts(memory.get()).allocation;
  Event done[chunks];
  bool is_busy = false;
  std::int64_t next_download = 0;  ///< the offset at which the last one ended

  /// Asks about the memory rather than the context, whose handle may dangle.
  [[nodiscard]] bool has_lost_its_context() const {
    const bool is_gone = pointer_facts(memory.get()).allocation != allocation;
    if (is_gone) context->destroyed = true;  // tells the events
    return is_gone;
  }
};

class StagingBuffers {
 public:
  /// An idle buffer of the current context, which is `context`; null if the limit or the system allows none.
  StagingBuffer* acquire(const ContextState& context) {
    constexpr int most_per_context = 2;  // an upload and a download fill the bus
    const std::scoped_lock lock(mutex_);
    int busy = 0;
    for (StagingBuffer& buffer : buffers_) {
      if (buffer.context != &context) continue;
      if (!std::exchange(buffer.is_busy, true)) return &buffer;
      ++busy;
    }
    buffers_.remove_if([](const StagingBuffer& buffer) { return !buffer.is_busy && buffer.has_lost_its_context(); });
    if (busy == most_per_context || held_bytes() + StagingBuffer::bytes > limit_) return nullptr;
    try {
      buffers_.emplace_back().is_busy = true;
    } catch (const OutOfMemory&) {
      return nullptr;
    }
    return &buffers_.back();
  }

  void release(StagingBuffer& buffer) {
    const std::scoped_lock lock(mutex_);
    buffer.is_busy = false;
    shrink_to_limit();
  }

  void set_limit(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    limit_ = bytes;
    shrink_to_limit();
  }

  [[nodiscard]] std::size_t limit() {
    const std::scoped_lock lock(mutex_);
    return limit_;
  }

  [[nodiscard]] std::size_t bytes_in_use() {
    const std::scoped_lock lock(mutex_);
    return held_bytes();
  }

 private:
  [[nodiscard]] std::size_t held_bytes() const { return buffers_.size() * StagingBuffer::bytes; }

  void shrink_to_limit() {
    for (auto buffer = buffers_.begin(); buffer != buffers_.end() && held_bytes() > limit_;) {
      const bool can_go = !buffer->is_busy;
      if (can_go) static_cast<void>(buffer->has_lost_its_context());
      buffer = can_go ? buffers_.erase(buffer) : std::next(buffer);
    }
  }

  std::mutex mutex_;
  std::list<StagingBuffer> buffers_;
  std::size_t limit_ = StagingLimits{}.bytes;
};

}  // namespace detail

inline StagingLimits staging_limits() {
  return {detail::immortal<detail::Threads<detail::ForCopies>>().limit,
          detail::immortal<detail::StagingBuffers>().limit()};
}

/// Applies from the next copy on, and frees buffers beyond the limit. `{.threads = 1, .bytes = 0}` switches both off.
inline void set_staging_limits(const StagingLimits& limits) {
  if (limits.threads < 1 || limits.threads > detail::ForCopies::most || limits.bytes > StagingLimits{}.bytes) {
    detail::fail<Error>("staging takes 1 to ", detail::ForCopies::most, " threads and up to ", StagingLimits{}.bytes,
                        " bytes, not ", limits.threads, " and ", limits.bytes);
  }
  detail::immortal<detail::Threads<detail::ForCopies>>().limit = limits.threads;
  detail::immortal<detail::StagingBuffers>().set_limit(limits.bytes);
}

}  // namespace pitchkit
