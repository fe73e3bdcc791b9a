// Who holds which layers of a partitioned array, and which of them travel, as plain data for every transport.
#pragma once

#include <pitchkit/scale/pieces.hpp>
#include <vector>

namespace pitchkit::detail::slabs {

/// `size` layers in `count` slabs. With more slabs than layers, the last ones are empty.
struct Split {
  std::int64_t size = 0;
  int count = 1;

  [[nodiscard]] Range own(int slab) const { return even_share(size, count, slab); }

  [[nodiscard]] int owner(std::int64_t layer) const {
    const std::int64_t thin = size / count;
    const std::int64_t thick_slabs = size % count;
    return static_cast<int>(layer < thick_slabs * (thin + 1) ? layer / (thin + 1) : (layer - thick_slabs) / thin);
  }
};

/// Some of slab `from`'s own `layers`, which become ghosts of slab `to`.
struct Transfer {
  int from = 0;
  int to = 0;
  Range layers;
  std::int64_t at = 0;  ///< where the first lands, counted as the array's layers are; outside them if the halo wraps
};

/// The transfers that fill each ghost layer of `halo` once, in an order that every process agrees on.
inline std::vector<Transfer> plan_transfers(const Split& split, const Halo& halo) {
  std::vector<Transfer> transfers;
  for (int to = 0; to < split.count; ++to) {
    const Range own = split.own(to);
    const Range held = halo.around(own, split.size);
    for (const Range& ghosts : {Range{held.begin, own.begin}, Range{own.end, held.end}}) {
      for_each_run(ghosts, split.size, [&](const Range& run, std::int64_t offset) {
        for (std::int64_t layer = run.begin; layer < run.end; layer = transfers.back().layers.end) {
          const int from = split.owner(layer);
          const Range layers{layer, min(run.end, split.own(from).end)};
          transfers.push_back({from, to, layers, ghosts.begin + offset + (layer - run.begin)});
        }
      });
    }
  }
  return transfers;
}

/// A slab's layers by when they can be computed. Any of the ranges may be empty.
struct Phases {
  Range interior;  ///< needs no ghosts
  Range edges[2];  ///< the rest; all in the first if there is no interior
};

inline Phases plan_phases(const Range& own, std::int64_t size, const Halo& halo) {
  const Range held = halo.around(own, size);
  const Range interior{own.begin + (held.begin < own.begin ? halo.depth : 0),
                       own.end - (held.end > own.end ? halo.depth : 0)};
  if (interior.size() <= 0) return {{}, {own, {}}};
  return {interior, {{own.begin, interior.begin}, {interior.end, own.end}}};
}

}  // namespace pitchkit::detail::slabs
