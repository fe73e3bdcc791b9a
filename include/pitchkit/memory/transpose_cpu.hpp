// Transposition on the CPU: threads take blocks, and a block goes through buffers that stay in the cache.
#pragma once

#include <bit>
#include <cstring>
#include <pitchkit/memory/permute_plan.hpp>
#include <pitchkit/runtime/host_threads.hpp>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace pitchkit::detail {

/// Transposes the smallest square of `Size`-byte elements: one element, which may be read and written up to the next
/// power of two, so that it is one move.
template <int Size>
struct SmallSquare {
  static constexpr int side = 1;

  static void transpose(const std::byte* from, std::byte* to, std::int64_t /*pitch*/) {
    std::memcpy(to, from, Size < 16 ? std::bit_ceil(unsigned{Size}) : Size);
  }
};

#ifdef __SSE2__
/// A square of 16-byte rows. Zipping its upper half with its lower half, once for each halving of a row, transposes it.
template <int Size>
  requires(8 % Size == 0)
struct SmallSquare<Size> {
  static constexpr int side = 16 / Size;

  static void transpose(const std::byte* from, std::byte* to, std::int64_t pitch) {
    __m128i rows[side];
    for (int i = 0; i < side; ++i) std::memcpy(&rows[i], from + (i * pitch), 16);
    for (int halving = 1; halving < side; halving *= 2) {
      __m128i zipped[side];
      for (int i = 0; i < side / 2; ++i) zip(rows[i], rows[i + (side / 2)], zipped[2 * i], zipped[(2 * i) + 1]);
      for (int i = 0; i < side; ++i) rows[i] = zipped[i];
    }
    for (int i = 0; i < side; ++i) std::memcpy(to + (i * pitch), &rows[i], 16);
  }

  static void zip(__m128i a, __m128i b, __m128i& low, __m128i& high) {
    if constexpr (Size == 1) low = _mm_unpacklo_epi8(a, b), high = _mm_unpackhi_epi8(a, b);
    if constexpr (Size == 2) low = _mm_unpacklo_epi16(a, b), high = _mm_unpackhi_epi16(a, b);
    if constexpr (Size == 4) low = _mm_unpacklo_epi32(a, b), high = _mm_unpackhi_epi32(a, b);
    if constexpr (Size == 8) low = _mm_unpacklo_epi64(a, b), high = _mm_unpackhi_epi64(a, b);
  }
};
#endif

/// Memory is read and written only in runs along its rows, so pitches that put all rows in one cache set do no harm.
template <int Size>
struct CachedBlock {
  static constexpr int side = Size <= 2 ? 128 : Size <= 4 ? 64 : Size <= 32 ? 32 : 16;

  static void transpose(const std::byte* src, std::byte* dst, CopyAxis down, CopyAxis across) {
    constexpr int step = SmallSquare<Size>::side;
    constexpr std::int64_t pitch = (side * Size) + 16;
    alignas(64) std::byte in[side * pitch];
    alignas(64) std::byte out[step * pitch];
    for (std::int64_t y = 0; y < down.size; ++y) copy_run(in + (y * pitch), src + (y * down.src_stride), across.size);
    for (std::int64_t x = 0; x < across.size; x += step) {
      for (std::int64_t y = 0; y < down.size; y += step) {
        SmallSquare<Size>::transpose(in + (y * pitch) + (x * Size), out + (y * Size), pitch);
      }
      for (std::int64_t row = x; row < min(x + step, across.size); ++row) {
        if (down.size == side) {  // the block below comes next
          prefetch_run(src + ((side + row) * down.src_stride));
          prefetch_run(dst + (row * across.dst_stride) + (side * Size));
        }
        copy_run(dst + (row * across.dst_stride), out + ((row - x) * pitch), down.size);
      }
    }
  }

  static void prefetch_run(const std::byte* run) {
    for (int i = 0; i < side * Size; i += 64) __builtin_prefetch(run + i, 0, 2);
  }

  static void copy_run(std::byte* to, const std::byte* from, std::int64_t count) {
    if (count == side) {
      for (int i = 0; i < side * Size; i += 16) std::memcpy(to + i, from + i, 16);
    } else {
      std::memcpy(to, from, count * Size);
    }
  }
};

template <int Size, class Kind>
void interleave_run(const std::byte* __restrict src, std::byte* __restrict dst, std::int64_t plane_pitch,
                    std::int64_t pixels) {
  for (std::int64_t x = 0; x < pixels; ++x) {
    for (int c = 0; c < Kind::channels; ++c) {
      const std::int64_t interleaved = ((x * Kind::channels) + c) * Size;
      const std::int64_t planar = (c * plane_pitch) + (x * Size);
      std::memcpy(dst + (Kind::to_planes ? planar : interleaved), src + (Kind::to_planes ? interleaved : planar), Size);
    }
  }
}

/// Cuts the matrices into blocks of at most `side` each way, and calls `move(src, dst, down, across)` for each.
template <class Move>
void for_each_block(const Matrices& matrices, std::int64_t side, Move move) {
  constexpr std::int64_t task_bytes = 256 << 10;
  const std::int64_t blocks_down = ceil_div(matrices.down.size, side);
  const std::int64_t blocks_across = ceil_div(matrices.across.size, side);
  const std::int64_t blocks = blocks_down * blocks_across * matrices.count;
  const std::int64_t block_bytes =
      min(matrices.down.size, side) * min(matrices.across.size, side) * matrices.batch.row_bytes;
  const std::int64_t blocks_a_task = ceil_div(task_bytes, block_bytes);
  parallel_for(ceil_div(blocks, blocks_a_task), [&](std::int64_t task) {
    for (std::int64_t block = task * blocks_a_task; block < min((task + 1) * blocks_a_task, blocks); ++block) {
      const std::int64_t y = block % blocks_down * side;
      const std::int64_t x = block / blocks_down % blocks_across * side;
      const RowGrid::Position at = matrices.batch.position(block / blocks_down / blocks_across);
      CopyAxis down = matrices.down;
      CopyAxis across = matrices.across;
      down.size = min(down.size - y, side);
      across.size = min(across.size - x, side);
      move(matrices.batch.src_row(at) + (y * down.src_stride) + (x * across.src_stride),
           matrices.batch.dst_row(at) + (y * down.dst_stride) + (x * across.dst_stride), down, across);
    }
  });
}

template <int Size>
void transpose_on_cpu(const Matrices& matrices) {
  const bool was_interleaving = visit_interleaving<Size>(matrices, [&]<class Kind>(Kind) {
    constexpr std::int64_t run_pixels = 16384;
    for_each_block(matrices, run_pixels, [&](const std::byte* src, std::byte* dst, CopyAxis down, CopyAxis across) {
      interleave_run<Size, Kind>(src, dst, Kind::plane_pitch(matrices), Kind::to_planes ? down.size : across.size);
    });
  });
  if (!was_interleaving) for_each_block(matrices, CachedBlock<Size>::side, CachedBlock<Size>::transpose);
}

}  // namespace pitchkit::detail
