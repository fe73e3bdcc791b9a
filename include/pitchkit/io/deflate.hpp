// Compresses filtered PNG rows: runs of one byte, and a Huffman code made for each block. What filtering leaves is
// mostly noise and runs, where stb's search for matches takes many times as long and gains little.
#pragma once

#include <bit>
#include <pitchkit/io/checksums.hpp>
#include <pitchkit/io/huffman_code.hpp>

namespace pitchkit::detail::io {

/// Packs bits from the lowest up. Between two `flush`es it takes at most 56; each may touch the next 8 bytes.
struct BitWriter {
  void put(std::uint64_t value, unsigned count) {
    bits |= value << pending;
    pending += count;
  }

  void flush() {
    std::memcpy(next, &bits, sizeof(bits));
    next += pending / 8;
    bits >>= pending & ~7U;
    pending %= 8;
  }

  std::uint8_t* next = nullptr;
  std::uint64_t bits = 0;
  unsigned pending = 0;
};

/// Makes a zlib stream, a block at a time.
class Deflater {
 public:
  static constexpr std::size_t largest_block = std::size_t{1} << 17;

  /// The stream's next bytes, valid until the next call. `block` has 1 to `largest_block` bytes.
  ByteSpan compress(ByteSpan block, bool last) {
    BitWriter out = writer_;  // a local, which stays in registers
    out.next = output_.get();
    const HuffmanCode code = code_for(block);
    write_header(out, code, last);
    const auto put = [&](std::size_t symbol) { out.put(code.words[symbol], code.lengths[symbol]); };
    tokenise(
        block,
        [&](const std::uint8_t* bytes, auto count) {
          static_for<decltype(count)::value>([&](auto i) {
            put(bytes[i]);
            if (i % 4 == 3 || i == count - 1) out.flush();
          });
        },
        [&](const Run& run) {
          put(run.symbol);
          out.put(run.extra, run.extra_bits + 1);  // and the distance, whose word is one zero bit
          out.flush();
        });
    put(end_of_block);
    out.flush();

    checksum_ = adler_32(block, checksum_);
    if (last) {
      out.put(0, (8 - out.pending) % 8);
      out.put(swap_bytes(checksum_), 32);
      out.flush();
    }
    writer_ = out;
    return {output_.get(), out.next};
  }

 private:
  static constexpr std::size_t end_of_block = 256;
  static constexpr std::size_t longest_run = 258;

  /// How deflate spells a length of at least 8.
  struct Run {
    explicit Run(std::size_t length) {
      if (length == longest_run) return;
      const auto excess = static_cast<unsigned>(length - 3);
      extra_bits = static_cast<unsigned>(std::bit_width(excess)) - 3;
      extra = excess & ((1U << extra_bits) - 1);
      symbol = 257 + (4 * extra_bits) + (excess >> extra_bits);
    }

    unsigned symbol = 285;
    unsigned extra = 0;
    unsigned extra_bits = 0;
  };

  /// Splits a block into `literals(bytes, Constant<count>)` and `repeat(run)` of the byte before. It looks at eight
  /// bytes at a time; shorter runs would save little.
  template <class Literals, class Repeat>
  static inline __attribute__((always_inline)) void tokenise(ByteSpan block, Literals literals, Repeat repeat) {
    const std::uint8_t* at = block.data();
    const std::uint8_t* end = at + block.size();
    const auto continues = [](const std::uint8_t* from) { return std::memcmp(from, from - 1, 8) == 0; };
    literals(at++, Constant<1>{});
    while (end - at >= 8) {
      if (!continues(at)) {
        literals(at, Constant<8>{});
        at += 8;
        continue;
      }
      const std::size_t most = min(longest_run, static_cast<std::size_t>(end - at));
      std::size_t length = 8;
      while (length + 8 <= most && continues(at + length)) length += 8;
      while (length < most && at[length] == *at) ++length;
      repeat(Run(length));
      at += length;
    }
    for (; at < end; ++at) literals(at, Constant<1>{});
  }

  static HuffmanCode code_for(ByteSpan block) {
    constexpr int ways = 4;  // so that equal neighbours do not wait for one counter
    std::uint32_t counts[ways][HuffmanCode::symbols]{};
    tokenise(
        block,
        [&](const std::uint8_t* bytes, auto count) {
          static_for<decltype(count)::value>([&](auto i) { ++counts[i % ways][bytes[i]]; });
        },
        [&](const Run& run) { ++counts[0][run.symbol]; });
    for (int way = 1; way < ways; ++way) {
      for (std::size_t byte = 0; byte < end_of_block; ++byte) counts[0][byte] += counts[way][byte];
    }
    counts[0][end_of_block] = 1;
    return HuffmanCode(counts[0]);
  }

  /// Sends every word's length in four bits, which costs a block about 150 bytes.
  static void write_header(BitWriter& out, const HuffmanCode& code, bool last) {
    const auto put = [&](unsigned value, unsigned count) {
      out.put(value, count);
      out.flush();
    };
    constexpr unsigned distances = 2;  // only the first is used, but some readers want a complete code
    constexpr unsigned length_symbols = 19;
    put(last ? 1 : 0, 1);
    put(2, 2);  // a code of its own
    put(HuffmanCode::symbols - 257, 5);
    put(distances - 1, 5);
    put(length_symbols - 4, 4);
    for (unsigned i = 0; i < length_symbols; ++i) put(i < 3 ? 0 : 4, 3);  // the first three are for repeats
    for (const unsigned length : code.lengths) put(HuffmanCode::reversed(length, 4), 4);
    for (unsigned i = 0; i < distances; ++i) put(HuffmanCode::reversed(1, 4), 4);
  }

  Buffer<std::uint8_t> output_ = make_buffer<std::uint8_t>(2 * largest_block);
  BitWriter writer_{.bits = 0x0178, .pending = 16};  // the zlib header
  std::uint32_t checksum_ = 1;
};

}  // namespace pitchkit::detail::io
