// The GPU schedules' constants, as plain data. They were measured on an H100 and are safe from sm_75 on.
#pragma once

namespace pitchkit::detail {

struct WalkTuning {
  int max_pixels = 8;         ///< of a row, for each lane
  int max_lane_bytes = 24;    ///< of any plane, for each lane; longer runs crowd shared memory
  int roomy_registers = 136;  ///< a lane takes fewer pixels rather than more registers than this
  int max_registers = 208;    ///< a chain that needs more is split
  int roomy_halo_lanes = 2;   ///< on each side; a lane takes more pixels rather than exceed this
  int max_halo_lanes = 4;     ///< a chain that needs more is split
  int min_group = 6;          ///< rows that are loaded together
  int max_group = 8;
  int max_stencil_radius = 2;  ///< past it, a stencil's loops are too long to keep its window in registers
  int max_shared_bytes = 48 * 1024;
  int min_strip_rows = 12;  ///< on a large image
  int max_strip_rows = 128;
};

struct WideTuning {
  int threads = 256;
  int max_tiles_each = 16;     ///< side by side, for a block that hands its halo on
  int run_bytes = 128;         ///< of sums that a thread keeps, which sets the tile's height
  int max_halo_samples = 120;  ///< of a tile's row; with its own samples, a tile then fits 64 KB
  int max_block_taps = 255;
};

struct BandTuning {
  int short_line = 256;  ///< samples across a strip with its halo
  int long_line = 512;
  int short_line_halo = 96;
  int max_reach = 192;   ///< in samples
  int bands_a_step = 6;  ///< that a block takes, at most, for each that it holds
};

struct DirectTuning {
  int most_loads = 11'000'000;   ///< of samples in one launch, or work that takes as long
  int setup_loads = 11;          ///< that take as long as finding a pixel does
  int max_reach = 3;             ///< of an unrolled filter
  int rows_each = 3;             ///< that a thread takes of its results
  int most_separable_taps = 48;  ///< of a wider one, along both axes together
  int general_allowance = 4;     ///< times `most_loads`, for a wide `filter2d`, whose other kernel is slow to end
  unsigned most_shared_bytes = 44 * 1024;
};

struct MappedTuning {
  int least_pixels = 1 << 16;  ///< that pass through device memory
  int most_pixels = 1 << 24;   ///< at a time
};

struct MarchTuning {
  int columns = 64;  ///< samples, with the halo
  int row_groups = 4;
  int rows_per_thread = 8;
  int max_slices = 128;
};

struct CascadeTuning {
  int warps = 8;
  int cell_registers = 200;  ///< of a thread's 255, when its block has a multiprocessor to itself
  int single_slices = 32;    ///< that a block takes, for one stencil and for several
  int fused_slices = 72;
  int least_shared_bytes = 64 * 1024;  ///< that any supported GPU gives a block
};

inline constexpr BandTuning band_tuning{};
inline constexpr DirectTuning direct_tuning{};
inline constexpr MappedTuning mapped_tuning{};
inline constexpr CascadeTuning cascade_tuning{};
inline constexpr WalkTuning walk_tuning{};
inline constexpr WideTuning wide_tuning{};
inline constexpr MarchTuning march_tuning{};

}  // namespace pitchkit::detail
