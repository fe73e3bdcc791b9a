// What works on a partition's slabs in this process: three lanes for each, and the routes between them.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <pitchkit/core/math.hpp>
#include <pitchkit/runtime/device_info.hpp>
#include <pitchkit/runtime/event.hpp>
#include <pitchkit/scale/messenger.hpp>
#include <vector>

namespace pitchkit {

/// How ghost layers travel.
enum class Transport : std::uint8_t {
  automatic,  ///< straight to their place where peer access or a CUDA-aware MPI allows, and otherwise staged
  staged,     ///< always through pinned host memory
};

namespace detail::slabs {

/// As a device: the slab lies in host memory.
inline constexpr int no_device = -1;

/// Work that runs in order: a stream of the current GPU or, by default, the calling thread.
class Lane {
 public:
  Lane() = default;
  explicit Lane(int priority) : queue_(Queue{Stream(cudaStreamNonBlocking, priority), Event()}) {}

  [[nodiscard]] bool is_stream() const { return queue_.has_value(); }
  [[nodiscard]] StreamRef stream() const { return queue_->stream; }

  /// Holds back what `later` is given from now on until this lane has done what it holds now.
  void precede(StreamRef later) {
    queue_->reached.record(stream());
    queue_->reached.hold_back(later);
  }
  void precede(const Lane& later) {
    if (is_stream()) precede(later.stream());
  }

  void synchronize() const {
    if (is_stream()) stream().synchronize();
  }

 private:
  struct Queue {
    Stream stream;
    Event reached;
  };

  std::optional<Queue> queue_;
};

/// The lanes of one slab.
struct Worker {
  Worker(int slab_index, int device_index) : slab(slab_index), device(device_index) {
    if (device == no_device) return;
    const DeviceScope scope(device);
    constexpr int urgent = -1;  // so that ghosts and edges do not queue up behind the interior's blocks
    context = &current_context_state();
    interior = Lane(0);
    outgoing = Lane(urgent);
    edges = Lane(urgent);
  }

  int slab;
  int device;
  const ContextState* context = nullptr;  ///< null on the host
  Lane interior;
  Lane outgoing;  ///< stages what other slabs need
  Lane edges;     ///< fetches the ghosts, then computes what needs them
};

/// This process's share of `slab_count` slabs: consecutive ones, from `first_slab` on.
struct Team {
  Team(int all_slabs, int first_slab, const std::vector<int>& devices, Transport route,
       std::unique_ptr<Messenger> to_others = nullptr)
      : slab_count(all_slabs), transport(route), messenger(std::move(to_others)) {
    for (const int device : devices) workers.emplace_back(first_slab++, device);
    // A GPU has few peer connections, so they go to the slabs that lie next to each other.
    for (std::size_t i = 0; i < devices.size() && transport == Transport::automatic; ++i) {
      connect(devices[i], devices[(i + 1) % devices.size()]);
    }
  }

  [[nodiscard]] bool is_local(int slab) const { return workers.front().slab <= slab && slab <= workers.back().slab; }
  [[nodiscard]] int local_index(int slab) const { return slab - workers.front().slab; }
  [[nodiscard]] Worker& worker(int slab) { return workers[local_index(slab)]; }
  [[nodiscard]] bool is_on_host() const { return workers.front().device == no_device; }

  /// Whether layers pass through host buffers between two slabs, of which at least one is local.
  [[nodiscard]] bool is_staged(int from, int to) const {
    if (transport == Transport::staged) return true;
    if (!is_local(from) || !is_local(to)) return !is_on_host() && !messenger->takes_device_memory();
    return !are_connected(workers[local_index(from)].device, workers[local_index(to)].device);
  }

  /// Whether the arrays of one can be worked on by the other.
  [[nodiscard]] bool matches(const Team& other) const {
    bool same =
        slab_count == other.slab_count && transport == other.transport && workers.size() == other.workers.size();
    for (std::size_t i = 0; same && i < workers.size(); ++i) {
      same = workers[i].slab == other.workers[i].slab && workers[i].device == other.workers[i].device;
    }
    return same;
  }

  int slab_count;
  Transport transport;
  std::unique_ptr<Messenger> messenger;  ///< null if there are no other processes
  std::vector<Worker> workers;
  std::mutex mutex;  ///< held for the length of a call

 private:
  [[nodiscard]] bool are_connected(int a, int b) const {
    bool found = a == b;
    for (const auto& pair : peers_) found = found || pair == std::pair(min(a, b), max(a, b));
    return found;
  }

  void connect(int a, int b) {
    if (are_connected(a, b) || !DeviceInfo(a).can_access_peer(b) || !DeviceInfo(b).can_access_peer(a)) return;
    enable_peer_access(a, b);
    enable_peer_access(b, a);
    peers_.emplace_back(min(a, b), max(a, b));
  }

  std::vector<std::pair<int, int>> peers_;
};

}  // namespace detail::slabs
}  // namespace pitchkit
