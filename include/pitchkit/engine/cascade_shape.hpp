// How a chain of 3-D stencils is laid out on a block, and whether it fits one.
#pragma once

#include <algorithm>
#include <pitchkit/engine/walk_shape.hpp>

namespace pitchkit::detail {

struct CascadeShape {
  int pixels;      ///< of a row, for each lane
  int rows;        ///< for each warp
  int blocks;      ///< that should share a multiprocessor, which bounds the registers
  int slices;      ///< at most, for each block
  int halo;        ///< columns on each side, whole lanes
  int warp_bytes;  ///< of shared memory
  bool pays;       ///< against a pass for each stencil
};

/// The warps of a block: as many as `shared_bytes` has room for, beside a kilobyte for its other uses.
constexpr int cascade_warps(const CascadeShape& shape, std::int64_t shared_bytes) {
  return static_cast<int>(min<std::int64_t>(cascade_tuning.warps, (shared_bytes - 1024) / max(shape.warp_bytes, 1)));
}

/// The shared memory of one warp for one op: the top and bottom rows of each slice that it reads.
template <class Op>
constexpr int rim_bytes(int pixels) {
  return ((2 * reach_z<Op>)+1) * 2 * reach_y<Op> * 32 * pixels * int{sizeof(typename Op::In)};
}

template <class Ops>
inline constexpr bool is_cascade = false;
template <FixedOp... Ops>
inline constexpr bool is_cascade<Chain<Ops...>> =
    ((Ops::kind == Kind::point ||
      (Ops::volumetric && Ops::reach.x > 0 && Ops::reach.x <= walk_tuning.max_stencil_radius)) &&
     ...);

template <class... Ops>
constexpr CascadeShape cascade_shape(std::type_identity<Chain<Ops...>> /*chain*/) {
  constexpr Summary ops = summary<Chain<Ops...>>;
  const int largest = std::max({words_of<typename Ops::In>()..., words_of<typename Ops::Out>()...});
  const int words = ((2 * Ops::reach.z * words_of<typename Ops::In>()) + ...) + ((2 + (2 * ops.widest)) * largest);
  // One stencil is bound by memory, and wants wide loads and a second block. Several want the largest tile.
  const bool single = ops.spatial == 1;
  CascadeShape shape{};
  shape.pixels = single && largest == 1 ? 4 : 2;
  shape.blocks = single && largest <= 2 && ops.widest <= 1 ? 2 : 1;
  shape.rows = min(single ? 4 : 8, cascade_tuning.cell_registers / shape.blocks / ((shape.pixels * words) + 1));
  shape.slices = single ? cascade_tuning.single_slices : cascade_tuning.fused_slices;
  shape.halo = round_up(ops.reach.x, shape.pixels);
  shape.warp_bytes = (rim_bytes<Ops>(shape.pixels) + ...);
  shape.pays = shape.rows >= max(ops.widest, 2) && cascade_tuning.warps * shape.rows >= 4 * ops.reach.y &&
               cascade_warps(shape, cascade_tuning.least_shared_bytes) * shape.rows > 2 * ops.reach.y;
  return shape;
}

}  // namespace pitchkit::detail
