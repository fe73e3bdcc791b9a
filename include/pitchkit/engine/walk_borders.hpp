// Which ops of a fused chain must mend the border of their input.
#pragma once

#include <pitchkit/stages/pipeline.hpp>

namespace pitchkit::detail {

/// What is known of the pixels outside the image, at some point in a chain.
struct Surroundings {
  bool valid = true;  ///< they are what `border` gives
  Border border;
};

/// Sets `mends` on every op that cannot rely on the source's padding, which is that of the first op to read neighbours.
/// Padding outlasts any op if it wraps, and symmetric ops if it mirrors.
template <class... Ops>
void mark_mends(Chain<Ops...>& ops, Surroundings& padding) {
  for_each_member(ops, [&]<class Op>(Op& op) {
    const Border::Mode mode = padding.border.mode();
    if constexpr (Op::kind == Kind::fork) {
      const Surroundings before = padding;
      for_each_member(op.branches, [&](auto& branch) {
        Surroundings own = before;
        mark_mends(branch, own);
        padding.valid = padding.valid && own.valid;
      });
    } else if constexpr (Op::kind != Kind::point) {
      op.mends = !padding.valid || op.border.mode() != mode || op.border.is_constant();
      const bool mirrors = mode == Border::Mode::reflect101 || mode == Border::Mode::reflect;
      padding.valid = !op.mends && (op.border.wraps() || (mirrors && Op::symmetric));
    }
  });
}

struct BorderPlan {
  Border source;  ///< with which a walk pads its source
  bool mends;     ///< whether any op has to mend its input
};

/// Marks the ops that have to mend their input.
template <class Ops>
BorderPlan plan_borders(Ops& ops) {
  Surroundings padding;
  bool found = false;
  for_each_leaf(ops, [&]<class Op>(const Op& op) {
    if (Op::kind != Kind::point && !std::exchange(found, true)) padding.border = op.border;
  });
  mark_mends(ops, padding);
  ops.first.mends = false;  // its input is the source itself
  BorderPlan plan{padding.border, false};
  for_each_leaf(ops, [&](const auto& op) { plan.mends = plan.mends || op.mends; });
  return plan;
}

}  // namespace pitchkit::detail
