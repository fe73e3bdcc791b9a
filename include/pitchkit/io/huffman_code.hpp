// The prefix code of one deflate block.
#pragma once

#include <algorithm>
#include <pitchkit/core/math.hpp>

namespace pitchkit::detail::io {

/// A canonical Huffman code, with its words reversed as deflate sends them.
struct HuffmanCode {
  static constexpr std::size_t symbols = 286;
  static constexpr unsigned longest = 14;

  /// The code for symbols that occur so often. At least two must occur.
  explicit HuffmanCode(const std::uint32_t (&counts)[symbols]) {
    std::uint64_t sorted[symbols];  // count, then symbol
    std::size_t used = 0;
    for (std::size_t symbol = 0; symbol < symbols; ++symbol) {
      if (counts[symbol] > 0) sorted[used++] = (std::uint64_t{counts[symbol]} << 16) | symbol;
    }
    std::sort(sorted, sorted + used);
    // Taking rare symbols for more common than they are shortens the longest words.
    std::uint64_t least_count = 1;
    while (assign_lengths(sorted, used, least_count) > longest) least_count *= 4;
    assign_words();
  }

  static unsigned reversed(unsigned word, unsigned length) {
    unsigned result = 0;
    for (unsigned bit = 0; bit < length; ++bit) result = (result << 1) | ((word >> bit) & 1);
    return result;
  }

  std::uint16_t words[symbols]{};
  std::uint8_t lengths[symbols]{};

 private:
  /// Joins the two lightest trees until one is left, and returns its height. Joined trees arise in order of weight,
  /// so the lightest is at the front of the leaves or of them.
  unsigned assign_lengths(const std::uint64_t* sorted, std::size_t leaves, std::uint64_t least_count) {
    std::uint64_t weights[2 * symbols]{};
    std::size_t parents[2 * symbols]{};
    for (std::size_t i = 0; i < leaves; ++i) weights[i] = max(sorted[i] >> 16, least_count);
    const std::size_t root = (2 * leaves) - 2;
    std::size_t leaf = 0;
    std::size_t joined = leaves;
    for (std::size_t node = leaves; node <= root; ++node) {
      for (int side = 0; side < 2; ++side) {
        const bool take_leaf = leaf < leaves && (joined == node || weights[leaf] <= weights[joined]);
        const std::size_t child = take_leaf ? leaf++ : joined++;
        weights[node] += weights[child];
        parents[child] = node;
      }
    }
    std::uint8_t depths[2 * symbols]{};
    for (std::size_t node = root; node-- > 0;) depths[node] = static_cast<std::uint8_t>(depths[parents[node]] + 1);
    for (std::size_t i = 0; i < leaves; ++i) lengths[sorted[i] & 0xffff] = depths[i];
    return depths[0];
  }

  void assign_words() {
    unsigned word = 0;
    for (unsigned length = 1; length <= longest; ++length, word *= 2) {
      for (std::size_t symbol = 0; symbol < symbols; ++symbol) {
        if (lengths[symbol] == length) words[symbol] = static_cast<std::uint16_t>(reversed(word++, length));
      }
    }
  }
};

}  // namespace pitchkit::detail::io
