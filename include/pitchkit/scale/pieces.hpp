// An array cut along its outermost axis: which layers a piece needs, and how `run` is told where the piece lies.
// A layer is what lies at one index of that axis: a row of an image, a slice of a volume, an image of a batch.
#pragma once

#include <pitchkit/engine/chain_traits.hpp>
#include <pitchkit/engine/operands.hpp>

namespace pitchkit::detail {

/// What a piece needs beyond its own layers.
struct Halo {
  std::int64_t depth = 0;  ///< layers on each side
  bool wraps = false;      ///< past an end of the array they come from the other end; otherwise there are none

  /// The layers to hold in order to compute `own`, of `size` in all. If the halo wraps they may leave `[0, size)`.
  [[nodiscard]] Range around(const Range& own, std::int64_t size) const {
    if (own.size() == 0) return own;
    return wraps ? own.grown(depth) : own.grown(depth).clipped(size);
  }
};

/// The halo of `pipeline` on an array of `In` of rank `N`. It has no depth where the outermost axis is a batch.
template <class In, int N, class... Stages>
Halo halo_of(const Pipeline<Stages...>& pipeline) {
  static_assert(N >= 2, "only arrays of two or more axes are cut into pieces: view this one as a single row");
  const auto ops = detail::bind<In>(pipeline.stages());
  const Reach reach = reach_of(ops);
  return {.depth = N > 3 ? 0 : (N == 3 ? reach.z : reach.y), .wraps = wraps(ops)};
}

/// Part `index` of `count` parts of `[0, size)` whose sizes differ by at most one. The longer ones come first.
inline Range even_share(std::int64_t size, std::int64_t count, std::int64_t index) {
  const auto start = [&](std::int64_t i) { return (i * (size / count)) + min(i, size % count); };
  return {start(index), start(index + 1)};
}

/// Calls `visit(layers, offset)` for each run of consecutive `layers` of the array that `held` is made of, in order.
/// `offset` counts the layers of `held` before the run.
template <class Visit>
void for_each_run(const Range& held, std::int64_t size, Visit visit) {
  for (std::int64_t at = held.begin; at < held.end;) {
    const std::int64_t first = Border::wrap().index(at, size);
    const std::int64_t count = min(held.end - at, size - first);
    visit(Range{first, first + count}, at - held.begin);
    at += count;
  }
}

template <class T, int N, Space S>
View<T, N, S> layers_of(const View<T, N, S>& view, const Range& layers) {
  return view.narrow(0, layers.begin, layers.size());
}

/// The source on which `run(pipeline, ...)` gives the layers `wanted` of what it would give for the whole array, bit
/// for bit. `buffer`, a view or a `zip`, holds the layers `held` of the `size`, which include the halo around `wanted`.
template <class... Stages, class Buffer>
auto piece_window(const Pipeline<Stages...>& /*pipeline*/, const Buffer& buffer, const Range& held, const Range& wanted,
                  std::int64_t size) {
  auto piece = pitchkit::window(buffer, {});
  constexpr int rank = decltype(piece.planes.first)::rank;
  const Range inside = wanted.shifted(-held.begin);
  if constexpr (rank == 2) {
    piece.region = Region{.y = inside.begin, .height = inside.size()};
    piece.placement.origin.y = held.begin;
    piece.placement.whole.height = size;
  } else if constexpr (rank == 3) {
    piece.region = Region{.z = inside.begin, .depth = inside.size()};
    piece.placement.origin.z = held.begin;
    piece.placement.whole.depth = size;
  } else {
    for_each_member(piece.planes, [&](auto& plane) { plane = layers_of(plane, inside); });
  }
  return piece;
}

}  // namespace pitchkit::detail
