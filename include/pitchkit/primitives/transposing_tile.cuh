// A block's tile in shared memory that is loaded from rows and stored as columns. Needs only core/.
//
// Global memory is read and written in whole aligned 32-bit words, whatever the element's size and the rows' alignment:
// a thread loads a square of elements that fills whole words each way and transposes it in registers, and funnel shifts
// make up for rows that start inside a word. No byte outside the views is touched.
#pragma once

#include <pitchkit/core/view.hpp>

namespace pitchkit {
namespace detail {

using Word = std::uint32_t;

/// The fewest `T`s that fill whole words.
template <class T>
inline constexpr int word_group = 4 / detail::min<int>(sizeof(T) & -sizeof(T), 4);

/// `Count` elements, as the words that they fill.
template <class T, int Count>
struct Words {
  static constexpr int size = Count * sizeof(T) / 4;
  Word word[size];

  /// Overwrites part number `index`, of those that are as long as `part`.
  template <int PartCount>
  PITCHKIT_DEVICE void set(int index, const Words<T, PartCount>& part) {
    PITCHKIT_UNROLL
    for (int i = 0; i < part.size; ++i) word[(index * part.size) + i] = part.word[i];
  }
};

/// Whether all rows of `T`s start at a word.
template <class T>
PITCHKIT_DEVICE bool starts_at_words(const T* first, std::int64_t pitch) {
  return alignof(T) >= 4 || (reinterpret_cast<std::uintptr_t>(first) | pitch) % 4 == 0;
}

/// Reads `Count` elements at a time, at whole numbers of words from `first`.
/// Unless `Aligned`, it also reads up to 4 bytes on either side of them.
template <class T, int Count, bool Aligned>
class WordReader {
 public:
  PITCHKIT_DEVICE explicit WordReader(const T* first)
      : skew_(Aligned ? 0 : reinterpret_cast<std::uintptr_t>(first) % 4),
        next_(reinterpret_cast<const char*>(first) - skew_) {}

  /// The elements at the current position if `wanted`, else zeros. Then moves on by `step` bytes.
  PITCHKIT_DEVICE Words<T, Count> read(bool wanted, std::int64_t step) {
    Cover cover{};
    if (wanted) cover = *reinterpret_cast<const Cover*>(next_);
    next_ += step;
    Words<T, Count> words;
    PITCHKIT_UNROLL
    for (int i = 0; i < words.size; ++i) {
      words.word[i] = Aligned ? cover.word[i] : __funnelshift_r(cover.word[i], cover.word[i + extra], 8 * skew_);
    }
    return words;
  }

 private:
  static constexpr int extra = Aligned ? 0 : 1;
  struct alignas(Aligned && alignof(T) > 4 ? alignof(T) : 4) Cover {
    Word word[Words<T, Count>::size + extra];
  };

  unsigned skew_;
  const char* next_;
};

/// The transpose of a row-major matrix in registers.
template <int Rows, int Columns, class T>
PITCHKIT_DEVICE Words<T, Rows * Columns> transpose_words(const Words<T, Rows * Columns>& in) {
  constexpr int size = sizeof(T);
  const auto origin = [](int byte) {
    return ((((byte / size % Rows) * Columns) + (byte / size / Rows)) * size) + (byte % size);
  };
  const auto two_bytes = [&](int byte) {
    const int low = origin(byte);
    const int high = origin(byte + 1);
    return __byte_perm(in.word[low / 4], in.word[high / 4], (low % 4) | ((4 + (high % 4)) << 4));
  };
  Words<T, Rows * Columns> out;
  PITCHKIT_UNROLL
  for (int i = 0; i < out.size; ++i) {
    const int low = origin(4 * i);
    const int high = origin((4 * i) + 2);
    if constexpr (size % 4 == 0) {
      out.word[i] = in.word[low / 4];
    } else if constexpr (size % 2 == 0) {
      out.word[i] = __byte_perm(in.word[low / 4], in.word[high / 4], 0x5410 + (low % 4 * 0x11) + (high % 4 * 0x1100));
    } else {
      out.word[i] = __byte_perm(two_bytes(4 * i), two_bytes((4 * i) + 2), 0x5410);
    }
  }
  return out;
}

/// Splits the `size` elements from `start` on, in a row of `length`, into those that `WordReader` can take in groups,
/// `[first, last)`, and the ragged ones on either side.
template <class T>
struct RowSplit {
  PITCHKIT_HOST_DEVICE RowSplit(std::int64_t start, int size, std::int64_t length, bool aligned) : size(size) {
    constexpr int group = word_group<T>;
    const int margin = aligned ? 0 : group;
    first = start < margin ? detail::min(margin, size) : 0;
    const auto usable = static_cast<int>(detail::clamp<std::int64_t>(length - start - margin, 0, size));
    last = detail::max(first, usable / group * group);
  }

