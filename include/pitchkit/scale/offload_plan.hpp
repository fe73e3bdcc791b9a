// How `Offload` cuts its work into strips. Arithmetic only.
#pragma once

#include <pitchkit/scale/pieces.hpp>

namespace pitchkit::detail {

/// The device memory that some images take.
struct Footprint {
  std::int64_t pixel_bytes = 0;  ///< of all of them together
  int images = 0;

  void add(std::int64_t bytes_each, int count = 1) {
    pixel_bytes += bytes_each * count;
    images += count;
  }

  /// Each image begins at a multiple of this.
  static constexpr std::int64_t alignment = 256;

  [[nodiscard]] std::int64_t bytes(const Extent<3>& extent) const {
    return (element_count(extent) * pixel_bytes) + (images * alignment);
  }
};

struct StripWishes {
  Frame frame{};  ///< whose region is not empty
  Reach reach{};
  bool wraps = false;
  Footprint sources{};
  Footprint destinations{};
  Footprint scratch{};        ///< of images with padded rows, none larger than the source
  bool is_staged = false;     ///< threads carry some of the data through pinned memory
  bool follows_work = false;  ///< an earlier task is under way
};

/// The device memory that the strips of one GPU may take.
struct StripBudget {
  std::int64_t bytes;
  std::int64_t strips;  ///< that are there at once
};

/// Both are in the source's coordinates.
struct Strip {
  Box own;   ///< what it computes
  Box held;  ///< what it reads. Where the border wraps, this may leave the source.
};

/// Equal boxes that cover a region: whole images of a batch if those are small, and otherwise whole rows, unless those
/// are very long or there is only one.
class StripPlan {
 public:
  /// Throws `OutOfMemory`, with the budget that would do, if not even the thinnest strips fit.
  StripPlan(const StripWishes& wishes, const StripBudget& budget) : wishes_(wishes), tile_(region().extent()) {
    cut_long_rows();
    cut_to(wanted_bytes(true));
    while (device_bytes() > budget.bytes / budget.strips) {
      if (halve()) continue;
      fail<OutOfMemory>("Offload: a budget of ", budget.bytes, " bytes is too small for strips of ", tile_,
                        " with their halos: it needs ", device_bytes() * budget.strips);
    }
    reserved_bytes_ = device_bytes();
    if (!wishes.follows_work) cut_to(wanted_bytes(false));
    for (int axis = 0; axis < 3; ++axis) {
      counts_[axis] = ceil_div(along(region(), axis).size(), tile_[axis]);
      tile_[axis] = ceil_div(along(region(), axis).size(), counts_[axis]);
    }
  }

  [[nodiscard]] std::int64_t count() const { return element_count(counts_); }

  /// The most that the sources and destinations of a strip take.
  [[nodiscard]] std::int64_t plane_bytes() const {
    return round_up(wishes_.sources.bytes(most_held()) + wishes_.destinations.bytes(tile_), Footprint::alignment);
  }

  /// The same with its scratch.
  [[nodiscard]] std::int64_t device_bytes() const {
    Extent<3> padded = most_held();
    padded.width = round_up(padded.width, 128);
    return plane_bytes() + round_up(wishes_.scratch.bytes(padded), Footprint::alignment);
  }

  /// At least `device_bytes()`, and the same whether or not the task follows work, so that timing grows no buffer.
  [[nodiscard]] std::int64_t reserved_bytes() const { return reserved_bytes_; }

  [[nodiscard]] Strip operator[](std::int64_t index) const {
    Range own[3];
    Range held[3];
    for (int axis = x_axis; axis >= 0; index /= counts_[axis--]) {
      const Range whole = along(region(), axis);
      const std::int64_t size = wishes_.frame.image[axis];
      own[axis] = even_share(whole.size(), counts_[axis], index % counts_[axis]).shifted(whole.begin);
      held[axis] = Halo{reach(axis), wishes_.wraps}.around(own[axis], size);
      if (held[axis].size() >= size || holds_all_of(axis)) held[axis] = {0, size};
    }
    return {{own[2], own[1], own[0]}, {held[2], held[1], held[0]}};
  }

