// What is known about ops and chains at compile time.
#pragma once

#include <pitchkit/stages/fork.hpp>

namespace pitchkit::detail {

/// Of an op, a fork or a chain.
struct Summary {
  Reach reach{};           ///< of the ops whose reach is fixed
  int widest = 0;          ///< the largest fixed reach along y of any one op
  int stencil_radius = 0;  ///< the largest of any stencil
  int loop_radius = 0;     ///< the largest of any that may index its window in a loop
  int spatial = 0;         ///< how many ops read neighbours
  int wide = 0;            ///< how many ops count their taps at run time
  int work = 0;            ///< a rough count of the operations on each pixel
  bool volumetric = false;
  bool has_users_map = false;
};

constexpr Summary combine(const Summary& a, const Summary& b, const Reach& reach) {
  return {.reach = reach,
          .widest = max(a.widest, b.widest),
          .stencil_radius = max(a.stencil_radius, b.stencil_radius),
          .loop_radius = max(a.loop_radius, b.loop_radius),
          .spatial = a.spatial + b.spatial,
          .wide = a.wide + b.wide,
          .work = a.work + b.work,
          .volumetric = a.volumetric || b.volumetric,
          .has_users_map = a.has_users_map || b.has_users_map};
}

template <class Op>
consteval Summary summarise_op() {
  Summary op{.spatial = Op::kind == Kind::point ? 0 : 1,
             .wide = FixedOp<Op> ? 0 : 1,
             .volumetric = Op::volumetric,
             .has_users_map = Op::is_users};
  if constexpr (FixedOp<Op>) {
    op.reach = Op::reach;
    op.widest = Op::reach.y;
    if constexpr (Op::kind == Kind::separable) {
      op.work = 2 * (Op::reach.x + Op::reach.y + 1) * channels_v<typename Op::In>;
    } else {
      op.stencil_radius = Op::reach.x;
      op.loop_radius = Op::is_correlation ? 0 : Op::reach.x;
      op.work = 3 * ((2 * Op::reach.x) + 1) * ((2 * Op::reach.y) + 1);
    }
  }
  return op;
}

template <class Op>
struct Summarise {
  static consteval Summary get() { return summarise_op<Op>(); }
};

template <class T>
inline constexpr Summary summary = Summarise<T>::get();

template <class... Ops>
struct Summarise<Chain<Ops...>> {
  static consteval Summary get() {
    Summary all;
    ((all = combine(all, summary<Ops>, all.reach + summary<Ops>.reach)), ...);
    return all;
  }
};

template <class In, class... Chains>
struct Summarise<ForkOp<In, Chains...>> {
  static consteval Summary get() {
    Summary all;
    ((all = combine(all, summary<Chains>, all.reach | summary<Chains>.reach)), ...);
    return all;
  }
};

// Kernels may read only scalar constants.
template <class T>
inline constexpr int reach_x = summary<T>.reach.x;
template <class T>
inline constexpr int reach_y = summary<T>.reach.y;
template <class T>
inline constexpr int reach_z = summary<T>.reach.z;

}  // namespace pitchkit::detail
