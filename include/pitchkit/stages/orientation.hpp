// `orientation`: the direction of a gradient, or of the vector that two planes make.
#pragma once

#include <pitchkit/stages/components.hpp>
#include <pitchkit/stages/map.hpp>

namespace pitchkit {

/// The functor of `orientation()`.
class Orientation {
 public:
  static constexpr const char* name = "orientation";
  static constexpr bool is_built_in = true;

  template <class In>
  PITCHKIT_HOST_DEVICE auto operator()(const In& pixel) const {
    using Vector = detail::Components<In>;
    static_assert(Vector::count == 2, "orientation takes a 2-D gradient or two planes");
    return make_pixel<typename Vector::Out>([&](int c) {
      const auto vector = Vector::of(pixel, c);
      return angle(vector[0], vector[1]);
    });
  }

 private:
  // Adding zero turns -0 into 0, whose sign would otherwise choose between -pi and pi.
  static PITCHKIT_HOST_DEVICE double angle(double x, double y) { return ::atan2(y + 0.0, x + 0.0); }

  /// Within 1e-6. Unlike `atan2f` it has no branches, so it vectorises on the CPU.
  static PITCHKIT_HOST_DEVICE float angle(float x, float y) {
    constexpr float pi = 3.14159265F;
    constexpr float minimax[] = {0.00681174881F, -0.0336040811F, 0.0796235047F, -0.132333325F,
                                 0.198078129F,   -0.333173677F,  0.999996111F};  // of atan(t) / t in t^2, on [0, 1]
    const bool steep = std::abs(y) > std::abs(x);
    const float longer = std::abs(pick(steep, y, x));
    const float tangent = quotient(std::abs(pick(steep, x, y)), pick(longer > 0, longer, 1.0F));
    const float square = detail::multiply(tangent, tangent);
    float ratio = 0;
    detail::static_for<7>([&](int k) { ratio = detail::multiply_add(ratio, square, minimax[k]); });
    const float quadrant = detail::multiply_add(pick(steep, -ratio, ratio), tangent, pick(steep, pi / 2, 0.0F));
    const float half = detail::add(pick(x < 0, pi, 0.0F), pick(x < 0, -quadrant, quadrant));
    return pick(y < 0, -half, half);
  }

  /// On the GPU within 2 units in the last place, which spares it a branch.
  static PITCHKIT_HOST_DEVICE float quotient(float a, float b) {
#ifdef __CUDA_ARCH__
    asm("div.full.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a / b;
#endif
  }

  /// `first ? a : b`. Given that, g++ branches around any arithmetic that might trap.
  static PITCHKIT_HOST_DEVICE float pick(bool first, float a, float b) {
#ifdef __CUDA_ARCH__
    return first ? a : b;
#else
    const int mask = -static_cast<int>(first);
    return detail::bit_cast<float>((detail::bit_cast<int>(a) & mask) | (detail::bit_cast<int>(b) & ~mask));
#endif
  }
};

/// `atan2(y, x)` in radians, from -pi to pi with y downwards, and 0 for a zero vector. Typed as `magnitude` is.
inline auto orientation() { return map(Orientation{}); }

}  // namespace pitchkit
