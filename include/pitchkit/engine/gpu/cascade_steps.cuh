// What a thread remembers of each op of a cascade as its block marches through the slices.
//
// `step.push(op, cells, place, z)` takes the thread's cells of slice `z` of the op's input and returns those of slice
// `z - reach` of its output. All threads of the block call it; a stencil's has one `__syncthreads`.
#pragma once

#include <pitchkit/core/neighbors.hpp>
#include <pitchkit/engine/cascade_shape.hpp>
#include <pitchkit/engine/gpu/choose.cuh>
#include <pitchkit/engine/gpu/point_forms.cuh>

namespace pitchkit::detail::gpu {

/// Where a thread's cells lie.
struct CellPlace {
  int x;
  int y;
  const Frame& frame;
  unsigned outside;  ///< a bit for each cell that is outside the image in x or y
  bool near_a_side;  ///< the block has such cells
  int turn;          ///< counts the slices, modulo any multiple of every stencil's side
};

/// Applies a stencil to `Rows` by `Pixels` cells. Neighbours in x come from other lanes, those in y from other warps
/// through shared memory, and those in z from registers. It fetches them all, and leaves it to the compiler to drop
/// the ones that the stencil does not read. `Mends` adds the code for borders that mirror or replicate.
template <class Op, int Pixels, int Rows, bool Mends>
class CascadeStep {
  using In = typename Op::In;
  using Cells = Run<Run<In, Pixels>, Rows>;
  static constexpr int radius = reach_x<Op>;
  static constexpr int side = (2 * radius) + 1;

  static constexpr int line = warp_size * Pixels;
  using Cube = Run<Run<Run<In, side>, side>, side>;
  using Patch = Run<Run<Run<In, Pixels + (2 * radius)>, Rows + (2 * radius)>, side>;

 public:
  static constexpr int warp_bytes = rim_bytes<Op>(Pixels);

  PITCHKIT_DEVICE auto push(const Op& op, Cells cells, const CellPlace& place, int z, unsigned char* shared) {
    const int oldest = place.turn % side;
    const Extent<3>& image = place.frame.image;
    In* const rims = reinterpret_cast<In*>(shared) + (lane_index() * Pixels);
    // All but the newest slice are fetched before the barrier, which then keeps nothing waiting unless the stencil
    // reads that slice off centre.
    Patch patch;
    static_for<side - 1>([&](int k) { patch.pixels[k] = with_neighbors(window_[k], rims, (oldest + k) % side); });

    const unsigned outside = Border::contains<int>(z, image.depth) ? place.outside : ~0U;
    if (op.border.is_constant() && outside != 0) {
      const In constant = op.border.template value<In>();
      cells = make_run<Rows>([&](int y) {
        return make_run<Pixels>(
            [&](int x) { return choose((outside >> ((y * Pixels) + x) & 1U) != 0, constant, cells[y][x]); });
      });
    }
    const int newest = (oldest + side - 1) % side;
    static_for<2 * radius>([&](int k) {
      pack(cells[k < radius ? k : Rows - (2 * radius) + k]).store(rim(rims, newest, static_cast<int>(threadIdx.y), k));
    });
    __syncthreads();
    patch.pixels[side - 1] = with_neighbors(cells, rims, newest);
    window_ = make_run<side - 1>([&](int k) { return k + 2 < side ? window_[k + 1] : cells; });

    const int centre = z - radius;
    const bool near_an_edge = place.near_a_side || centre < radius || centre + radius >= image.depth;
    if (Mends && op.mends && !op.border.is_constant() && near_an_edge) {
      if (column_sources_ == 0) {  // not yet known, or cheap to find again
        column_sources_ = sources_of<Pixels>(op.border, place.x, image.width);
        row_sources_ = sources_of<Rows>(op.border, place.y, image.height);
      }
      const std::uint64_t slice_sources = sources_of<1>(op.border, centre, image.depth);
      return apply(op, patch, place, centre, [&](const Cube& cube, int y, int x) {
        return make_run<side>([&](int k) {
          const auto slice = mended(cube, k, 0, slice_sources);
          return make_run<side>([&](int j) {
            const auto row = mended(slice, j, y, row_sources_);
            return make_run<side>([&](int i) { return mended(row, i, x, column_sources_); });
          });
        });
      });
    }
    return apply(op, patch, place, centre, [](const Cube& cube, int /*y*/, int /*x*/) { return cube; });
  }

 private:
  /// Row `k` of the top and then the bottom rows of a warp.
  static PITCHKIT_DEVICE In* rim(In* rims, int slot, int warp, int k) {
    return rims + (((((warp * side) + slot) * 2 * radius) + k) * line);
  }

