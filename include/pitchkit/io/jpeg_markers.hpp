// The markers that divide a JPEG into segments and runs of coded data.
#pragma once

#include <pitchkit/io/input.hpp>

namespace pitchkit::detail::io::jpeg {

/// The byte after 0xff.
enum Marker : std::uint8_t {
  baseline_frame = 0xc0,
  progressive_frame = 0xc2,
  huffman_tables = 0xc4,
  first_arithmetic_frame = 0xc9,
  last_frame = 0xcf,
  first_restart = 0xd0,
  last_restart = 0xd7,
  start_of_image = 0xd8,
  end_of_image = 0xd9,
  start_of_scan = 0xda,
  number_of_lines = 0xdc,
  hierarchy = 0xde,
  exif = 0xe1,
  prefix = 0xff,
};

/// Reads up to and including the next marker, which it returns. Appends the bytes before it to any `data`.
inline int read_to_marker(Input& input, ByteVector* data = nullptr) {
  while (true) {
    const ByteSpan next = input.peek(2);
    if (next.size() < 2) fail_truncated("the JPEG has no end marker");
    const std::string_view text = text_of(next.first(next.size() - 1));
    std::size_t at = text.find('\xff');
    while (at != std::string_view::npos && next[at + 1] == 0) at = text.find('\xff', at + 1);  // 0xff as data
    const ByteSpan before = input.take(min(at, text.size()));
    if (data != nullptr) append(*data, before);
    if (at == std::string_view::npos) continue;
    const int marker = next[at + 1];
    input.skip(marker == prefix ? 1 : 2);  // any number of prefixes may pad a marker
    if (marker != prefix) return marker;
  }
}

/// The segment after a marker, starting with its two bytes of length.
inline ByteSpan read_segment(Input& input) {
  const ByteSpan next = input.peek(2);
  const std::size_t size = next.size() < 2 ? 2 : big_endian<std::uint16_t>(next.data());
  if (size < 2) fail_corrupt("a JPEG segment has an invalid length");
  return input.take(size);
}

/// Reads past the segments before the first of a kind, and returns that one.
inline ByteSpan find_segment(Input& input, Marker wanted) {
  for (int marker = read_to_marker(input); marker != wanted; marker = read_to_marker(input)) {
    if (marker != start_of_image) read_segment(input);
  }
  return read_segment(input);
}

}  // namespace pitchkit::detail::io::jpeg
