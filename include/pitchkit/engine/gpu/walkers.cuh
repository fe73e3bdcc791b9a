// What a warp remembers of each op as it walks down a strip.
//
// `walker.push(op, row, strip, step)` takes row `step.y` of the op's input and returns row `step.y - reach` of its
// output, which means something once `step.pushed` is twice the reach. Only steps that are not plain mend borders.
#pragma once

#include <algorithm>
#include <pitchkit/engine/gpu/choose.cuh>
#include <pitchkit/engine/gpu/point_forms.cuh>
#include <pitchkit/engine/gpu/window_forms.cuh>
#include <pitchkit/primitives/row_walk.cuh>

namespace pitchkit::detail::gpu {

/// `Padded` says that the op's input is the source itself, whose reader applies the op's border.
template <class Op, int Pixels, bool Padded = false>
class Walker {
  using In = typename Op::In;
  using Form = WindowForm<Op, Pixels>;
  using Held = typename Form::Held;
  static constexpr int across = reach_x<Op>;
  static constexpr int down = reach_y<Op>;
  using Window = Run<Held, (2 * down) + 1>;

 public:
  static constexpr int scratch_bytes = Padded ? 0 : warp_size * Pixels * sizeof(In);

  template <class Row>
  PITCHKIT_DEVICE auto push(const Op& op, const Row& row, const Strip& strip, const WalkStep& step) {
    PITCHKIT_UNROLL
    for (int k = 0; k < 2 * down; ++k) window_.pixels[k] = window_.pixels[k + 1];
    const bool mends = !Padded && !step.plain && op.mends;
    if (step.pushed >= 0) {
      if (mends && strip.crosses_a_side(warp_size * Pixels)) {
        if (step.pushed == 0) find_column(op.border, strip);
        window_.pixels[2 * down] = Form::hold(mend_columns(op.border, pack(row), strip));
      } else {
        window_.pixels[2 * down] = Form::hold(row);
      }
    }
    const int centre = step.y - down;
    if (step.pushed < 2 * down) return decltype(Form::apply(op, window_, strip, centre)){};
    if (mends && (centre < down || centre + down >= strip.height)) mend_rows(op.border, centre, strip.height);
    const Window window = window_;  // a stencil that indexes at run time moves only this copy out of registers
    return Form::apply(op, window, strip, centre);
  }

 private:
  /// Gives each of the first lanes one of the columns just outside the image.
  PITCHKIT_DEVICE void find_column(const Border& border, const Strip& strip) {
    const int lane = lane_index();
    const int x = lane < across ? -1 - lane : strip.width + lane - across;
    from_ = border.index(x, strip.width) - strip.x;
    const bool in_strip =
        Border::contains(x - strip.x, warp_size * Pixels) && Border::contains(from_, warp_size * Pixels);
    to_ = lane < 2 * across && in_strip ? x - strip.x : -1;
  }

  /// Sets the columns just outside the image, one to a lane, by way of shared memory.
  PITCHKIT_DEVICE PackedRun<In, Pixels> mend_columns(const Border& border, const PackedRun<In, Pixels>& row,
                                                     const Strip& strip) const {
    In* line = static_cast<In*>(strip.scratch);
    __syncwarp();
    row.store(line + (lane_index() * Pixels));
    __syncwarp();
    if (to_ >= 0) line[to_] = border.is_constant() ? border.value<In>() : line[from_];
    __syncwarp();
    return PackedRun<In, Pixels>::load(line + (lane_index() * Pixels));
  }

  /// Sets the window's rows that are outside the image. Any border but wrap, which needs no mending, finds their
  /// values inside the window. Registers cannot be indexed, so rows are picked by comparison.
  PITCHKIT_DEVICE void mend_rows(const Border& border, int centre, int height) {
    if (!Border::contains(centre, height)) return;
    const int top = centre - down;
    Held value = Form::hold(make_run<Pixels>([&](int /*i*/) { return border.value<In>(); }));
#pragma unroll 1
    for (int to = 0; to <= 2 * down; ++to) {
      if (Border::contains(top + to, height)) continue;
      const int from = border.is_constant() ? -1 : border.index(top + to, height) - top;
      static_for<(2 * down) + 1>([&](int k) { value = choose(k == from, window_.pixels[k], value); });
      static_for<(2 * down) + 1>([&](int k) { window_.pixels[k] = choose(k == to, value, window_.pixels[k]); });
    }
  }