  static PITCHKIT_DEVICE auto with_neighbors(const Cells& cells, In* rims, int slot) {
    const int above = max(static_cast<int>(threadIdx.y) - 1, 0);
    const int below = static_cast<int>(min(threadIdx.y + 1, blockDim.y - 1));
    return make_run<Rows + (2 * radius)>([&](int y) {
      if (Border::contains(y - radius, Rows)) return with_halo<radius>(cells[y - radius]);
      const In* row = y < radius ? rim(rims, slot, above, radius + y) : rim(rims, slot, below, y - radius - Rows);
      const auto own = PackedRun<In, Pixels>::load(row);
      return with_halo<radius>(make_run<Pixels>([&](int x) { return own[x]; }));
    });
  }

  /// For `Count` cells from `first` on and the radius around them, four bits each: which stands there under `border`.
  template <int Count>
  static PITCHKIT_DEVICE std::uint64_t sources_of(const Border& border, int first, std::int64_t size) {
    static_assert(Count + (2 * radius) <= 16);
    std::uint64_t sources = 0;
#pragma unroll 1
    for (int i = 0; i < Count + (2 * radius); ++i) {
      sources |= std::uint64_t{(border.index<int>(first - radius + i, size) - first + radius) & 15U} << (4 * i);
    }
    return sources;
  }

  /// Entry `i` of the values around `cell` along one axis. A cell that matters is in the image, and any border but
  /// wrap, which needs no mending, finds its neighbours among the others.
  template <class T>
  static PITCHKIT_DEVICE T mended(const Run<T, side>& values, int i, int cell, std::uint64_t sources) {
    const int source = static_cast<int>(sources >> (4 * (cell + i))) & 15;
    T value = values[i];
    static_for<side>([&](int k) {
      if (i != radius && k != i) value = choose(source == cell + k, values[k], value);
    });
    return value;
  }

  template <class Mend>
  static PITCHKIT_DEVICE auto apply(const Op& op, const Patch& patch, const CellPlace& place, int z, Mend mend) {
    Op::Invocation::require_on_gpu();
    const Extent<3>& image = place.frame.image;
    return make_run<Rows>([&](int y) {
      return make_run<Pixels>([&](int x) {
        const auto slice_of = [&](int k) {
          return make_run<side>(
              [&](int j) { return make_run<side>([&](int i) { return patch.pixels[k].pixels[y + j][x + i]; }); });
        };
        const Cube cube = mend(make_run<side>(slice_of), y, x);
        const Index index = place.frame.placement(op.border.template index<int>(place.x + x, image.width),
                                                  op.border.template index<int>(place.y + y, image.height),
                                                  op.border.template index<int>(z, image.depth));
        return op(typename Op::Neighborhood(&cube.pixels[radius].pixels[radius].pixels[radius], index,
                                            side * sizeof(In), side * side * sizeof(In)));
      });
    });
  }

  Run<Cells, side - 1> window_{};
  std::uint64_t column_sources_ = 0;
  std::uint64_t row_sources_ = 0;
};

template <class Op, int Pixels, int Rows, bool Mends>
  requires(Op::kind == Kind::point)
class CascadeStep<Op, Pixels, Rows, Mends> {
 public:
  static constexpr int warp_bytes = 0;

  template <class Cells>
  PITCHKIT_DEVICE auto push(const Op& op, const Cells& cells, const CellPlace& /*place*/, int /*z*/,
                            unsigned char* /*shared*/) {
    return make_run<Rows>([&](int y) {
      const auto row = apply_point<Pixels>(op, cells[y]);
      return make_run<Pixels>([&](int x) { return row[x]; });
    });
  }
};

template <class Ops, int Pixels, int Rows, bool Mends>
class CascadeSteps;

template <class... Ops, int Pixels, int Rows, bool Mends>
class CascadeSteps<Chain<Ops...>, Pixels, Rows, Mends> {
 public:
  /// Through the ops from `First` on.
  template <int First = 0, class Cells>
  PITCHKIT_DEVICE auto push(const Chain<Ops...>& ops, const Cells& cells, const CellPlace& place, int z,
                            unsigned char* shared) {
    if constexpr (First == sizeof...(Ops)) {
      return cells;
    } else {
      auto& step = get<First>(steps_);
      return push<First + 1>(ops, step.push(get<First>(ops), cells, place, z, shared), place,
                             z - reach_z<member_t<First, Chain<Ops...>>>, shared + (step.warp_bytes * blockDim.y));
    }
  }

 private:
  Tuple<CascadeStep<Ops, Pixels, Rows, Mends>...> steps_;
};

}  // namespace pitchkit::detail::gpu
