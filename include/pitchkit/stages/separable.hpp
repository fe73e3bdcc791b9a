// `separable`: one pass down the columns and one along the rows.
#pragma once

#include <pitchkit/stages/fold.hpp>
#include <pitchkit/stages/pipeline.hpp>
#include <pitchkit/stages/taps.hpp>

namespace pitchkit {
namespace detail {

template <class Fold, class Tap, int Size>
Pass<Fold, Tap, Size> make_pass(const Taps& taps) {
  Pass<Fold, Tap, Size> pass{};
  const std::span<const double> weights = taps.weights();
  for (int k = 0; k < Size; ++k) pass.taps[k] = static_cast<Tap>(weights[k]);
  return pass;
}

template <class In, class Out, class Fold, int Width, int Height>
struct SeparableOp : OpBase<Kind::separable, In, Out> {
  using Sample = typename Fold::template Sample<scalar_t<In>, scalar_t<Out>>;
  static constexpr Reach reach{Width / 2, Height / 2};
  static constexpr bool symmetric = std::same_as<Fold, SymmetricSum> || std::integral<Sample>;

  /// Two opposite samples could overflow when added, so they are halved first and the last taps doubled.
  static constexpr bool halves = std::same_as<Fold, SymmetricSum> && std::same_as<scalar_t<In>, Sample>;

  SeparableOp(const char* name, const AxisTaps& taps)
      : column(make_pass<Fold, Sample, Height>(taps.y)), row(make_pass<Fold, Sample, Width>(taps.x)) {
    this->name = name;
    if constexpr (halves) {
      for (Sample& tap : row.taps) tap *= 2;
    }
  }

  Pass<Fold, Sample, Height> column;
  Pass<Fold, Sample, Width> row;
};

/// What every op with taps counted at run time has.
template <Kind OpKind, class In, class Out, class FoldType>
struct WideOp : OpBase<OpKind, In, Out> {
  static_assert(Pixel<In>, "filters take scalars, Vec and CUDA's vector types; map other pixels to one of those");
  static_assert(channels_v<In> == channels_v<Out>, "a filter's output has as many channels as its input");
  using Fold = FoldType;
  using Sample = typename Fold::template Sample<scalar_t<In>, scalar_t<Out>>;

  /// The sizes for which `unrolled<Size>()` exists. It is valid where `unrolls_at(Size)`.
  using Unrolled = Sizes<>;
};

template <class In, class Out, class Fold, class UnrolledAt = UnrolledSizes>
struct WideSeparableOp : WideOp<Kind::wide_separable, In, Out, Fold> {
  using Unrolled = UnrolledAt;

  WideSeparableOp(const char* name, const AxisTaps& axis_taps) : taps(axis_taps) { this->name = name; }

  [[nodiscard]] Reach reach() const { return {taps.x.radius(), taps.y.radius()}; }
  [[nodiscard]] bool unrolls_at(int size) const { return taps.x.size() == size && taps.y.size() == size; }

  template <int Size>
  [[nodiscard]] auto unrolled() const {
    return SeparableOp<In, Out, Fold, Size, Size>(this->name, taps);
  }

  const AxisTaps& taps;  ///< the stage's
};

/// Calls `visitor` with the unrolled form of `op`, or returns false if it has none among the sizes.
template <class Op, int... Size, class Visitor>
bool visit_unrolled(const Op& op, Sizes<Size...> /*candidates*/, Visitor visitor) {
  [[maybe_unused]] const auto visit = [&](auto unrolled) {
    unrolled.border = op.border;
    visitor(unrolled);
    return true;
  };
  return ((op.unrolls_at(Size) && visit(op.template unrolled<Size>())) || ...);
}

/// As a size in a stage's type: known only at run time.
inline constexpr int dynamic_size = 0;

constexpr bool is_unrolled(int width, int height) {
  return width != dynamic_size && height != dynamic_size && max(width, height) <= max_unrolled_taps;
}

/// The output of a filter that is asked for `Out`: a scalar type stands for every channel.
template <class Out, class In>
using filter_output_t = std::conditional_t<Scalar<Out>, with_scalar_t<In, std::conditional_t<Scalar<Out>, Out, int>>,
                                           deduced_or_t<Out, In>>;

template <class Out, class Fold, int Width, int Height>
struct Separable : Bordered {
  template <class In>
  [[nodiscard]] auto bind() const {
    return op_for<In>(name, taps);
  }

  template <class In>
  static auto op_for(const char* name, const AxisTaps& taps) {
    static_assert(Pixel<In>, "filters take scalars, Vec and CUDA's vector types; map other pixels to one of those");
    using Result = filter_output_t<Out, In>;
    if constexpr (is_unrolled(Width, Height)) {
      return SeparableOp<In, Result, Fold, Width, Height>(name, taps);
    } else if constexpr (Width != dynamic_size && Height != dynamic_size) {
      return WideSeparableOp<In, Result, Fold, Sizes<>>(name, taps);
    } else {
      return WideSeparableOp<In, Result, Fold>(name, taps);
    }
  }

  const char* name;
  AxisTaps taps;
};

/// The size of a C array, a `std::array` or a fixed `std::span`, and `dynamic_size` for other ranges.
template <class Range>
consteval int static_size() {
  constexpr std::size_t extent = decltype(std::span(std::declval<const Range&>()))::extent;
  if constexpr (extent == std::dynamic_extent) {
    return dynamic_size;
  } else {
    check_size<static_cast<int>(extent)>();
    return static_cast<int>(extent);
  }
}

template <class Range>
Taps separable_taps(const Range& weights) {
  checked_size("separable", static_cast<std::int64_t>(std::size(weights)));
  return Taps(checked_weights("separable", weights));
}

}  // namespace detail

/// The stage that correlates rows with `row_taps` and columns with `column_taps`. Both passes accumulate in floating
/// point, and the result is rounded and saturated once, to `Out` or else the input's type.
///
/// Taps are any contiguous range of an odd number of finite numbers; otherwise this throws `ShapeError`.
template <class Out = detail::Deduced, class RowTaps, class ColumnTaps>
auto separable(const RowTaps& row_taps, const ColumnTaps& column_taps) {
  using Stage =
      detail::Separable<Out, detail::WeightedSum, detail::static_size<RowTaps>(), detail::static_size<ColumnTaps>()>;
  return detail::pipeline_of(
      Stage{{}, "separable", {detail::separable_taps(row_taps), detail::separable_taps(column_taps)}});
}

/// Takes the taps in braces, as in `separable({1, 2, 1}, {-1, 0, 1})`.
template <class Out = detail::Deduced, std::size_t Width, std::size_t Height>
auto separable(const double (&row_taps)[Width], const double (&column_taps)[Height]) {
  return separable<Out>(std::span(row_taps), std::span(column_taps));
}

}  // namespace pitchkit
