// `gaussian3d`: the Gaussian blur of volumes. Sizes, sigmas and errors are as for `gaussian`. It keeps the pixel
// type. For 8-bit pixels it has the 2-D Gaussian's fixed-point taps.
#pragma once

#include <pitchkit/stages/gaussian.hpp>

namespace pitchkit {
namespace detail {

/// The three passes of a volume filter, unrolled.
template <class Input, class FoldType, int Size>
struct VolumePasses : Bordered {
  using In = Input;
  using Fold = FoldType;
  using Sample = typename Fold::template Sample<scalar_t<In>, scalar_t<In>>;
  using Axis = Pass<Fold, Sample, Size>;

  Axis depth;
  Axis column;
  Axis row;
};

template <class P, class Fold, int FixedSize>
struct VolumeOp : WideOp<Kind::wide_volume, P, P, Fold> {
  using Sample = typename VolumePasses<P, Fold, 1>::Sample;
  static constexpr bool always_unrolls = FixedSize > 1 && is_unrolled(FixedSize, FixedSize);
  using Unrolled = std::conditional_t<FixedSize == dynamic_size, UnrolledSizes,
                                      std::conditional_t<always_unrolls, Sizes<FixedSize>, Sizes<>>>;
  static constexpr bool volumetric = true;

  explicit VolumeOp(const AxisTaps& axis_taps) : taps(axis_taps) { this->name = "gaussian3d"; }

  [[nodiscard]] Reach reach() const { return {taps.x.radius(), taps.y.radius(), taps.z.radius()}; }
  [[nodiscard]] bool unrolls_at(int size) const {
    return taps.x.size() == size && taps.y.size() == size && taps.z.size() == size;
  }

  /// The border of the sums that the pass along z hands on.
  [[nodiscard]] Border border_of_sums() const {
    if (!this->border.is_constant()) return this->border;
    const double gain =
        std::ldexp(std::accumulate(taps.z.weights().begin(), taps.z.weights().end(), 0.0), -taps.dropped_bits);
    auto constant = convert<Vec<double, 4>>(this->border.template value<Vec<scalar_t<P>, 4>>());
    for (double& value : constant.channels) value *= gain;
    return Border::constant(constant);
  }

  template <int Size>
  [[nodiscard]] VolumePasses<P, Fold, Size> unrolled() const {
    const auto pass = make_pass<Fold, Sample, Size>;
    return {{}, pass(taps.z), pass(taps.y), pass(taps.x)};
  }

  const AxisTaps& taps;  ///< the stage's
};

template <int Size>
struct Gaussian3d : Bordered {
  template <class In>
  [[nodiscard]] auto bind() const {
    if constexpr (std::same_as<scalar_t<In>, std::uint8_t>) {
      return VolumeOp<In, FixedPointSum, Size>(taps.bytes);
    } else {
      return VolumeOp<In, WeightedSum, Size>(taps.real);
    }
  }

  GaussianTaps taps;
};

}  // namespace detail

template <int Size>
auto gaussian3d(double sigma = 0) {
  detail::check_size<Size>();
  const GaussianAxis axis{sigma, Size};
  return detail::pipeline_of(detail::Gaussian3d<Size>{{}, {axis, axis, axis}});
}

inline auto gaussian3d(const GaussianAxis& x, const GaussianAxis& y, const GaussianAxis& z) {
  return detail::pipeline_of(detail::Gaussian3d<detail::dynamic_size>{{}, {x, y, z}});
}

inline auto gaussian3d(double sigma, int size = GaussianAxis::size_from_sigma) {
  const GaussianAxis axis{sigma, size};
  return gaussian3d(axis, axis, axis);
}

void gaussian3d(double sigma, std::floating_point auto size) = delete;

}  // namespace pitchkit
