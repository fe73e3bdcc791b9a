// Events, which order streams, and a timer made of two.
#pragma once

#include <pitchkit/runtime/gpu_call.hpp>

namespace pitchkit {

/// Owns a marker that can be put into any stream of the current context. Until then it counts as reached.
class Event {
 public:
  /// `flags` are those of `cudaEventCreateWithFlags`.
  explicit Event(unsigned flags)
      : event_("creating an event", [=](cudaEvent_t* event) { return cudaEventCreateWithFlags(event, flags); }) {}
  Event() : Event(cudaEventDisableTiming) {}

  [[nodiscard]] cudaEvent_t get() const { return event_.get(); }

  /// Moves the marker behind what `stream` holds now.
  void record(StreamRef stream = {}) {
    const detail::GpuCall call(stream, ContextRef(event_.context()));
    detail::check(cudaEventRecord(get(), call.stream()), "recording an event");
  }

  /// Holds back what `stream` is given from now on until the marker is reached. The stream may be another GPU's.
  void hold_back(StreamRef stream) const {
    const detail::GpuCall call(stream, nullptr);
    detail::check(cudaStreamWaitEvent(call.stream(), get(), 0), "making a stream wait for an event");
  }

  /// Waits until the marker is reached.
  void synchronize() const {
    const ContextScope scope(event_.context());
    detail::check(cudaEventSynchronize(get()), "waiting for an event");
  }

  [[nodiscard]] bool is_reached() const {
    const ContextScope scope(event_.context());
    const cudaError_t status = cudaEventQuery(get());
    if (status != cudaErrorNotReady) detail::check(status, "querying an event");
    return status == cudaSuccess;
  }

 private:
  detail::Owned<cudaEvent_t, cudaEventDestroy> event_;
};

/// Times the work of one stream on the GPU's clock, from its construction on.
class Timer {
 public:
  explicit Timer(StreamRef stream = {}) : Timer(stream, ContextScope(stream.context())) {}

  void restart() { start_.record(stream_); }

  /// The microseconds from the start to the end of what the stream holds now. Waits for that.
  [[nodiscard]] double elapsed_us() {
    const ContextScope scope(stream_.context());
    stop_.record(stream_);
    stop_.synchronize();
    float milliseconds = 0;
    detail::check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "cudaEventElapsedTime");
    return 1e3 * milliseconds;
  }

 private:
  Timer(StreamRef stream, const ContextScope& /*of_the_stream*/) : stream_(stream) { restart(); }

  StreamRef stream_;
  Event start_{cudaEventDefault};
  Event stop_{cudaEventDefault};
};

}  // namespace pitchkit
