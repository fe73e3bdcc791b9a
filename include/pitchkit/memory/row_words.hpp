// How the kernels of `copy`, `fill` and `pad` write rows of any length and alignment: one thread for each aligned
// 16 bytes of the destination, and smaller units only at the ends of a row.
//
// A source has `row(grid, position)`. What that returns has `load(x, word)`, which gives the 16 bytes from offset `x`
// of the destination's row on or says that it cannot, and `unit<Unit>(x)`, which always can.
// If finding a row is costly, it sets `takes_several_words`, and a thread may then be given more than one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <pitchkit/memory/byte_copy.hpp>

namespace pitchkit::detail {

struct alignas(16) RowWord {
  std::uint32_t quarter[4];
};

inline constexpr std::int64_t row_word_bytes = sizeof(RowWord);

template <class T>
PITCHKIT_HOST_DEVICE T load_aligned(const void* address) {
  return *static_cast<const T*>(address);
}

template <class T>
PITCHKIT_HOST_DEVICE void store_aligned(void* address, const T& value) {
  *static_cast<T*>(address) = value;
}

/// The 16 bytes that start `skew` bytes, 0 to 3, into `quarters`. Reads a fifth only if it has to.
PITCHKIT_HOST_DEVICE RowWord load_skewed(const std::uint32_t* quarters, int skew) {
  const std::uint32_t read[] = {quarters[0], quarters[1], quarters[2], quarters[3], skew > 0 ? quarters[4] : 0};
  RowWord word;
  PITCHKIT_UNROLL
  for (int i = 0; i < 4; ++i) {
    word.quarter[i] = static_cast<std::uint32_t>(((std::uint64_t{read[i + 1]} << 32) | read[i]) >> (8 * (skew & 3)));
  }
  return word;
}

/// A row in memory. Nothing outside it is read.
struct MemoryRow {
  const std::byte* data;
  std::int64_t bytes;

  PITCHKIT_HOST_DEVICE bool load(std::int64_t x, RowWord& word) const {
    const auto offset = static_cast<int>((reinterpret_cast<std::intptr_t>(data) + x) & (row_word_bytes - 1));
    const int skew = offset & 3;
    if (x < skew || x + row_word_bytes + (-skew & 3) > bytes) return false;
    word = offset == 0 ? load_aligned<RowWord>(data + x)
                       : load_skewed(reinterpret_cast<const std::uint32_t*>(data + x - skew), skew);
    return true;
  }

  template <class Unit>
  [[nodiscard]] PITCHKIT_HOST_DEVICE Unit unit(std::int64_t x) const {
    return load_aligned<Unit>(data + x);
  }
};

/// The bytes at each end of a row that no source word covers, and that are therefore given a thread for each unit.
struct RowEnds {
  int head = 0;
  int tail = 0;
  int threads = 0;  ///< for a row: enough for both ends, each up to an aligned address
};

/// The rows that one launch writes.
struct RowGrid {
  static constexpr int max_rank = 4;

  struct Position {
    std::int64_t along[max_rank]{};
  };

  /// `copy` has at most `max_rank` axes. A thread takes `bytes_per_thread` of a row: one unit, or some words.
  explicit RowGrid(const ByteCopy& copy, int bytes_per_thread = row_word_bytes, const RowEnds& row_ends = {})
      : src(copy.src),
        dst(copy.dst),
        row_bytes(copy.row_bytes),
        rank(copy.rank),
        is_by_unit(bytes_per_thread < row_word_bytes),
        ends(row_ends) {
    std::int64_t strides = row_word_bytes;
    for (int axis = 0; axis < rank; ++axis) {
      axes[axis] = copy.axes[axis];
      strides |= axes[axis].dst_stride;
    }
    const std::int64_t step = strides & -strides;  // rows start at multiples of this from each other
    const std::int64_t latest_start = row_word_bytes - step + (reinterpret_cast<std::intptr_t>(dst) & (step - 1));
    threads_per_row =
        static_cast<std::uint64_t>(ceil_div((is_by_unit ? 0 : latest_start) + row_bytes, bytes_per_thread)) +
        ends.threads;
    threads = threads_per_row * static_cast<std::uint64_t>(copy.rows());
  }

  [[nodiscard]] PITCHKIT_HOST_DEVICE Position position(std::uint64_t row) const {
    Position at;
    PITCHKIT_UNROLL
    for (int axis = 0; axis < max_rank; ++axis) {
      const bool is_last = axis + 1 == max_rank || axis + 1 >= rank;
      const std::uint64_t outer = is_last ? 0 : row / static_cast<std::uint64_t>(axes[axis].size);
      at.along[axis] = static_cast<std::int64_t>(row - (outer * static_cast<std::uint64_t>(axes[axis].size)));
      if (is_last) break;
      row = outer;
    }
    return at;
  }

  [[nodiscard]] PITCHKIT_HOST_DEVICE const std::byte* src_row(const Position& at) const {
    std::int64_t offset = 0;
    for (int axis = 0; axis < max_rank; ++axis) offset += at.along[axis] * axes[axis].src_stride;
    return src + offset;
  }

