// A choice between values that stays in registers.
#pragma once

#include <pitchkit/primitives/pixel_run.cuh>

namespace pitchkit::detail::gpu {

/// `first ? a : b`, member by member, lest the compiler choose between addresses and so move both to memory.
template <class T>
PITCHKIT_DEVICE T choose(bool first, T a, T b) {
  return first ? a : b;
}

template <class T, int Count>
PITCHKIT_DEVICE Run<T, Count> choose(bool first, const Run<T, Count>& a, const Run<T, Count>& b) {
  return make_run<Count>([&](int i) { return choose(first, a[i], b[i]); });
}

}  // namespace pitchkit::detail::gpu