  [[nodiscard]] PITCHKIT_HOST_DEVICE bool in_groups(int i) const { return first <= i && i < last; }
  [[nodiscard]] PITCHKIT_HOST_DEVICE int ragged_count() const { return size - (last - first); }
  [[nodiscard]] PITCHKIT_HOST_DEVICE int ragged(int i) const { return i < first ? i : i - first + last; }

  int size;
  int first;
  int last;
};

/// A warp's means to copy rows of `bytes`, at most `MaxBytes`, from shared memory to whole numbers of words from
/// `first`. `Aligned` promises whole, aligned words; otherwise the word after a row's last must be readable.
template <int MaxBytes, bool Aligned>
class RowWriter {
 public:
  PITCHKIT_DEVICE RowWriter(void* first, int bytes, unsigned lane)
      : lane_(lane),
        head_(Aligned ? 0 : detail::min<unsigned>(-reinterpret_cast<std::uintptr_t>(first) % 4, bytes)),
        words_((bytes - head_) / 4),
        odd_byte_(lane < head_ ? lane : lane + (4 * words_)),
        has_odd_byte_(!Aligned && odd_byte_ < static_cast<unsigned>(bytes)),
        next_(static_cast<char*>(first) + head_ + (4 * lane)) {}

  /// Copies a row to the current position if `wanted`. Then moves on by `step` bytes.
  PITCHKIT_DEVICE void write(const Word* row, bool wanted, std::int64_t step) {
    PITCHKIT_UNROLL
    for (int round = 0; round < detail::ceil_div(MaxBytes, 128); ++round) {
      const unsigned i = (32 * round) + lane_;
      if (wanted && i < words_) {
        reinterpret_cast<Word*>(next_)[32 * round] = Aligned ? row[i] : __funnelshift_r(row[i], row[i + 1], 8 * head_);
      }
    }
    if (wanted && has_odd_byte_) {
      next_[static_cast<int>(odd_byte_ - head_ - (4 * lane_))] = reinterpret_cast<const char*>(row)[odd_byte_];
    }
    next_ += step;
  }

 private:
  unsigned lane_;
  unsigned head_;  ///< the bytes before the first whole word
  unsigned words_;
  unsigned odd_byte_;  ///< the one outside the whole words that this lane copies
  bool has_odd_byte_;
  char* next_;
};

}  // namespace detail

/// `Width` x `Height` elements of a source, held transposed. Declare it `__shared__`:
///
///     __shared__ pk::TransposingTile<float, 64, 64, 256> tile;
///     const pk::Index corner{.x = 64 * blockIdx.x, .y = 64 * blockIdx.y};
///     tile.load(source, corner);
///     __syncthreads();
///     tile.store(destination, corner);
///
/// All `Threads` threads of a one-dimensional block call `load` and `store`, with the same arguments. Neither holds a
/// barrier: put one between them, and another before the tile is loaded again. A tile may hang over the image's edges.
template <class T, int Width, int Height, int Threads>
class TransposingTile {
  static constexpr int group = detail::word_group<T>;
  static constexpr int groups_across = Width / group;
  static constexpr int rows_a_thread = Height / (Threads / groups_across);
  static constexpr int warps = Threads / 32;
  static constexpr int column_bytes = Height * sizeof(T);
  static constexpr int stride = ((column_bytes / 4) + 1) | 1;
  static_assert(Threads % 128 == 0 && Width % group == 0 && Width % warps == 0 && Threads % groups_across == 0 &&
                    rows_a_thread * Threads == Height * groups_across && rows_a_thread % group == 0,
                "the block must be a multiple of 128 threads that cover the tile evenly");

