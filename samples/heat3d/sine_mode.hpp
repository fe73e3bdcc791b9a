// A solution of the heat equation that is known exactly.
#pragma once

#include <cmath>
#include <numbers>
#include <pitchkit/core/view.hpp>
#include <vector>

namespace heat {

/// Half a sine wave along each axis, which is zero one cell outside the volume and decays without changing its shape.
class SineMode {
 public:
  /// `time` is the number of steps times their rate. At 0 the height is 1.
  SineMode(const pitchkit::Extent<3>& extent, double time) {
    for (int axis = 0; axis < 3; ++axis) {
      const double wave_number = std::numbers::pi / static_cast<double>(extent[axis] + 1);
      const double decay = std::exp(-wave_number * wave_number * time);
      for (std::int64_t i = 1; i <= extent[axis]; ++i) {
        factors_[axis].push_back(decay * std::sin(wave_number * static_cast<double>(i)));
      }
    }
  }

  /// `slab` holds the volume's slices from `first` on.
  template <class T>
  void fill(const pitchkit::HostView<T, 3>& slab, std::int64_t first) const {
    for_each_cell(slab, first, [](T& cell, double exact) { cell = static_cast<T>(exact); });
  }

  /// Infinite if a cell is not a number.
  template <class T>
  [[nodiscard]] double greatest_error(const pitchkit::HostView<T, 3>& slab, std::int64_t first) const {
    double greatest = 0;
    for_each_cell(slab, first, [&](T cell, double exact) {
      const double error = std::isnan(cell) ? HUGE_VAL : std::abs(cell - exact);
      if (error > greatest) greatest = error;
    });
    return greatest;
  }

 private:
  template <class T, class Visit>
  void for_each_cell(const pitchkit::HostView<T, 3>& slab, std::int64_t first, Visit visit) const {
    const pitchkit::Extent<3> extent = slab.extent();
    for (std::int64_t z = 0; z < extent.depth; ++z) {
      for (std::int64_t y = 0; y < extent.height; ++y) {
        const double height = factors_[0][first + z] * factors_[1][y];
        for (std::int64_t x = 0; x < extent.width; ++x) visit(slab(z, y, x), height * factors_[2][x]);
      }
    }
  }

  std::vector<double> factors_[3];
};

}  // namespace heat
