// The two checksums in a PNG. stb verifies neither.
#pragma once

#include <pitchkit/core/math.hpp>
#include <pitchkit/io/bytes.hpp>

namespace pitchkit::detail::io {

/// `of[k][b]` is the CRC remainder of the byte `b` followed by `k` zero bytes.
struct CrcTables {
  static constexpr std::size_t stride = 16;

  CrcTables() {
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t remainder = byte;
      for (auto& table : of) {
        for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ ((remainder & 1) * 0xedb88320);
        table[byte] = remainder;
      }
    }
  }

  std::uint32_t of[stride][256]{};
};

/// The CRC-32 of `bytes`, continued from that of the bytes before them.
inline std::uint32_t crc_32(ByteSpan bytes, std::uint32_t before = 0) {
  constexpr std::size_t stride = CrcTables::stride;
  static const CrcTables tables;
  std::uint32_t crc = ~before;
  for (; bytes.size() >= stride; bytes = bytes.subspan(stride)) {
    const std::uint32_t head = crc ^ little_endian<std::uint32_t>(bytes.data());
    crc = 0;
    static_for<stride>([&](auto from_end) {  // the bytes that wait for the last step come last
      constexpr std::size_t i = stride - 1 - decltype(from_end)::value;
      crc ^= tables.of[from_end][i < 4 ? static_cast<std::uint8_t>(head >> (8 * (i % 4))) : bytes[i]];
    });
  }
  for (const std::uint8_t byte : bytes) crc = (crc >> 8) ^ tables.of[0][(crc ^ byte) & 0xff];
  return ~crc;
}

/// The Adler-32 of `bytes`, continued from that of the bytes before them.
inline std::uint32_t adler_32(ByteSpan bytes, std::uint32_t before = 1) {
  constexpr std::uint64_t modulus = 65521;
  constexpr std::size_t lanes = 16;         // summed apart, so that the compiler vectorises them
  constexpr std::size_t most_steps = 4096;  // before a lane could overflow
  std::uint64_t low = before & 0xffff;
  std::uint64_t high = before >> 16;
  while (bytes.size() >= lanes) {
    const std::size_t size = min(bytes.size() / lanes, most_steps) * lanes;
    std::uint32_t sums[lanes]{};
    std::uint32_t earlier_sums[lanes]{};
    for (std::size_t at = 0; at < size; at += lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        earlier_sums[lane] += sums[lane];
        sums[lane] += bytes[at + lane];
      }
    }
    high += size * low;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      low += sums[lane];
      high += (lanes * earlier_sums[lane]) + ((lanes - lane) * sums[lane]);
    }
    low %= modulus;
    high %= modulus;
    bytes = bytes.subspan(size);
  }
  for (const std::uint8_t byte : bytes) {
    low += byte;
    high += low;
  }
  return static_cast<std::uint32_t>(((high % modulus) << 16) | (low % modulus));
}

}  // namespace pitchkit::detail::io
