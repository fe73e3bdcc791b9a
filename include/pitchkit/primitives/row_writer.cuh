// A warp's writer of the rows of one strip of an image, at any alignment.
#pragma once

#include <pitchkit/core/view.hpp>
#include <pitchkit/primitives/lanes.cuh>

namespace pitchkit {

/// Writes rows of `32 * Pixels` pixels from the top down: `put` up to `Slots` of them, then `flush`. All 32 lanes make
/// every call.
///
/// Where each lane's pixels are one aligned access they go straight out. Otherwise they pass through shared memory,
/// and leave it as aligned 16-byte chunks and ragged ends.
template <class T, int Pixels, int Slots>
class RowWriter {
  static constexpr int chunk = 16;
  static constexpr int pixel_bytes = sizeof(T);
  static constexpr int strip_bytes = warp_size * Pixels * pixel_bytes;

 public:
  using Row = PackedRun<T, Pixels>;
  struct Storage {
    alignas(chunk) unsigned char lines[Slots][strip_bytes + chunk];
  };

  /// The strip begins at (`y`, `x`). Its outermost `halo` columns, whole lanes, are not written, nor any outside
  /// `image`.
  PITCHKIT_DEVICE RowWriter(Storage& storage, const DeviceView<T, 2>& image, int y, int x, int halo)
      : storage_(storage),
        row_(reinterpret_cast<unsigned char*>(image.data() + x) + (y * image.pitch())),
        pitch_(image.pitch()),
        begin_(detail::max(halo, -x) * pixel_bytes),
        end_(detail::min((warp_size * Pixels) - halo, static_cast<int>(image.extent().width) - x) * pixel_bytes),
        direct_(Row::bytes == Row::alignment &&
                (reinterpret_cast<std::uintptr_t>(row_) | pitch_ | begin_ | end_) % Row::bytes == 0),
        stores_(!direct_ || (lane_offset() >= begin_ && lane_offset() < end_)),
        next_(start()) {}

  /// Takes this lane's pixels of the next row.
  PITCHKIT_DEVICE void put(const Row& row) {
    if (stores_) row.store(next_);
    next_ += direct_ ? pitch_ : std::int64_t{sizeof(storage_.lines[0])};
  }

  /// Finishes `count` rows. Calls `__syncwarp` before and after if it has anything to do.
  PITCHKIT_DEVICE void flush(int count) {
    if (!direct_) {
      __syncwarp();
#pragma unroll 1
      for (int slot = 0; slot < count; ++slot) copy_out(storage_.lines[slot], row_ + (slot * pitch_));
      __syncwarp();
    }
    row_ += count * pitch_;
    next_ = start();
  }

 private:
  static PITCHKIT_DEVICE int lane_offset() { return lane_index() * Row::bytes; }

  [[nodiscard]] PITCHKIT_DEVICE unsigned char* start() const {
    return (direct_ ? row_ : storage_.lines[0]) + lane_offset();
  }

  PITCHKIT_DEVICE void copy_out(const unsigned char* line, unsigned char* row) const {
    const int to_aligned = static_cast<int>(-reinterpret_cast<std::uintptr_t>(row + begin_) % chunk);
    const int first = detail::min(begin_ + to_aligned, end_);
    const int last = end_ - ((end_ - first) & (chunk - 1));
    PITCHKIT_UNROLL
    for (int round = 0; round < detail::ceil_div(strip_bytes, warp_size * chunk); ++round) {
      const int at = first + (((round * warp_size) + lane_index()) * chunk);
      if (at < last) *reinterpret_cast<uint4*>(row + at) = chunk_at(line, at, first % chunk == 0);
    }
    const bool head = lane_index() < chunk;
    const int at = head ? begin_ + lane_index() : last + lane_index() - chunk;
    if (at < (head ? first : end_)) row[at] = line[at];
  }

  static PITCHKIT_DEVICE uint4 chunk_at(const unsigned char* line, int at, bool aligned) {
    if (aligned) return *reinterpret_cast<const uint4*>(line + at);
    const std::uint32_t* words = reinterpret_cast<const std::uint32_t*>(line) + (at >> 2);
    const auto word = [&](int i) {
      return alignof(T) >= 4 ? words[i] : __funnelshift_r(words[i], words[i + 1], 8 * at);
    };
    return {word(0), word(1), word(2), word(3)};
  }

  Storage& storage_;
  unsigned char* row_;  ///< the strip's start in the first row not yet flushed
  std::int64_t pitch_;
  int begin_;  ///< the bytes of the strip that are written
  int end_;
  bool direct_;
  bool stores_;
  unsigned char* next_;  ///< in global or shared memory
};

}  // namespace pitchkit
