// A warp's writer of the rows of one strip of an image, at any alignment.
#pragma once

#include <pitchkit/core/view.hpp>
#include <pitchkit/primitives/lanes.cuh>

namespace pitchkit {

/// Writes rows of `32 * Pixels` pixels from the top down: `put` up to `Slots` of them, at most 8, then `flush`. All 32
/// lanes make every call.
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
        aligned_(Row::bytes == Row::alignment && (reinterpret_cast<std::uintptr_t>(row_) | pitch_) % Row::bytes == 0),
        direct_(aligned_ && lane_offset() >= begin_ && lane_offset() + Row::bytes <= end_),
        next_(start()) {}

  /// Takes this lane's pixels of the next row.
  PITCHKIT_DEVICE void put(const Row& row) {
    if (direct_ || !aligned_ || is_ragged()) row.store(next_);
    next_ += direct_ ? pitch_ : std::int64_t{sizeof(storage_.lines[0])};
  }

  /// Finishes `count` rows. Call `__syncwarp` before the next `put`.
  PITCHKIT_DEVICE void flush(int count) {
    if (!aligned_ || is_ragged()) {
      __syncwarp();
      if (!aligned_) write_chunks(count);
      write_ragged_ends(count);
    }
    row_ += count * pitch_;
    next_ = start();
  }

 private:
  static PITCHKIT_DEVICE int lane_offset() { return lane_index() * Row::bytes; }

  [[nodiscard]] PITCHKIT_DEVICE bool is_ragged() const { return (begin_ | end_) % Row::bytes != 0; }

  [[nodiscard]] PITCHKIT_DEVICE unsigned char* start() const {
    return (direct_ ? row_ : storage_.lines[0]) + lane_offset();
  }

  /// The bytes of a row that whole, aligned accesses write.
  struct Middle {
    int begin;
    int end;
  };
  [[nodiscard]] PITCHKIT_DEVICE Middle middle_of(const unsigned char* row) const {
    const int mask = (aligned_ ? Row::alignment : chunk) - 1;
    const auto address = static_cast<int>(reinterpret_cast<std::uintptr_t>(row) % chunk);
    const int first = detail::min(begin_ + (-(address + begin_) & mask), end_);
    return {first, end_ - ((end_ - first) & mask)};
  }

  /// Four lanes to a row; each pair of them writes one 32-byte sector.
  PITCHKIT_DEVICE void write_chunks(int count) const {
    constexpr int lanes = 4;
    static_assert(Slots <= warp_size / lanes);
    const int slot = lane_index() / lanes;
    if (slot >= count) return;
    unsigned char* row = row_ + (slot * pitch_);
    const Middle middle = middle_of(row);
    int at = middle.begin + (lane_index() % lanes * chunk) -
             static_cast<int>(reinterpret_cast<std::uintptr_t>(row + middle.begin) & chunk);
    PITCHKIT_UNROLL
    for (int round = 0; round <= strip_bytes / (lanes * chunk); ++round, at += lanes * chunk) {
      if (at >= middle.begin && at < middle.end)
        *reinterpret_cast<uint4*>(row + at) = load_shifted<alignof(T)>(storage_.lines[slot], at);
    }
  }

  /// Half of the lanes take the bytes before each row's middle, and half those after it.
  PITCHKIT_DEVICE void write_ragged_ends(int count) const {
    const bool before = lane_index() < chunk;
    unsigned char* row = row_;
    PITCHKIT_UNROLL
    for (int slot = 0; slot < Slots; ++slot, row += pitch_) {
      const Middle middle = middle_of(row);
      const int at = before ? begin_ + lane_index() : middle.end + lane_index() - chunk;
      if (slot < count && at < (before ? middle.begin : end_)) row[at] = storage_.lines[slot][at];
    }
  }

  Storage& storage_;
  unsigned char* row_;  ///< the strip's start in the first row not yet flushed
  std::int64_t pitch_;
  int begin_;  ///< the bytes of the strip that are written
  int end_;
  bool aligned_;         ///< every lane's pixels are one aligned access
  bool direct_;          ///< this lane's go straight out
  unsigned char* next_;  ///< in global or shared memory
};

}  // namespace pitchkit
