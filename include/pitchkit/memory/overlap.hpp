// Whether two views share a byte.
#pragma once

#include <cstdint>
#include <pitchkit/core/view.hpp>

namespace pitchkit::detail {

/// Decides whether a distance is a sum of strides, each taken a bounded number of times.
template <int Capacity>
class StrideSums {
 public:
  /// Adds the strides of `layout`, counted in bytes along its rows.
  template <int N>
  void add(const Layout<N>& layout) {
    add(1, (layout.extent[N - 1] * layout.stride[N - 1]) - 1);
    for (int axis = 0; axis < N - 1; ++axis) add(layout.stride[axis], layout.extent[axis] - 1);
  }

  /// Also true if a million steps have not settled it, which only unlike, interleaved pitches can need.
  /// `reach` is the greatest sum of the terms from `first` on.
  bool contains(std::int64_t distance, std::int64_t reach, int first = 0) {
    if (first >= min(count_, Capacity) || --steps_left_ < 0) return true;
    const Term& term = terms_[first];
    const std::int64_t rest = reach - (term.stride * term.most);
    const std::int64_t fewest = distance > rest ? ceil_div(distance - rest, term.stride) : 0;
    for (std::int64_t times = min(term.most, distance / term.stride); times >= fewest; --times) {
      if (contains(distance - (times * term.stride), rest, first + 1)) return true;
    }
    return false;
  }

 private:
  struct Term {
    std::int64_t stride;
    std::int64_t most;
  };

  /// Keeps the terms in falling order of stride, and equal strides as one term.
  void add(std::int64_t stride, std::int64_t most) {
    if (most == 0) return;
    int at = 0;
    while (at < count_ && terms_[at].stride > stride) ++at;
    if (at == count_ || terms_[at].stride != stride) {
      for (int moved = count_++; moved > at; --moved) terms_[moved] = terms_[moved - 1];
      terms_[at] = {stride, 0};
    }
    terms_[at].most += most;
  }

  Term terms_[Capacity]{};
  int count_ = 0;
  int steps_left_ = 1 << 20;
};

/// False only if no byte is shared. Views that interleave, such as side-by-side regions of one image, do not overlap.
template <class A, int NA, Space SA, class B, int NB, Space SB>
bool overlaps(const View<A, NA, SA>& a, const View<B, NB, SB>& b) {
  if (a.empty() || b.empty()) return false;
  // A byte is shared if its offset from the start of `a` and its offset from the end of `b` add up to `distance`.
  const std::int64_t last_of_a = span_bytes(a.layout()) - 1;
  const std::int64_t last_of_b = span_bytes(b.layout()) - 1;
  const std::int64_t distance =
      reinterpret_cast<std::intptr_t>(b.data()) - reinterpret_cast<std::intptr_t>(a.data()) + last_of_b;
  if (distance < 0 || distance > last_of_a + last_of_b) return false;
  StrideSums<NA + NB> sums;
  sums.add(a.layout());
  sums.add(b.layout());
  return sums.contains(distance, last_of_a + last_of_b);
}

/// Throws `ShapeError` if the source and the destination of `operation` share a byte.
template <class Source, class Destination>
void check_no_overlap(const char* operation, const Source& src, const Destination& dst) {
  if (overlaps(src, dst)) {
    fail<ShapeError>(operation, ": the source, ", src.extent(), " at ", static_cast<const void*>(src.data()),
                     ", overlaps the destination, ", dst.extent(), " at ", static_cast<const void*>(dst.data()));
  }
}

}  // namespace pitchkit::detail
