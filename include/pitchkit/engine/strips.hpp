// How long the pieces are into which a walk down rows, or a march through slices, is cut.
#pragma once

#include <pitchkit/core/math.hpp>

namespace pitchkit::detail {

/// Blocks that each take a piece of one of several columns.
struct Columns {
  std::int64_t length;    ///< of a column, in steps
  std::int64_t columns;   ///< side by side
  std::int64_t resident;  ///< blocks that the GPU runs at once
  int overhead;           ///< what starting a piece costs, in steps
  int shortest;
  int longest;
};

/// The steps in a piece. Short pieces fill the GPU and long ones start less often, so this takes the fewest whole
/// waves of blocks that keep the pieces within `longest`.
constexpr int piece_length(const Columns& work) {
  const std::int64_t fewest = ceil_div(work.length, work.longest) * work.columns;
  const std::int64_t blocks = round_up(fewest, work.resident);
  const std::int64_t length = ceil_div(work.length, blocks / work.columns);
  return static_cast<int>(max<std::int64_t>(length, work.shortest));
}

}  // namespace pitchkit::detail
