// `Offload`: pipelines from host memory to host memory, through one GPU or several.
#pragma once

#include <pitchkit/scale/offload_backend.cuh>
#include <pitchkit/scale/offload_dispatcher.hpp>
#include <pitchkit/scale/offload_lane.hpp>
#include <pitchkit/scale/offload_request.hpp>
#include <vector>

namespace pitchkit {

struct OffloadOptions {
  /// The GPUs to use; one may be listed more than once. If empty, the current context.
  std::vector<int> devices{};
  /// The most device memory to take on each GPU, in bytes, scratch included. Only what the strips need is taken.
  std::size_t budget = std::size_t{1} << 30;
};

/// What an `Offload` holds and has done on one of its listed devices.
struct OffloadUsage {
  std::size_t device_bytes;
  std::size_t pinned_bytes;
  std::int64_t strips;
};

/// Cuts host data into strips and overlaps their upload, kernels and download. It owns streams, buffers and a thread
/// for each listed device. Any number of threads may use it at once. Its end finishes the work that was submitted.
///
/// Operands are those of `pk::run`, in pageable, pinned or mapped memory, and the result is bit-equal to that of one
/// `run` on a GPU. Calls that share memory take effect in the order in which they were made.
class Offload {
 public:
  /// Throws `CudaError` if a device cannot be started, and `OutOfMemory` if a thread cannot.
  explicit Offload(const OffloadOptions& options = {}) : context_(first_context(options)) {
    const std::vector<int>& devices = options.devices;
    std::int64_t most_lanes = 1;  // on one GPU
    for (const int device : devices) {
      most_lanes = detail::max<std::int64_t>(most_lanes, std::count(devices.begin(), devices.end(), device));
    }
    budget_ = {static_cast<std::int64_t>(detail::min<std::size_t>(options.budget, to_the_end)),
               most_lanes * detail::GpuLane::slots};
    for (std::size_t lane = 0; lane == 0 || lane < devices.size(); ++lane) {
      dispatcher_.add_lane(lane == 0 ? context_ : ContextRef::primary(devices[lane]), budget_.bytes / budget_.strips);
    }
  }

  /// Has finished when it returns. Before anything is written it throws `ShapeError` as `pk::run` does, and
  /// `OutOfMemory`, with the size needed, if the budget is too small. After a later failure the destination is
  /// incomplete. Leave `Backend` alone: it keeps apart the kernels of files built for different GPUs.
  template <class Backend = detail::GpuBackend, class... Stages, class Source, class Destination>
  void run(const Pipeline<Stages...>& pipeline, const Source& source, Destination&& destination) {
    const detail::Traced traced("Offload::run");
    if (const auto task = prepare<Backend>(pipeline, source, destination)) dispatcher_.run(task);
  }

  /// Also reports progress, as `Pending::wait` does.
  template <class Backend = detail::GpuBackend, class... Stages, class Source, class Destination>
  void run(const Pipeline<Stages...>& pipeline, const Source& source, Destination&& destination,
           std::invocable<double> auto&& on_progress) {
    const detail::Traced traced("Offload::run");
    submit<Backend>(pipeline, source, destination).wait(on_progress);
  }

  /// Checks the call as `run` does, queues it and returns. The pipeline may be destroyed at once. Until the work is
  /// ready, the source must stay as it is and the destination must be left alone.
  template <class Backend = detail::GpuBackend, class... Stages, class Source, class Destination>
  [[nodiscard]] Pending submit(const Pipeline<Stages...>& pipeline, Source&& source, Destination&& destination) {
    const detail::Traced traced("Offload::submit");
    auto task = prepare<Backend>(pipeline, source, destination);
    static_assert(!is_temporary_array<Source> && !is_temporary_array<Destination>,
                  "a temporary array would be gone before the work is done: give it a name first");
    if (task) dispatcher_.submit(task);
    return Pending(std::move(task));
  }

  /// One entry for each listed device.
  [[nodiscard]] std::vector<OffloadUsage> usage() const {
    std::vector<OffloadUsage> all;
    dispatcher_.for_each_lane([&](const detail::GpuLane& lane, std::int64_t strips) {
      all.push_back(
          {static_cast<std::size_t>(lane.device_bytes()), static_cast<std::size_t>(lane.pinned_bytes()), strips});
    });
    return all;
  }

 private:
  template <class Operand>
  static constexpr bool is_temporary_array = !std::is_reference_v<Operand> && !std::is_copy_constructible_v<Operand>;

  static ContextRef first_context(const OffloadOptions& options) {
    return options.devices.empty() ? ContextRef::current() : ContextRef::primary(options.devices.front());
  }

  /// Waits for the caller's default stream too, which may still be using a pinned operand.
  template <class Backend, class Stages, class Source, class Destination>
  std::shared_ptr<detail::Task> prepare(const Stages& pipeline, const Source& source, Destination& destination) const {
    CUcontext callers = detail::current_context_handle();
    const ContextScope scope(callers != nullptr ? callers : context_.get());
    auto task = detail::make_task<Backend>(pipeline, source, destination, budget_, dispatcher_.is_busy());
    if (task) StreamRef().synchronize();
    return task;
  }

  ContextRef context_;
  detail::StripBudget budget_{};
  detail::Dispatcher<detail::GpuLane> dispatcher_;
};

}  // namespace pitchkit
