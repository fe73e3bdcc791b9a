// An op's input on the CPU: the latest rows, with the border applied.
#pragma once

#include <pitchkit/engine/cpu/rows.hpp>

namespace pitchkit::detail::cpu {

/// Keeps the rows within `reach.y` of the latest, so that each is made once, and answers for those outside the image.
template <class T>
class BorderedRows {
 public:
  BorderedRows(Rows<T>& input, const Frame& frame, const Border& border, const Reach& reach)
      : input_(input),
        image_(frame.image),
        border_(border),
        reach_(reach),
        slots_(min<std::int64_t>((2 * reach.y) + 1, image_.height)) {}

  /// Prepares for an op that makes `columns`.
  void select(const Range& columns) {
    padded_ = columns.grown(reach_.x);
    if (!border_.wraps()) {
      given_ = padded_.clipped(image_.width);
    } else {
      given_ = padded_.size() < image_.width ? padded_ : Range{0, image_.width};
    }
    input_.select(given_);
    line_length_ = round_up(given_.size(), 64);
    lines_.reserve(line_length_ * std::ssize(slots_));
    for (Slot& slot : slots_) slot.pixels = nullptr;
    if (border_.is_constant()) std::fill_n(constant_.reserve(given_.size()), given_.size(), border_.value<T>());
  }

  /// The columns that the op reads.
  [[nodiscard]] const Range& padded() const { return padded_; }
  /// The columns that `row` gives; `pad` supplies the others.
  [[nodiscard]] const Range& given() const { return given_; }
  /// The columns that a line for `pad` has room for.
  [[nodiscard]] Range line() const { return {min(padded_.begin, given_.begin), max(padded_.end, given_.end)}; }

  /// Any row. It stays valid while only rows of its slice within `2 * reach.y` of it are asked for.
  const T* row(std::int64_t z, std::int64_t y) {
    if (border_.is_constant() && !(Border::contains(y, image_.height) && Border::contains(z, image_.depth))) {
      return constant_.data();
    }
    z = border_.index(z, image_.depth);
    const std::int64_t count = std::ssize(slots_);
    if (!border_.wraps() || count == image_.height) y = border_.index(y, image_.height);
    const std::int64_t index = ((y % count) + count) % count;
    Slot& slot = slots_[index];
    if (slot.pixels == nullptr || slot.z != z || slot.y != y) {
      slot = {z, y, input_.row(z, y, lines_.data() + (index * line_length_))};
    }
    return slot.pixels;
  }

  /// Completes a line in which the `given` columns are set. `outside` is what a constant border puts there.
  template <class U>
  void pad(U* values, const U& outside) const {
    const std::int64_t first = line().begin;
    const auto pad_range = [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t x = begin; x < end; ++x) {
        values[x - first] = border_.is_constant() ? outside : values[border_.index(x, image_.width) - first];
      }
    };
    pad_range(padded_.begin, min(given_.begin, padded_.end));
    pad_range(max(given_.end, padded_.begin), padded_.end);
  }

  /// Writes any row to a line and completes it.
  void padded_row(std::int64_t z, std::int64_t y, T* values) {
    std::copy_n(row(z, y), given_.size(), values + (given_.begin - line().begin));
    pad(values, border_.value<T>());
  }

 private:
  struct Slot {
    std::int64_t z;
    std::int64_t y;
    const T* pixels;
  };

  Rows<T>& input_;
  Extent<3> image_;
  Border border_;
  Reach reach_;
  Range padded_;
  Range given_;
  std::int64_t line_length_ = 0;
  std::vector<Slot> slots_;
  Buffer<T> lines_;
  Buffer<T> constant_;
};

}  // namespace pitchkit::detail::cpu
