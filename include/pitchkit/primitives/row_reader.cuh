// A warp's reader of the rows of one strip of an image, at any alignment and with any border.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <pitchkit/core/border.hpp>
#include <pitchkit/core/view.hpp>
#include <pitchkit/primitives/lanes.cuh>

namespace pitchkit {

/// Brings rows of `32 * Pixels` pixels into `Slots` lines of shared memory without holding up the warp: `request` some,
/// commit and wait for the copies as `__pipeline_commit` and `__pipeline_wait_prior` do, `__syncwarp`, `complete` them,
/// then `read` them. Nothing outside the image is read. All 32 lanes make every call, with the same arguments.
///
/// Whole 16-byte chunks travel asynchronously. What is left, the ragged ends and the border, is `complete`'s work, so
/// aligned strips inside the image pay nothing for it.
template <class T, int Pixels, int Slots>
class RowReader {
  static constexpr int chunk = 16;
  static constexpr int pixel_bytes = sizeof(T);
  static constexpr int strip_pixels = warp_size * Pixels;
  static constexpr int strip_bytes = strip_pixels * pixel_bytes;
  static constexpr int line_bytes = strip_bytes + chunk;

 public:
  using Row = PackedRun<T, Pixels>;
  struct Storage {
    alignas(chunk) alignas(T) unsigned char lines[Slots][line_bytes];
  };

  /// The strip begins at column `x`. The border is applied up to `reach` columns outside the image, and further out
  /// are zeros. The image's sides must be under 2^30.
  PITCHKIT_DEVICE RowReader(Storage& storage, const DeviceView<const T, 2>& image, int x, int reach,
                            const Border& border)
      : storage_(storage),
        border_(border),
        strip_(reinterpret_cast<const unsigned char*>(image.data() + x)),
        pitch_(image.pitch()),
        x_(x),
        width_(static_cast<int>(image.extent().width)),
        height_(static_cast<int>(image.extent().height)),
        steady_(pitch_ % chunk == 0),
        in_place_(steady_ && shift_of(strip_) % Row::alignment == 0),
        begin_(detail::max(-x, -chunk) * pixel_bytes),
        end_(detail::min(width_ - x, strip_pixels + chunk) * pixel_bytes) {
    const int shift = shift_of(strip_);
    const int whole_begin = steady_ ? begin_ + (-(begin_ + shift) & (chunk - 1)) : begin_ + chunk - 1;
    const int whole_end = steady_ ? end_ - ((end_ + shift) & (chunk - 1)) : end_ - chunk + 1;
    needed_begin_ = detail::max(-x - reach, 0);
    needed_end_ = detail::min(width_ - x + reach, strip_pixels);
    copied_begin_ = detail::clamp(detail::ceil_div(whole_begin, pixel_bytes), needed_begin_, needed_end_);
    copied_end_ = detail::clamp(whole_end / pixel_bytes, copied_begin_, needed_end_);
    if (copied_end_ - copied_begin_ < strip_pixels) {
      for (int i = lane_index(); i < Slots * line_bytes / chunk; i += warp_size) {
        reinterpret_cast<uint4*>(storage.lines)[i] = uint4{};
      }
      __syncwarp();
    }
  }

  /// Starts to copy `count` rows, at most `Most`, from row `y` on into the lines from `slot` on.
  template <int Most>
  PITCHKIT_DEVICE void request(int slot, int y, int count) const {
    if (steady_ && count == Most && y >= 0 && y + Most <= height_) {
      copy_chunks<Most>(slot, strip_ + (y * pitch_));
    } else {
#pragma unroll 1
      for (int k = 0; k < count; ++k) copy_chunks<1>(slot + k, row_at(y + k));
    }
  }

  /// Finishes rows whose copies have arrived. Ends with a `__syncwarp` if it had anything to do.
  PITCHKIT_DEVICE void complete(int slot, int y, int count) const {
    if (!in_place_) realign(slot, y, count);
    if (copied_end_ - copied_begin_ < needed_end_ - needed_begin_) gather(slot, y, count);
    if (border_.is_constant() && (y < 0 || y + count > height_)) fill_rows_outside(slot, y, count);
  }

  /// This lane's pixels of a completed line.
  [[nodiscard]] PITCHKIT_DEVICE Row read(int slot) const { return Row::load(pixels(slot) + (lane_index() * Pixels)); }

