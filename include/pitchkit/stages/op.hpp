// The contract between stages and schedules.
//
// A *stage* is what users compose. It knows no pixel type. `stage.bind<In>()` gives its *op*: the same arithmetic with
// its input type fixed and its taps in their final form. An op may refer to its stage, and must not outlive it.
// Schedules see only ops, and tell them apart by `kind`.
#pragma once

#include <pitchkit/core/arithmetic.hpp>
#include <pitchkit/core/border.hpp>
#include <pitchkit/core/tuple.hpp>

namespace pitchkit::detail {

enum class Kind : std::uint8_t {
  /// `op(pixel)`.
  point,
  /// Channel by channel, on what `to_sample` gives: `op.column(at)` reduces `at(dy)`, then `op.row(at)`
  /// reduces those results, `at(dx)`. Both are templates, so that they also serve several pixels packed in a register.
  separable,
  /// `op(neighbors)`.
  stencil,
  /// A separable filter whose taps, `op.taps.x` and `op.taps.y`, are counted at run time.
  wide_separable,
  /// As `wide_separable`, with a pass along z before the others.
  wide_volume,
  /// A general kernel, `op.kernel`, whose size is known at run time.
  wide_filter,
  /// `op.branches`: several chains of ops that share one input.
  fork,
};

/// How far from a pixel an op reads, along each axis.
struct Reach {
  int x = 0;
  int y = 0;
  int z = 0;

  /// The reach of one op after another.
  friend PITCHKIT_HOST_DEVICE constexpr Reach operator+(const Reach& a, const Reach& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  /// The reach of two ops side by side.
  friend PITCHKIT_HOST_DEVICE constexpr Reach operator|(const Reach& a, const Reach& b) {
    return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
  }
};

/// The base of every stage and op that reads neighbours.
struct Bordered {
  Border border;
};

/// The base of every op.
template <Kind OpKind, class Input, class Output>
struct OpBase : Bordered {
  static constexpr Kind kind = OpKind;
  using In = Input;
  using Out = Output;

  /// Whether filtering a mirrored image gives exactly the mirrored result.
  static constexpr bool symmetric = false;
  /// See `StencilOp`.
  static constexpr bool is_correlation = false;
  /// Whether it is a `map` of a user's function.
  static constexpr bool is_users = false;
  /// Whether `to_sample` halves its values.
  static constexpr bool halves = false;
  /// Whether the op reads along z, and so needs a volume.
  static constexpr bool volumetric = false;

  const char* name = "";
  /// Set by the row walk's planner: what arrives from outside the image is not yet what `border` asks for.
  bool mends = false;
};

/// An op whose reach is known at compile time, as `Op::reach`.
template <class Op>
concept FixedOp = Op::kind == Kind::point || Op::kind == Kind::separable || Op::kind == Kind::stencil;

/// As an output type: whatever the stage gives for its input.
struct Deduced {};

template <class Out, class Otherwise>
using deduced_or_t = std::conditional_t<std::same_as<Out, Deduced>, Otherwise, Out>;

/// `value` as an `Out`. Pixels of another type are rounded and saturated rather than left to wrap.
PITCHKIT_CALLS_EITHER_SIDE
template <class Out, class Value>
PITCHKIT_HOST_DEVICE Out as_output(const Value& value) {
  if constexpr (Pixel<Out> && Pixel<Value> && !std::same_as<Out, Value> && !std::same_as<Out, bool>) {
    return convert<Out>(value);
  } else {
    return value;
  }
}

/// A channel's value as a separable op's passes take it.
template <class Op, Scalar T>
PITCHKIT_HOST_DEVICE auto to_sample(T value) {
  using Sample = typename Op::Sample;
  const auto sample = convert_scalar<Sample>(value);
  return Op::halves ? multiply(sample, static_cast<Sample>(0.5)) : sample;
}

/// Stores what a separable op gives for channel `c`. Integer results are in range by construction.
template <Pixel Out, Scalar Value>
PITCHKIT_HOST_DEVICE void set_channel(Out& pixel, int c, Value value) {
  if constexpr (std::integral<Value> && std::integral<scalar_t<Out>>) {
    channel(pixel, c) = static_cast<scalar_t<Out>>(value);
  } else {
    channel(pixel, c) = convert_scalar<scalar_t<Out>>(value);
  }
}

}  // namespace pitchkit::detail