 public:
  /// Reads the tile whose first element is `source(corner.y, corner.x)`.
  template <class U, Space S>
    requires std::same_as<const U, const T>
  PITCHKIT_DEVICE void load(const View<U, 2, S>& source, Index corner) {
    const T* const first = &source(corner.y, corner.x);
    const std::int64_t pitch = source.pitch();
    const int rows = inside(source.extent().height - corner.y, Height);
    const bool aligned = detail::starts_at_words(first, pitch);
    const std::int64_t width = source.extent().width;
    const detail::RowSplit<T> columns(corner.x, inside(width - corner.x, Width), width, aligned);

    if (columns.in_groups(thread() % groups_across * group)) {
      aligned ? load_groups<true>(first, pitch, rows) : load_groups<false>(first, pitch, rows);
    }
    if constexpr (alignof(T) < 4) {
      for (int i = thread(); i < columns.ragged_count() * Height; i += Threads) {
        const int x = columns.ragged(i / Height);
        const int y = i % Height;
        if (y < rows) reinterpret_cast<T*>(column(x))[y] = detail::add_bytes(first, y * pitch)[x];
      }
    }
  }

  /// Writes the tile that was loaded at `corner`, so that its first element is `destination(corner.x, corner.y)`.
  template <Space S>
  PITCHKIT_DEVICE void store(const View<T, 2, S>& destination, Index corner) {
    T* const first = &destination(corner.x, corner.y);
    const std::int64_t pitch = destination.pitch();
    const int columns = inside(destination.extent().height - corner.x, Width);
    const int bytes = inside(destination.extent().width - corner.y, Height) * sizeof(T);
    if (detail::starts_at_words(first, pitch) && (group == 1 || bytes % 4 == 0)) {
      store_columns<true>(first, pitch, columns, bytes);
    } else {
      store_columns<false>(first, pitch, columns, bytes);
    }
  }

 private:
  static PITCHKIT_DEVICE int thread() { return static_cast<int>(threadIdx.x % Threads); }

  static PITCHKIT_DEVICE int inside(std::int64_t left, int most) {
    return static_cast<int>(detail::min<std::int64_t>(left, most));
  }

  /// Neighbouring threads write columns a group apart; those lie side by side here, and so in different banks.
  static PITCHKIT_DEVICE unsigned offset(unsigned x) { return ((x % group * groups_across) + (x / group)) * stride; }
  PITCHKIT_DEVICE detail::Word* column(unsigned x) { return words_ + offset(x); }

  template <bool Aligned>
  PITCHKIT_DEVICE void load_groups(const T* first, std::int64_t pitch, int rows) {
    constexpr int words = detail::Words<T, group>::size;
    constexpr int period = detail::min(alignof(T) < 4 ? 4 : 1, rows_a_thread);  // rows this far apart align alike
    const int x = thread() % groups_across * group;
    const int y = thread() / groups_across * rows_a_thread;

    detail::Words<T, group * group> squares[rows_a_thread / group];
    PITCHKIT_UNROLL
    for (int phase = 0; phase < period; ++phase) {
      detail::WordReader<T, group, Aligned> reader(detail::add_bytes(first + x, (y + phase) * pitch));
      PITCHKIT_UNROLL
      for (int down = phase; down < rows_a_thread; down += period) {
        squares[down / group].set(down % group, reader.read(down < rows - y, period * pitch));
      }
    }
    detail::Word* const own = column(x) + (y / group * words);
    PITCHKIT_UNROLL
    for (int down = 0; down < rows_a_thread / group; ++down) {
      const auto square = detail::transpose_words<group, group>(squares[down]);
      PITCHKIT_UNROLL
      for (int i = 0; i < square.size; ++i) own[offset(i / words) + (down * words) + (i % words)] = square.word[i];
    }
  }

  template <bool Aligned>
  PITCHKIT_DEVICE void store_columns(T* first, std::int64_t pitch, int columns, int bytes) {
    const int warp = thread() / 32;
    detail::RowWriter<column_bytes, Aligned> writer(detail::add_bytes(first, warp * pitch), bytes, thread() % 32);
    PITCHKIT_UNROLL
    for (int x = 0; x < Width; x += warps) writer.write(column(warp) + offset(x), x < columns - warp, warps * pitch);
  }

  detail::Word words_[Width * stride];
};

}  // namespace pitchkit
