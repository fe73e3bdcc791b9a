// Copies between host addresses, on threads where that pays.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstring>
#include <pitchkit/memory/byte_copy.hpp>
#include <pitchkit/runtime/host_threads.hpp>

namespace pitchkit::detail {

/// The least that a row costs, however short it is.
inline constexpr std::int64_t cache_line = 64;

struct ForCopies {
  static constexpr int most = 8;  // more do not find more memory bandwidth

  static int default_limit() { return min(usable_cores(), most); }
};

/// Copies on the calling thread.
inline void copy_rows(const ByteCopy& copy) {
  const auto with_length = [&copy](auto bytes) {
    for_each_row(copy, [bytes](const std::byte* src, std::byte* dst) { std::memcpy(dst, src, bytes); });
  };
  switch (copy.row_bytes) {  // a column of scalars moves without a call for each
    case 1:
      return with_length(Constant<1>{});
    case 4:
      return with_length(Constant<4>{});
    case 8:
      return with_length(Constant<8>{});
    default:
      return with_length(static_cast<std::size_t>(copy.row_bytes));
  }
}

/// As `copy_rows`, but writes long rows past the caches. The GPU reads them from memory twice as fast as from a core.
inline void copy_rows_for_gpu(const ByteCopy& copy) {
#ifdef __SSE2__
  if (copy.row_bytes < 8 * cache_line) return copy_rows(copy);
  for_each_row(copy, [bytes = copy.row_bytes](const std::byte* src, std::byte* dst) {
    std::int64_t x = -reinterpret_cast<std::intptr_t>(dst) & (cache_line - 1);
    std::memcpy(dst, src, x);
    for (; x + cache_line <= bytes; x += cache_line) {
      const auto* const from = reinterpret_cast<const __m128i*>(src + x);
      for (int i = 0; i < 4; ++i) _mm_stream_si128(reinterpret_cast<__m128i*>(dst + x) + i, _mm_loadu_si128(from + i));
    }
    std::memcpy(dst + x, src + x, bytes - x);
  });
  _mm_sfence();
#else
  copy_rows(copy);
#endif
}

/// Gives pieces of `copy` to `copy_piece`, on the threads that `StagingLimits` allows. With too little for four pieces
/// of `least_piece` bytes, the caller does it alone.
inline void copy_on_threads(const ByteCopy& copy, void (*copy_piece)(const ByteCopy&) = copy_rows,
                            std::int64_t least_piece = std::int64_t{64} << 10) {
  auto& threads = immortal<Threads<ForCopies>>();
  const int limit = threads.limit;
  if (limit == 1 || copy.rows() * max(copy.row_bytes, cache_line) < 4 * least_piece) return copy_piece(copy);
  const std::int64_t piece_bytes = clamp(copy.bytes() / 32, least_piece, 4 * least_piece);
  const Pieces pieces(copy, piece_bytes / cache_line * min(copy.row_bytes, cache_line));
  auto body = [&](std::int64_t index) { copy_piece(pieces[index]); };
  threads.pool.run(pieces.count(), limit, body);
}

/// A copy on its own, which has to be large to be worth waking threads for.
inline void copy_on_host(const ByteCopy& copy) { copy_on_threads(copy, copy_rows, std::int64_t{256} << 10); }

}  // namespace pitchkit::detail
