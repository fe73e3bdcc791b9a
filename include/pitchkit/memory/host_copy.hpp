// Copies between host addresses, on threads where that pays.
#pragma once

#include <cstring>
#include <pitchkit/memory/byte_copy.hpp>
#include <pitchkit/runtime/host_threads.hpp>

namespace pitchkit::detail {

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

/// Copies on the threads that `StagingLimits` allows, each taking about `piece_bytes` at a time.
inline void copy_on_threads(const ByteCopy& copy, std::int64_t piece_bytes = std::int64_t{64} << 10) {
  constexpr std::int64_t cache_line = 64;  // the least that a row costs
  auto& threads = immortal<Threads<ForCopies>>();
  const int limit = threads.limit;
  if (limit == 1 || copy.rows() * max(copy.row_bytes, cache_line) < 4 * piece_bytes) return copy_rows(copy);
  const Pieces pieces(copy, piece_bytes / cache_line * min(copy.row_bytes, cache_line));
  auto copy_piece = [&pieces](std::int64_t index) { copy_rows(pieces[index]); };
  threads.pool.run(pieces.count(), limit, copy_piece);
}

/// A copy on its own, which has to be large to be worth waking threads for.
inline void copy_on_host(const ByteCopy& copy) { copy_on_threads(copy, std::int64_t{256} << 10); }

}  // namespace pitchkit::detail
