// What must hold on any partition. Compiled once for the host and once for GPUs, and run in one process and under MPI.
#pragma once

#include <pitchkit/scale/partition.hpp>

namespace pk = pitchkit;

/// Every process checks its own slabs against one whole array in the same kind of memory.
template <pk::Space S>
struct Cases {
  void volumes() const;
  void images_and_batches() const;
  void zipped_planes() const;
  void ghost_layers() const;
  void heat_steps() const;
  void heat_converges() const;
  void refusals() const;

  /// Only enqueues on GPUs; `captures` replays a graph of it instead.
  void enqueued(bool captures) const;

  void all() const {
    volumes();
    images_and_batches();
    zipped_planes();
    ghost_layers();
    heat_steps();
    refusals();
  }

  pk::Partition<S> partition;
};

template <pk::Space S>
Cases(pk::Partition<S>) -> Cases<S>;

/// A specialisation, as g++ 12 and 16 give a constrained member different symbols, and nvcc may use the older one.
template <>
void Cases<pk::Space::device>::enqueued(bool captures) const;
