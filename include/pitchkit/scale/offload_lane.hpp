// The streams and buffers with which `Offload` takes strips through one GPU.
#pragma once

#include <pitchkit/memory/cuda_calls.hpp>
#include <pitchkit/memory/device_array.hpp>
#include <pitchkit/memory/host_copy.hpp>
#include <pitchkit/scale/offload_task.hpp>

namespace pitchkit::detail {

/// Each slot takes one strip at a time, up, through the kernels and down on a stream of its own, so that one slot's
/// upload overlaps with another's download. A staged plane has the same place in a slot's pinned and device buffers.
/// One thread at a time may use a lane.
class GpuLane {
 public:
  /// With four, the streams hold each other up and the bus idles for a tenth of the time.
  static constexpr int slots = 8;

  /// No strip may need more than `most_slot_bytes`.
  GpuLane(ContextRef context, std::int64_t most_slot_bytes)
      : GpuLane(context, most_slot_bytes / Footprint::alignment * Footprint::alignment, ContextScope(context)) {}

  /// Any thread may ask.
  [[nodiscard]] std::int64_t device_bytes() const { return slots * device_.slot_bytes; }
  [[nodiscard]] std::int64_t pinned_bytes() const { return slots * pinned_.slot_bytes; }

  /// Sends a strip on its way. If that throws, nothing of it is in flight.
  void start(int index, const Task& task, std::int64_t step) {
    const ContextScope scope(context_);
    const RelaxedCapture relaxed;
    make_room(task);
    Slot& slot = slots_[index];
    slot.pinned = pinned_.memory;
    slot.staging = pinned_.of(index);
    try {
      enqueue(task, step, device_.of(index), slot);
    } catch (...) {
      discard(cudaStreamSynchronize(slot.stream.get()));
      throw;
    }
  }

  /// Waits for the strip, and brings its results home.
  void finish(int index, const Task& task, std::int64_t step) {
    const RelaxedCapture relaxed;
    Slot& slot = slots_[index];
    const Memory pinned = std::move(slot.pinned);
    slot.stream.synchronize();
    if (!task.is_staged()) return;
    task.for_each_download(step, slot.staging, [&](const ByteStack& from, const ByteStack& to, bool is_staged) {
      // The strips of a larger result would only push each other out of the caches.
      if (is_staged) copy_on_threads(byte_copy(from, to), task.steps() > 1 ? copy_rows_for_gpu : copy_rows);
    });
  }

 private:
  struct Slot {
    Stream stream{cudaStreamNonBlocking};
    Memory pinned;  ///< keeps `staging` while the lane moves on to a larger buffer
    std::byte* staging = nullptr;
  };

  /// One allocation, in equal parts for the slots.
  struct Buffers {
    Memory memory;
    std::atomic<std::int64_t> slot_bytes = 0;

    [[nodiscard]] std::byte* of(int slot) const { return static_cast<std::byte*>(memory.get()) + (slot * slot_bytes); }

    /// Frees before it allocates, and grows by half at least, so that rising sizes seldom come here.
    void grow(std::int64_t needed, std::int64_t most, Memory (*allocate)(std::size_t)) {
      const std::int64_t bytes = clamp(round_up(slot_bytes.exchange(0) * 3 / 2, Footprint::alignment), needed, most);
      memory.reset();
      memory = allocate(slots * bytes);
      slot_bytes = bytes;
    }
  };

  GpuLane(ContextRef context, std::int64_t most_slot_bytes, const ContextScope& /*for_the_streams*/)
      : context_(context), most_slot_bytes_(most_slot_bytes) {}

  void make_room(const Task& task) {
    const StripPlan& plan = task.plan();
    if (plan.reserved_bytes() > device_.slot_bytes) {
      for (const Slot& slot : slots_) slot.stream.synchronize();
      device_.grow(plan.reserved_bytes(), most_slot_bytes_, allocate_device);
    }
    if (task.is_staged() && plan.plane_bytes() > pinned_.slot_bytes) {
      pinned_.grow(plan.plane_bytes(), most_slot_bytes_, allocate_pinned);
    }
  }

  static void enqueue(const Task& task, std::int64_t step, std::byte* device, const Slot& slot) {
    cudaStream_t stream = slot.stream.get();
    const auto in_staging = [&](const ByteStack& on_device) {
      return ByteStack::unchecked(slot.staging + (on_device.data() - device), on_device.layout());
    };
    const auto cross_bus = [&](const ByteStack& from, const ByteStack& to) {
      enqueue_calls(CopyPlan(byte_copy(from, to), Space::pinned, Space::device, false), stream);  // either way
    };
    task.for_each_upload(step, device, [&](const ByteStack& from, const ByteStack& to, bool is_staged) {
      if (is_staged) copy_on_threads(byte_copy(from, in_staging(to)), copy_rows_for_gpu);
      cross_bus(is_staged ? in_staging(to) : from, to);
    });
    task.compute(step, device, stream);
    task.for_each_download(step, device, [&](const ByteStack& from, const ByteStack& to, bool is_staged) {
      cross_bus(from, is_staged ? in_staging(from) : to);
    });
  }

  ContextRef context_;
  std::int64_t most_slot_bytes_;
  Buffers device_;
  Buffers pinned_;
  Slot slots_[slots];
};

}  // namespace pitchkit::detail