 private:
  static PITCHKIT_DEVICE int shift_of(const void* address) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % chunk);
  }

  [[nodiscard]] PITCHKIT_DEVICE const unsigned char* row_at(int y) const {
    return strip_ + (border_.index(y, height_) * pitch_);
  }

  [[nodiscard]] PITCHKIT_DEVICE T* pixels(int slot) const {
    return reinterpret_cast<T*>(storage_.lines[slot] + (in_place_ ? shift_of(strip_) : 0));
  }

  /// Copies the aligned chunks that touch the strip and lie wholly in the image.
  template <int Count>
  PITCHKIT_DEVICE void copy_chunks(int slot, const unsigned char* row) const {
    const int shift = shift_of(row);
    PITCHKIT_UNROLL
    for (int round = 0; round < detail::ceil_div(line_bytes, warp_size * chunk); ++round) {
      const int to = ((round * warp_size) + lane_index()) * chunk;
      const int from = to - shift;
      if (from < begin_ || from + chunk > end_ || from >= strip_bytes) continue;
      const unsigned char* source = row + from;
      PITCHKIT_UNROLL
      for (int k = 0; k < Count; ++k, source += pitch_) {
        __pipeline_memcpy_async(storage_.lines[slot + k] + to, source, chunk);
      }
    }
  }

  /// Moves each row to the start of its line.
  PITCHKIT_DEVICE void realign(int slot, int y, int count) const {
    constexpr int words = strip_bytes / 4;
#pragma unroll 1
    for (int k = 0; k < count; ++k) {
      const int shift = shift_of(row_at(y + k));
      auto* line = reinterpret_cast<std::uint32_t*>(storage_.lines[slot + k]) + lane_index();
      const auto is_mine = [&](int round) {
        return words % warp_size == 0 || (round * warp_size) + lane_index() < words;
      };
      const auto moved = make_run<detail::ceil_div(words, warp_size)>([&](int round) {
        const std::uint32_t* from = line + (round * warp_size) + (shift / 4);
        if (!is_mine(round)) return 0U;
        return alignof(T) >= 4 ? from[0] : __funnelshift_r(from[0], from[1], 8 * shift);
      });
      __syncwarp();
      PITCHKIT_UNROLL
      for (int round = 0; round < detail::ceil_div(words, warp_size); ++round) {
        if (is_mine(round)) line[round * warp_size] = moved[round];
      }
    }
    __syncwarp();
  }

  /// Fetches, a column to a lane, the needed pixels that no chunk brought: from the line if they stand in it.
  PITCHKIT_DEVICE void gather(int slot, int y, int count) const {
    const int copied = copied_end_ - copied_begin_;
#pragma unroll 1
    for (int i = needed_begin_ + lane_index(); i < needed_end_ - copied; i += warp_size) {
      const int to = i < copied_begin_ ? i : i + copied;
      const int from = border_.index(x_ + to, width_) - x_;
      if (border_.is_constant() && from != to) {
        fill_column(slot, count, to, [&](int /*k*/) { return border_.value<T>(); });
      } else if (from >= copied_begin_ && from < copied_end_) {
        fill_column(slot, count, to, [&](int k) { return pixels(slot + k)[from]; });
      } else if (y >= 0 && y + count <= height_) {
        const T* column = reinterpret_cast<const T*>(strip_ + (y * pitch_)) + from;
        fill_column(slot, count, to, [&](int k) { return *detail::add_bytes(column, k * pitch_); });
      } else {
#pragma unroll 1
        for (int k = 0; k < count; ++k) pixels(slot + k)[to] = reinterpret_cast<const T*>(row_at(y + k))[from];
      }
    }
    __syncwarp();
  }

  /// Loads several rows' pixels before it stores any, so that their latencies overlap.
  template <class PixelOf>
  PITCHKIT_DEVICE void fill_column(int slot, int count, int column, PixelOf pixel_of) const {
    constexpr int batch = detail::clamp(32 / pixel_bytes, 1, 8);
#pragma unroll 1
    for (int first = 0; first < count; first += batch) {
      const auto row_of = [&](int k) { return detail::min(first + k, count - 1); };
      const auto values = make_run<batch>([&](int k) { return pixel_of(row_of(k)); });
      PITCHKIT_UNROLL
      for (int k = 0; k < batch; ++k) pixels(slot + row_of(k))[column] = values[k];
    }
  }

  PITCHKIT_DEVICE void fill_rows_outside(int slot, int y, int count) const {
    const Row constant = pack(make_run<Pixels>([&](int /*i*/) { return border_.value<T>(); }));
#pragma unroll 1
    for (int k = 0; k < count; ++k) {
      if (!Border::contains(y + k, height_)) constant.store(pixels(slot + k) + (lane_index() * Pixels));
    }
    __syncwarp();
  }

  Storage& storage_;
  const Border& border_;
  const unsigned char* strip_;  ///< column `x_` of row 0
  std::int64_t pitch_;
  int x_;
  int width_;
  int height_;
  bool steady_;    ///< every row has the same alignment
  bool in_place_;  ///< rows can be read where their chunks land
  // The image's row in bytes from the strip's start, and then ranges of the strip's pixels.
  int begin_;
  int end_;
  int needed_begin_ = 0;
  int needed_end_ = 0;
  int copied_begin_ = 0;
  int copied_end_ = 0;
};

}  // namespace pitchkit
