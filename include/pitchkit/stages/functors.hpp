// The stages' arithmetic as functors, for users' own kernels and loops. `Magnitude` is one already.
//
// Each takes a `Neighbors`, or any other `n(dy, dx)`, and gives exactly what its stage gives on the same back end.
#pragma once

#include <pitchkit/stages/gaussian.hpp>
#include <pitchkit/stages/magnitude.hpp>
#include <pitchkit/stages/sobel.hpp>

namespace pitchkit {
namespace detail {

/// A function of its own, as a lambda cannot be allowed to call either side.
PITCHKIT_CALLS_EITHER_SIDE
template <class Neighborhood>
PITCHKIT_HOST_DEVICE auto neighbor(const Neighborhood& n, int dy, int dx) {
  return n(dy, dx);
}

/// One pixel of a separable op.
PITCHKIT_CALLS_EITHER_SIDE
template <class Op, class Neighborhood>
PITCHKIT_HOST_DEVICE typename Op::Out separable_at(const Op& op, const Neighborhood& n) {
  static_assert(std::same_as<std::remove_cvref_t<decltype(n(0, 0))>, typename Op::In>,
                "the neighbourhood's pixel type is not the functor's: name the same one for both");
  constexpr int radius = Op::reach.x;
  if constexpr (requires { Neighborhood::radius; }) {
    static_assert(Neighborhood::radius >= radius, "the neighbourhood is smaller than the filter: raise its radius");
  }
  typename Op::Out result;
  static_for<channels_v<typename Op::In>>([&](int c) {
    const auto column = [&](int dx) {
      return op.column([&](int dy) {
        const typename Op::In pixel = detail::neighbor(n, dy, dx);
        return to_sample<Op>(channel(pixel, c));
      });
    };
    set_channel(result, c, op.row(column));
  });
  return result;
}

}  // namespace detail

/// `gaussian<Size>(sigma)` for pixels of type `P`. Make it on the host, where it throws as the stage does, and pass it
/// to kernels by value.
template <Pixel P, int Size>
class Gaussian {
  static_assert(detail::is_unrolled(Size, Size), "a Gaussian this wide is no functor: run pk::gaussian as a stage");

 public:
  static constexpr int radius = Size / 2;

  explicit Gaussian(double sigma = 0) : op_(detail::bind<P>(gaussian<Size>(sigma).stages()).first) {}

  template <class Neighborhood>
  PITCHKIT_HOST_DEVICE P operator()(const Neighborhood& n) const {
    return detail::separable_at(op_, n);
  }

 private:
  detail::member_t<0, detail::chain_t<decltype(gaussian<Size>()), P>> op_;
};

/// `sobel<Size>()`: both derivatives, as a `Gradient`. It has no state, so kernels may make their own.
template <int Size = 3>
struct Sobel {
  static constexpr int radius = Size / 2;

  PITCHKIT_CALLS_EITHER_SIDE
  template <class Neighborhood>
  PITCHKIT_HOST_DEVICE auto operator()(const Neighborhood& n) const {
    using P = std::remove_cvref_t<decltype(n(0, 0))>;
    using Taps = detail::SobelTaps<Size>;
    using Op = detail::DerivativeOp<P, typename Taps::Difference, typename Taps::Smooth, detail::Axes::both>;
    return detail::separable_at(Op{}, n);
  }
};

}  // namespace pitchkit
