// What a stencil sees.
#pragma once

#include <pitchkit/core/extent.hpp>
#include <pitchkit/core/math.hpp>

namespace pitchkit {

/// The pixels within `Radius` of one pixel, with the border already applied. Valid only during the stencil's call.
template <class T, int Radius, int Rank = 2>
class Neighbors {
  static_assert(Rank == 2 || Rank == 3);

 public:
  using value_type = T;
  static constexpr int radius = Radius;

  /// The pitches are those of the memory around `centre`, in bytes.
  PITCHKIT_HOST_DEVICE Neighbors(const T* centre, const Index& index, std::int64_t row_pitch,
                                 std::int64_t slice_pitch = 0)
      : centre_(centre), index_(index), row_pitch_(row_pitch), slice_pitch_(slice_pitch) {}

  /// The pixel `dy` rows down and `dx` columns to the right; both lie in `[-Radius, Radius]`.
  PITCHKIT_HOST_DEVICE T operator()(int dy, int dx) const
    requires(Rank == 2)
  {
    return detail::add_bytes(centre_, dy * row_pitch_)[dx];
  }

  PITCHKIT_HOST_DEVICE T operator()(int dz, int dy, int dx) const
    requires(Rank == 3)
  {
    return detail::add_bytes(centre_, (dz * slice_pitch_) + (dy * row_pitch_))[dx];
  }

  /// Where the centre lies in the source. Always inside it.
  [[nodiscard]] PITCHKIT_HOST_DEVICE Index index() const { return index_; }

 private:
  const T* centre_;
  Index index_;
  std::int64_t row_pitch_;
  std::int64_t slice_pitch_;
};

template <class T, int Radius>
using Neighbors3d = Neighbors<T, Radius, 3>;

}  // namespace pitchkit
