// Values from a warp's other lanes. All 32 lanes must call these together, and `blockDim.x` must be a
// multiple of 32.
#pragma once

#include <pitchkit/primitives/pixel_run.cuh>

namespace pitchkit {

PITCHKIT_DEVICE int lane_index() { return static_cast<int>(threadIdx.x) % warp_size; }

/// `value` as the lane `offset` places on has it. Lanes without such a neighbour get their own.
template <class T>
PITCHKIT_DEVICE T from_lane(const T& value, int offset) {
  auto packed = pack(Run<T, 1>{{value}});
  PITCHKIT_UNROLL
  for (std::uint32_t& word : packed.words) {
    word = offset < 0 ? __shfl_up_sync(~0U, word, -offset) : __shfl_down_sync(~0U, word, offset);
  }
  return packed[0];
}

/// A lane's run of a row that the warp holds side by side, with `Radius` pixels more on each side.
template <int Radius, class T, int Count>
PITCHKIT_DEVICE Run<T, Count + (2 * Radius)> with_halo(const Run<T, Count>& run) {
  return make_run<Count + (2 * Radius)>([&](int i) {
    const int from_far_left = i - Radius + (Radius * Count);
    const int offset = (from_far_left / Count) - Radius;
    return offset == 0 ? run[from_far_left % Count] : from_lane(run[from_far_left % Count], offset);
  });
}

}  // namespace pitchkit
