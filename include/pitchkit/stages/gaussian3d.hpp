// `gaussian3d`: the Gaussian blur of volumes. Sizes, sigmas and errors are as for `gaussian`. It keeps the pixel
// type, computes in floating point and rounds once.
#pragma once

#include <pitchkit/stages/gaussian.hpp>

namespace pitchkit {
namespace detail {

/// The three passes of a volume filter, unrolled.
template <class Input, class Sample, int Size>
struct VolumePasses : Bordered {
  using In = Input;
  using Axis = Pass<WeightedSum, Sample, Size>;

  Axis depth;
  Axis column;
  Axis row;
};

template <class P, int FixedSize>
struct VolumeOp : WideOp<Kind::wide_volume, P, P, WeightedSum> {
  using Sample = real_t<scalar_t<P>>;
  using Unrolled = std::conditional_t<FixedSize == dynamic_size, UnrolledSizes,
                                      std::conditional_t<is_unrolled(FixedSize, FixedSize), Sizes<FixedSize>, Sizes<>>>;
  static constexpr bool volumetric = true;
  static constexpr bool always_unrolls = is_unrolled(FixedSize, FixedSize);

  explicit VolumeOp(AxisTaps axis_taps) : taps(std::move(axis_taps)) { this->name = "gaussian3d"; }

  [[nodiscard]] Reach reach() const { return {taps.x.radius(), taps.y.radius(), taps.z.radius()}; }
  [[nodiscard]] bool unrolls_at(int size) const {
    return taps.x.size() == size && taps.y.size() == size && taps.z.size() == size;
  }

  template <int Size>
  [[nodiscard]] VolumePasses<P, Sample, Size> unrolled() const {
    const auto pass = make_pass<WeightedSum, Sample, Size>;
    return {{}, pass(taps.z), pass(taps.y), pass(taps.x)};
  }

  AxisTaps taps;
};

template <int Size>
class Gaussian3d : public Bordered {
 public:
  Gaussian3d(const GaussianAxis& x, const GaussianAxis& y, const GaussianAxis& z)
      : other_taps_{gaussian_taps(x, other_sigmas), gaussian_taps(y, other_sigmas), gaussian_taps(z, other_sigmas)},
        byte_taps_{gaussian_taps(x, byte_sigmas), gaussian_taps(y, byte_sigmas), gaussian_taps(z, byte_sigmas)} {}

  template <class In>
  [[nodiscard]] auto bind() const {
    return VolumeOp<In, Size>(std::same_as<scalar_t<In>, std::uint8_t> ? byte_taps_ : other_taps_);
  }

 private:
  AxisTaps other_taps_;
  AxisTaps byte_taps_;
};

}  // namespace detail

template <int Size>
auto gaussian3d(double sigma = 0) {
  detail::check_size<Size>();
  const GaussianAxis axis{sigma, Size};
  return detail::pipeline_of(detail::Gaussian3d<Size>(axis, axis, axis));
}

inline auto gaussian3d(const GaussianAxis& x, const GaussianAxis& y, const GaussianAxis& z) {
  return detail::pipeline_of(detail::Gaussian3d<detail::dynamic_size>(x, y, z));
}

inline auto gaussian3d(double sigma, int size = GaussianAxis::size_from_sigma) {
  const GaussianAxis axis{sigma, size};
  return gaussian3d(axis, axis, axis);
}

void gaussian3d(double sigma, std::floating_point auto size) = delete;

}  // namespace pitchkit
