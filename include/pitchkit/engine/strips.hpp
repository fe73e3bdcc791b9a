// How work that runs down rows, or along any other axis, is cut into pieces for blocks.
#pragma once

#include <pitchkit/core/extent.hpp>
#include <pitchkit/core/math.hpp>

namespace pitchkit::detail {

/// Blocks that each take a piece of one of several columns.
struct Columns {
  std::int64_t length;    ///< of a column, in steps
  std::int64_t columns;   ///< side by side
  std::int64_t resident;  ///< blocks that the GPU runs at once
  int unit;               ///< pieces are multiples of this many steps
  int longest;
};

/// The steps in a piece. Short pieces fill the GPU and long ones start less often, so this takes the fewest whole
/// waves of blocks that keep the pieces within about `longest`.
constexpr int piece_length(const Columns& work) {
  const std::int64_t fewest = ceil_div(work.length, work.longest) * work.columns;
  const std::int64_t blocks = round_up(fewest, work.resident);
  const std::int64_t steps = ceil_div(work.length, blocks / work.columns);
  return static_cast<int>(max<std::int64_t>((steps + (work.unit / 2)) / work.unit, 1) * work.unit);
}

/// A region cut into the strips of a row walk.
class Strips {
 public:
  struct Wishes {
    int columns;  ///< of a strip
    int lead;     ///< columns by which the first strip should begin early, so that stores are aligned
    int group;    ///< rows that a warp takes at a time
    int most_rows;
    int resident;     ///< strips that the GPU runs at once
    bool slow_sides;  ///< the first and the last column of strips take much longer
  };

  /// In the region's coordinates. It may have no rows.
  struct Piece {
    int x;
    int y;
    int rows;
  };

  Strips(const Extent<3>& size, const Wishes& wishes)
      : columns_(wishes.columns),
        lead_(wishes.lead < columns_ && size.width > columns_ ? wishes.lead : 0),
        count_(static_cast<int>(ceil_div(size.width + lead_, columns_))),
        height_(static_cast<int>(size.height)),
        rows_(piece_length({.length = size.height,
                            .columns = count_ * size.depth,
                            .resident = wishes.resident,
                            .unit = wishes.group,
                            .longest = wishes.most_rows})),
        halves_sides_(wishes.slow_sides && count_ > 2) {}

  [[nodiscard]] int across() const { return count_ + (halves_sides_ ? 2 : 0); }
  [[nodiscard]] int down() const { return ceil_div(height_, rows_); }

  /// Lest all wait for them, slow sides leave their lower halves to two more columns after the last.
  [[nodiscard]] PITCHKIT_HOST_DEVICE Piece piece(int column, int row) const {
    const int y = row * rows_;
    const int rows = min(rows_, height_ - y);
    const bool halved = halves_sides_ && (column == 0 || column >= count_ - 1);
    const int upper_rows = halved ? (rows + 1) / 2 : rows;
    if (column < count_) return {(column * columns_) - lead_, y, upper_rows};
    return {((column - count_) * (count_ - 1) * columns_) - lead_, y + upper_rows, rows - upper_rows};
  }

 private:
  int columns_;
  int lead_;
  int count_;
  int height_;
  int rows_;
  bool halves_sides_;
};

}  // namespace pitchkit::detail