  [[nodiscard]] PITCHKIT_HOST_DEVICE std::byte* dst_row(const Position& at) const {
    std::int64_t offset = 0;
    for (int axis = 0; axis < max_rank; ++axis) offset += at.along[axis] * axes[axis].dst_stride;
    return dst + offset;
  }

  const std::byte* src;
  std::byte* dst;
  std::int64_t row_bytes;
  int rank;
  bool is_by_unit;
  RowEnds ends;
  CopyAxis axes[max_rank]{};
  std::uint64_t threads_per_row = 0;
  std::uint64_t threads = 0;
};

/// The source of a plain copy.
struct SameRows {
  static constexpr bool takes_several_words = false;

  [[nodiscard]] static PITCHKIT_HOST_DEVICE MemoryRow row(const RowGrid& grid, const RowGrid::Position& at) {
    return {grid.src_row(at), grid.row_bytes};
  }
};

/// Calls `visit(unit, bytes_per_thread)` with a value of the widest unit that a plain copy's rows allow.
template <class Visit>
void with_row_unit(const ByteCopy& copy, Visit visit) {
  const int alignment = copy.alignment();
  if (alignment == row_word_bytes) return visit(RowWord{}, row_word_bytes);
  if (alignment < 4) return visit(std::uint8_t{}, row_word_bytes);
  // Short rows with gaps between them are written fastest in one request, by neighbouring threads.
  const bool scatters = copy.row_bytes <= 64 && !copy.is_gapless(&CopyAxis::dst_stride);
  visit(std::uint32_t{}, scatters ? sizeof(std::uint32_t) : row_word_bytes);
}

/// Writes the bytes from `x` to `end` of a row, `Batch` units at a time so that their loads are in flight together.
template <class Unit, int Batch, class Row>
PITCHKIT_HOST_DEVICE void write_units(const Row& row, std::byte* dst, std::int64_t x, std::int64_t end) {
  constexpr int size = sizeof(Unit);
  PITCHKIT_NO_UNROLL
  for (int left = static_cast<int>(end - x); left > 0; left -= Batch * size, x += Batch * size) {
    Unit units[Batch]{};
    PITCHKIT_UNROLL
    for (int i = 0; i < Batch; ++i) {
      if (i * size < left) units[i] = row.template unit<Unit>(x + (i * size));
    }
    PITCHKIT_UNROLL
    for (int i = 0; i < Batch; ++i) {
      if (i * size < left) store_aligned(dst + x + (i * size), units[i]);
    }
    if constexpr (Batch * size >= row_word_bytes) break;
  }
}

/// The work of one thread below `grid.threads`. All rows' addresses and lengths are multiples of `Unit`.
template <class Unit, class Source>
PITCHKIT_HOST_DEVICE void write_row_words(const RowGrid& grid, const Source& source, std::uint64_t thread) {
  const std::uint64_t row_index = thread / grid.threads_per_row;
  const RowGrid::Position at = grid.position(row_index);
  const auto& row = source.row(grid, at);
  std::byte* const dst = grid.dst_row(at);
  const auto column = static_cast<std::int64_t>(thread - (row_index * grid.threads_per_row));
  if (std::same_as<Unit, RowWord> || grid.is_by_unit) {
    const std::int64_t x = column * std::int64_t{sizeof(Unit)};
    return store_aligned(dst + x, row.template unit<Unit>(x));
  }
  if constexpr (!std::same_as<Unit, RowWord>) {
    const auto past_alignment = [&](std::int64_t x) {
      return (reinterpret_cast<std::intptr_t>(dst) + x) & (row_word_bytes - 1);
    };
    std::int64_t x = (column * row_word_bytes) - past_alignment(0);
    std::int64_t end = grid.row_bytes;
    const std::int64_t word_threads = static_cast<std::int64_t>(grid.threads_per_row) - grid.ends.threads;
    if (Source::takes_several_words && sizeof(Unit) < 4 && grid.ends.threads > 0) {
      const std::int64_t begin = grid.ends.head + (-past_alignment(grid.ends.head) & (row_word_bytes - 1));
      end -= grid.ends.tail + past_alignment(end - grid.ends.tail);
      if (column >= word_threads) {
        x = (column - word_threads) * std::int64_t{sizeof(Unit)};
        if (x >= begin) x += end - begin;
        if (x < grid.row_bytes) store_aligned(dst + x, row.template unit<Unit>(x));
        return;
      }
      x = begin + (column * row_word_bytes);
    }
    while (x < end) {
      RowWord word;
      if (x >= 0 && x + row_word_bytes <= end && row.load(x, word)) {
        store_aligned(dst + x, word);
      } else {
        write_units<Unit, Source::takes_several_words ? 2 : 4>(row, dst, max<std::int64_t>(x, 0),
                                                               min(x + row_word_bytes, end));
      }
      if (!Source::takes_several_words) return;
      x += word_threads * row_word_bytes;
    }
  }
}

}  // namespace pitchkit::detail