  Window window_{};
  int to_ = -1;  ///< the pixel of the strip that this lane mends, and where it finds the value
  int from_ = 0;
};

template <class Op, int Pixels, bool Padded>
  requires(Op::kind == Kind::point)
class Walker<Op, Pixels, Padded> {
 public:
  static constexpr int scratch_bytes = 0;

  template <class Row>
  PITCHKIT_DEVICE auto push(const Op& op, const Row& row, const Strip& /*strip*/, const WalkStep& step) {
    return step.pushed >= 0 ? apply_point<Pixels>(op, row) : decltype(apply_point<Pixels>(op, row)){};
  }
};

/// Walks the ops of a chain from `First` on.
template <class Ops, int Pixels, bool Padded = false, int First = 0>
class ChainWalker {
  using Op = member_t<First, Ops>;
  using Head = Walker<Op, Pixels, Padded>;
  using Rest = ChainWalker<Ops, Pixels, false, First + 1>;

 public:
  static constexpr int scratch_bytes = max(Head::scratch_bytes, Rest::scratch_bytes);

  template <class Row>
  PITCHKIT_DEVICE auto push(const Ops& ops, const Row& row, const Strip& strip, const WalkStep& step) {
    const WalkStep later{step.y - reach_y<Op>, step.pushed - (2 * reach_y<Op>), step.plain};
    return rest_.push(ops, head_.push(get<First>(ops), row, strip, step), strip, later);
  }

 private:
  Head head_;
  Rest rest_;
};

template <class Ops, int Pixels, bool Padded, int First>
  requires(First == tuple_size<Ops>)
class ChainWalker<Ops, Pixels, Padded, First> {
 public:
  static constexpr int scratch_bytes = 0;

  template <class Row>
  PITCHKIT_DEVICE Row push(const Ops& /*ops*/, const Row& row, const Strip& /*strip*/, const WalkStep& /*step*/) {
    return row;
  }
};

/// A branch of a fork, held back by `Delay` rows to keep step with the longest.
template <class In, class Ops, int Pixels, int Delay>
class BranchWalker {
  using Row = PackedRun<output_t<In, Ops>, Pixels>;

 public:
  static constexpr int scratch_bytes = ChainWalker<Ops, Pixels>::scratch_bytes;

  template <class InRow>
  PITCHKIT_DEVICE auto push(const Ops& ops, const InRow& row, const Strip& strip, const WalkStep& step) {
    const auto result = chain_.push(ops, row, strip, {step.y, step.pushed - Delay, step.plain});
    if constexpr (Delay == 0) {
      return result;
    } else {
      const Row oldest = waiting_[0];
      PITCHKIT_UNROLL
      for (int k = 0; k + 1 < Delay; ++k) waiting_[k] = waiting_[k + 1];
      waiting_[Delay - 1] = pack(result);
      return oldest;
    }
  }

 private:
  ChainWalker<Ops, Pixels> chain_;
  Row waiting_[max(Delay, 1)]{};
};

template <class In, class... Chains, int Pixels, bool Padded>
class Walker<ForkOp<In, Chains...>, Pixels, Padded> {
  using Op = ForkOp<In, Chains...>;
  template <class Ops>
  using Branch = BranchWalker<In, Ops, Pixels, reach_y<Op> - reach_y<Ops>>;

 public:
  static constexpr int scratch_bytes = std::max({Branch<Chains>::scratch_bytes...});

  template <class Row>
  PITCHKIT_DEVICE auto push(const Op& op, const Row& row, const Strip& strip, const WalkStep& step) {
    return push_all(op, row, strip, step, std::make_integer_sequence<int, sizeof...(Chains)>{});
  }

 private:
  template <class Row, int... I>
  PITCHKIT_DEVICE auto push_all(const Op& op, const Row& row, const Strip& strip, const WalkStep& step,
                                std::integer_sequence<int, I...> /*all*/) {
    return joint_row<Pixels>(get<I>(branches_).push(get<I>(op.branches), row, strip, step)...);
  }

  Tuple<Branch<Chains>...> branches_;
};

}  // namespace pitchkit::detail::gpu
