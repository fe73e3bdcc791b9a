// A warp's strip of pixels on its way between interleaved channels and planes.
#pragma once

#include <pitchkit/primitives/transposing_tile.cuh>

namespace pitchkit::detail {

/// The transposing tile's counterpart for a matrix with a side of only `Channels`, whose short rows follow each other
/// without a gap. It lies in shared memory, and one warp uses it.
template <class T, int Channels, bool ToPlanes>
class InterleaveStrip {
  static constexpr int group = word_group<T>;
  static constexpr int rounds = 4 / Words<T, group>::size;

 public:
  static constexpr int pixels = 32 * group * rounds;

  /// Moves the strip that starts at pixel `start` of `length`. The planes are `plane_pitch` bytes apart.
  /// The whole warp calls it, once.
  PITCHKIT_DEVICE void move(const T* source, T* destination, std::int64_t plane_pitch, std::int64_t start,
                            std::int64_t length) {
    const RowSplit<T> split(start, static_cast<int>(detail::min<std::int64_t>(length - start, pixels)), length,
                            aligned);
    load(source + (start * in_run), plane_pitch, split);
    __syncwarp();
    PITCHKIT_UNROLL
    for (int row = 0; row < out_rows; ++row) {
      T* const first = add_bytes(destination + (start * out_run), row * plane_pitch);
      RowWriter<out_bytes, aligned>(first, split.size * out_run * sizeof(T), lane()).write(rows_[row], true, 0);
    }
  }

 private:
  static constexpr bool aligned = alignof(T) >= 4;
  static constexpr int in_rows = ToPlanes ? 1 : Channels;
  static constexpr int out_rows = ToPlanes ? Channels : 1;
  static constexpr int in_run = Channels / in_rows;  ///< the elements that a pixel has in each row
  static constexpr int out_run = Channels / out_rows;
  static constexpr int out_bytes = pixels * out_run * sizeof(T);

  static PITCHKIT_DEVICE int lane() { return static_cast<int>(threadIdx.x % 32); }

  PITCHKIT_DEVICE void load(const T* first, std::int64_t plane_pitch, const RowSplit<T>& split) {
    constexpr int in_words = Words<T, group * in_run>::size;
    constexpr int out_words = Words<T, group * out_run>::size;
    Words<T, group * Channels> groups[rounds];
    PITCHKIT_UNROLL
    for (int row = 0; row < in_rows; ++row) {
      WordReader<T, group * in_run, aligned> reader(add_bytes(first + (lane() * group * in_run), row * plane_pitch));
      PITCHKIT_UNROLL
      for (int round = 0; round < rounds; ++round) {
        groups[round].set(row, reader.read(split.in_groups(((32 * round) + lane()) * group), 32 * 4 * in_words));
      }
    }
    PITCHKIT_UNROLL
    for (int round = 0; round < rounds; ++round) {
      const int own = (32 * round) + lane();
      if (!split.in_groups(own * group)) continue;
      const auto moved = transpose_words<(ToPlanes ? group : Channels), (ToPlanes ? Channels : group)>(groups[round]);
      PITCHKIT_UNROLL
      for (int i = 0; i < moved.size; ++i) rows_[i / out_words][(own * out_words) + (i % out_words)] = moved.word[i];
    }
    if constexpr (!aligned) {
      for (int i = lane(); i < split.ragged_count() * Channels; i += 32) {
        const int x = split.ragged(i / Channels);
        const int c = i % Channels;
        reinterpret_cast<T*>(rows_[c / out_run])[(x * out_run) + (c % out_run)] =
            add_bytes(first, c / in_run * plane_pitch)[(x * in_run) + (c % in_run)];
      }
    }
  }

  Word rows_[out_rows][(out_bytes / 4) + 1];
};

}  // namespace pitchkit::detail
