// Fills ghost layers, by every route: a direct or staged copy within the process, or a message to another.
#pragma once

#include <pitchkit/memory/cuda_calls.hpp>
#include <pitchkit/memory/host_copy.hpp>
#include <pitchkit/scale/slab_store.hpp>
#include <pitchkit/scale/team_call.hpp>

namespace pitchkit::detail::slabs {

/// One array's exchange, in two halves, between which the caller starts the work that needs no ghosts.
class Exchange {
 public:
  /// Starts what it can without waiting.
  Exchange(TeamCall& call, const Store& store, const Halo& halo) : call_(call), store_(store) {
    Team& team = call.team();
    for (const Transfer& transfer : store.local_transfers(halo)) {
      const bool stays_here = team.is_local(transfer.from) && team.is_local(transfer.to);
      if (is_staged(transfer) && team.is_local(transfer.from)) {
        Lane& outgoing = call.lane(transfer.from, &Worker::outgoing);
        copy(outgoing, transfer, source(transfer), store.staging(transfer));
        if (stays_here) outgoing.precede(call.lane(transfer.to, &Worker::edges));
      }
      if (stays_here) {
        deliver(transfer);
      } else {
        messages_.push_back(transfer);
      }
    }
    if (team.is_on_host()) start_messages();
  }

  /// Waits for the messages of other processes, if any. What each slab's `edges` lane gets next finds its ghosts.
  void finish() {
    if (messages_.empty()) return;
    Team& team = call_.team();
    std::optional<ContextScope> scope;  // a CUDA-aware MPI works in the current context
    if (!team.is_on_host()) {
      const Worker& worker = team.workers.front();
      scope.emplace(worker.context->handle);
      call_.lane(worker.slab, &Worker::outgoing).synchronize();  // what is sent is ready
      call_.lane(worker.slab, &Worker::edges).synchronize();     // what is overwritten has been read
      start_messages();
    }
    team.messenger->wait();
    for (const Transfer& transfer : messages_) {
      if (team.is_local(transfer.to) && is_staged(transfer)) deliver(transfer);
    }
  }

 private:
  [[nodiscard]] bool is_staged(const Transfer& transfer) const {
    return call_.team().is_staged(transfer.from, transfer.to);
  }
  [[nodiscard]] std::byte* source(const Transfer& transfer) const {
    return store_.address(transfer.from, transfer.layers.begin);
  }
  [[nodiscard]] std::byte* ghosts(const Transfer& transfer) const { return store_.address(transfer.to, transfer.at); }

  void copy(const Lane& lane, const Transfer& transfer, const std::byte* from, std::byte* to) const {
    const ByteCopy bytes{from, to, store_.bytes(transfer.layers)};
    if (!lane.is_stream()) return copy_on_host(bytes);
    const GpuCall call(lane.stream(), nullptr);
    enqueue_call(bytes, call.stream());
  }

  /// The last leg of a transfer.
  void deliver(const Transfer& transfer) const {
    const std::byte* from = is_staged(transfer) ? store_.staging(transfer) : source(transfer);
    copy(call_.lane(transfer.to, &Worker::edges), transfer, from, ghosts(transfer));
  }

  void start_messages() const {
    const Team& team = call_.team();
    for (const Transfer& transfer : messages_) {
      const std::int64_t bytes = store_.bytes(transfer.layers);
      if (team.is_local(transfer.to)) {
        team.messenger->receive(is_staged(transfer) ? store_.staging(transfer) : ghosts(transfer), bytes,
                                transfer.from);
      } else {
        team.messenger->send(is_staged(transfer) ? store_.staging(transfer) : source(transfer), bytes, transfer.to);
      }
    }
  }

  TeamCall& call_;
  const Store& store_;
  std::vector<Transfer> messages_;
};

}  // namespace pitchkit::detail::slabs
