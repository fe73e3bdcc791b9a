// The GPU schedules' constants, as plain data. They were measured on an H100 and are safe from sm_75 on.
#pragma once

namespace pitchkit::detail {

struct WalkTuning {
  int max_pixels = 8;         ///< of a row, for each lane
  int max_lane_bytes = 24;    ///< of any plane, for each lane; longer runs crowd shared memory
  int roomy_registers = 136;  ///< a lane takes fewer pixels rather than more registers than this
  int max_registers = 208;    ///< a chain that needs more is split
  int max_halo_lanes = 2;     ///< on each side; a chain that needs more is split
  int min_group = 6;          ///< rows that are loaded together
  int max_group = 8;
  int max_stencil_radius = 2;  ///< past it, a stencil's loops are too long to keep its window in registers
  int max_shared_bytes = 48 * 1024;
  int min_strip_rows = 12;  ///< on a large image
  int max_strip_rows = 128;
};

struct WideTuning {
  int threads = 256;
  int max_tiles_each = 16;
  int run_bytes = 128;         ///< of sums that a thread keeps, which sets the tile's height
  int max_halo_samples = 120;  ///< of a tile's row; with 256 more, it fills 48 KB
  int max_block_taps = 255;
};

struct MarchTuning {
  int columns = 64;  ///< samples, with the halo
  int row_groups = 4;
  int rows_per_thread = 8;
  int max_slices = 128;
};

inline constexpr WalkTuning walk_tuning;
inline constexpr WideTuning wide_tuning;
inline constexpr MarchTuning march_tuning;

}  // namespace pitchkit::detail
