// A warp's walk down a strip: push a row, get a row.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <pitchkit/core/math.hpp>

namespace pitchkit {

/// Where a walk stands. All but `y` are constants once the walk is inlined, so testing them costs nothing.
struct WalkStep {
  int y;       ///< of the row that is pushed
  int pushed;  ///< the rows before it, up to twice the reach; until then only the window need be filled
  bool plain;  ///< the caller has said that this row needs no special care
};

/// How many lines a reader needs for a walk that reaches `reach` rows up and down, in groups of `group` rows.
PITCHKIT_HOST_DEVICE constexpr int walk_slots(int reach, int group) { return detail::max(2 * reach, group) + group; }

/// Feeds rows `top - Reach` to `bottom + Reach - 1` of a `RowReader` to `push(row, step)`, which returns row
/// `step.y - Reach` of the result, packed, and hands rows `top` to `bottom - 1` of that to a `RowWriter` of `Group`
/// slots. One group of rows is in flight while another is worked on.
///
/// The loop over a group is compiled twice. Where `is_plain(y)` says that the `Group` result rows from `y` on need no
/// special care it is unrolled, so that a window of as many rows turns without moving a register.
///
/// All 32 lanes must call, with the same arguments. The only barriers are `__syncwarp`.
template <int Reach, int Group, class Reader, class Writer, class Push, class IsPlain>
PITCHKIT_DEVICE void walk_rows(const Reader& reader, Writer& writer, int top, int bottom, Push push, IsPlain is_plain) {
  constexpr int lead = 2 * Reach;  // rows that only fill the window; they come first, as a group of their own
  constexpr int first_count = lead > 0 ? lead : Group;
  int current = Group;
  int y = top - lead;  // of the result
  int count = detail::min(bottom - y, first_count);
  reader.template request<first_count>(current, y + Reach, count);
  __pipeline_commit();

#pragma unroll 1
  while (count > 0) {
    const int next_count = detail::min(bottom - y - count, Group);
    reader.template request<Group>(Group - current, y + count + Reach, next_count);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncwarp();
    reader.complete(current, y + Reach, count);

    const auto step = [&](int k, int pushed, bool plain) {
      return push(reader.read(current + k), WalkStep{y + Reach + k, pushed, plain});
    };
    if (y < top) {
      PITCHKIT_UNROLL
      for (int k = 0; k < lead; ++k) step(k, k, false);
    } else {
      if (count == Group && is_plain(y)) {
        PITCHKIT_UNROLL
        for (int k = 0; k < Group; ++k) writer.put(step(k, lead, true));
      } else {
#pragma unroll 1
        for (int k = 0; k < count; ++k) writer.put(step(k, lead, false));
      }
      writer.flush(count);
    }
    __syncwarp();
    y += count;
    count = next_count;
    current = Group - current;
  }
}

}  // namespace pitchkit
