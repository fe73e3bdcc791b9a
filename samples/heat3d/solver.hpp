// The heat equation on any number of GPUs, ranks or host slabs.
#pragma once

#include <pitchkit/partition.hpp>
#include <utility>

#include "heat3d/heat_step.hpp"

namespace heat {

inline constexpr double rate = 0.125;

/// The steps in one pass over memory, and so the depth of the halo that is exchanged for it.
inline constexpr int fused_steps = 4;

template <class T, pitchkit::Space S>
struct Solver {
  Solver(const pitchkit::Extent<3>& extent, const pitchkit::Partition<S>& partition)
      : field(extent, partition, fused_steps), next(extent, partition, fused_steps) {}

  /// Takes a stream, or none, as `pitchkit::run` does.
  void advance(int steps, const auto&... stream) {
    const auto pass = [&](const auto& pipeline) {
      pitchkit::run(pipeline, field, next, stream...);
      std::swap(field, next);
    };
    const auto one_step = step(static_cast<T>(rate));
    for (int i = 0; i < steps / fused_steps; ++i) pass(pitchkit::repeat<fused_steps>(one_step));
    for (int i = 0; i < steps % fused_steps; ++i) pass(one_step);
  }

  pitchkit::PartitionedArray<T, 3, S> field;
  pitchkit::PartitionedArray<T, 3, S> next;
};

}  // namespace heat
