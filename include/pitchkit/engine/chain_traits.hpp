// What is known about ops and chains at compile time.
#pragma once

#include <pitchkit/stages/fork.hpp>

namespace pitchkit::detail {

/// Of an op, a fork or a chain.
struct Summary {
  Reach reach;      ///< of the ops whose reach is fixed
  int widest = 0;   ///< the largest fixed reach along y of any one op
  int spatial = 0;  ///< how many ops read neighbours
  int wide = 0;     ///< how many ops count their taps at run time
  bool volumetric = false;
  int stencil_radius = 0;  ///< the largest of any stencil
};

constexpr Summary combine(const Summary& a, const Summary& b, const Reach& reach) {
  return {reach,           max(a.widest, b.widest),      a.spatial + b.spatial,
          a.wide + b.wide, a.volumetric || b.volumetric, max(a.stencil_radius, b.stencil_radius)};
}

template <class Op>
consteval Summary summarise_op() {
  if constexpr (FixedOp<Op>) {
    return {Op::reach, Op::reach.y,    Op::kind == Kind::point ? 0 : 1,
            0,         Op::volumetric, Op::kind == Kind::stencil ? Op::reach.x : 0};
  } else {
    return {{}, 0, 1, 1, Op::volumetric};
  }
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
