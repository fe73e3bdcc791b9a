// One explicit step of the heat equation, as a user's stencil.
#pragma once

#include <pitchkit/pitchkit.hpp>

namespace heat {

/// `rate` is the diffusivity times the time step over the squared spacing; up to 1/6 is stable.
template <class T>
struct Step {
  static constexpr const char* name = "heat";

  PITCHKIT_HOST_DEVICE T operator()(const pitchkit::Neighbors3d<T, 1>& n) const {
    const T around = (n(0, 0, -1) + n(0, 0, 1)) + (n(0, -1, 0) + n(0, 1, 0)) + (n(-1, 0, 0) + n(1, 0, 0));
    // Explicit fma leaves the compiler nothing to contract, so any number of fused steps gives the same bits.
    return std::fma(rate, std::fma(T{-6}, n(0, 0, 0), around), n(0, 0, 0));
  }

  T rate;
};

/// The step, with zeros outside the volume.
template <class T>
auto step(T rate) {
  return pitchkit::stencil3d<T, 1>(Step<T>{rate}).with_border(pitchkit::Border::constant(0));
}

}  // namespace heat