 private:
  static constexpr int x_axis = 2;

  static Range along(const Box& box, int axis) {
    const Range ranges[] = {box.z, box.y, box.x};
    return ranges[axis];
  }

  [[nodiscard]] const Box& region() const { return wishes_.frame.region; }

  [[nodiscard]] std::int64_t reach(int axis) const {
    return shape(wishes_.reach.z, wishes_.reach.y, wishes_.reach.x)[axis];
  }

  /// A `Placement` cannot say that columns come from the far end.
  [[nodiscard]] bool holds_all_of(int axis) const { return axis == x_axis && wishes_.wraps && reach(axis) > 0; }

  [[nodiscard]] bool can_cut(int axis) const {
    return axis != x_axis || (region().y.size() == 1 && !holds_all_of(axis));
  }

  [[nodiscard]] Extent<3> most_held() const {
    Extent<3> held = wishes_.frame.image;
    for (int axis = 0; axis < 3; ++axis) {
      if (!holds_all_of(axis)) held[axis] = min(held[axis], tile_[axis] + (2 * reach(axis)));
    }
    return held;
  }

  [[nodiscard]] std::int64_t pixel_bytes() const {
    return max(wishes_.sources.pixel_bytes, wishes_.destinations.pixel_bytes);
  }

  /// Of a strip. A lone task's first upload and last download overlap with nothing, so its strips should be small; but
  /// each costs some 15 microseconds of calls and 3 of the bus, and a staged one two rounds of the copying threads. The
  /// sizes were measured on an H100.
  [[nodiscard]] std::int64_t wanted_bytes(bool follows_work) const {
    constexpr std::int64_t mebibyte = std::int64_t{1} << 20;
    const std::int64_t all = element_count(region().extent()) * pixel_bytes();
    return wishes_.is_staged ? clamp(ceil_div(all, 3), mebibyte, 4 * mebibyte)
                             : clamp(ceil_div(all, follows_work ? 2 : 6), 3 * mebibyte / 4, 8 * mebibyte);
  }

  /// Very long rows would make strips that are mostly halo. Parts of them copy as fast.
  void cut_long_rows() {
    const std::int64_t row_part = max(ceil_div(std::int64_t{16} << 10, pixel_bytes()), 32 * reach(x_axis));
    if (wanted_bytes(false) / (tile_.width * pixel_bytes()) < 32 * wishes_.reach.y && !holds_all_of(x_axis)) {
      tile_.width = ceil_div(tile_.width, max<std::int64_t>(tile_.width / row_part, 1));
    }
  }

  /// Makes the strips no larger.
  void cut_to(std::int64_t wanted) {
    for (int axis = 0; axis < 3 && can_cut(axis); ++axis) {
      const std::int64_t layer = element_count(tile_) / tile_[axis] * pixel_bytes();
      const std::int64_t thinnest = 8 * reach(axis);  // the halos then add at most a quarter
      tile_[axis] = min(tile_[axis], max(ceil_div(wanted, layer), thinnest));
      if (layer <= wanted && tile_[axis] * layer < 2 * wanted) return;
    }
  }

  /// Halves the strips along the axis where that adds the least halo. False if there is none left to halve.
  bool halve() {
    int best = -1;
    for (int axis = 0; axis < 3 && can_cut(axis); ++axis) {
      if (tile_[axis] > 1 && (best < 0 || tile_[axis] * reach(best) > tile_[best] * reach(axis))) best = axis;
    }
    if (best >= 0) tile_[best] = ceil_div(tile_[best], 2);
    return best >= 0;
  }

  StripWishes wishes_;
  Extent<3> tile_;    ///< the size of the largest strip
  Extent<3> counts_;  ///< of strips along each axis
  std::int64_t reserved_bytes_ = 0;
};

}  // namespace pitchkit::detail
