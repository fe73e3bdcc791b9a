// The chunks that a PNG is made of, read and written with their checksums.
#pragma once

#include <pitchkit/io/checksums.hpp>
#include <pitchkit/io/input.hpp>

namespace pitchkit::detail::io {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";

/// Bits of the header's colour type.
inline constexpr int png_indexed = 1;
inline constexpr int png_colour = 2;
inline constexpr int png_alpha = 4;

/// The next chunk of a file. Call `read_into` or `skip` once; both throw `IoError` if the chunk is damaged.
class PngChunk {
 public:
  explicit PngChunk(Input& input) : input_(input) {
    const ByteSpan start = input.take(8);
    size_ = big_endian<std::uint32_t>(start.data());
    type_ = text_of(start.subspan(4));
    for (const char letter : type_) {
      if ((letter | lower_case) < 'a' || (letter | lower_case) > 'z') fail_corrupt("a PNG chunk has no valid name");
    }
  }

  [[nodiscard]] const std::string& type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Whether the pixels cannot be read without understanding it.
  [[nodiscard]] bool is_critical() const { return (type_[0] & lower_case) == 0; }

  void read_into(ByteVector& data) {
    read([&](ByteSpan piece) { append(data, piece); });
  }

  void skip() {
    read([](ByteSpan /*piece*/) {});
  }

 private:
  static constexpr int lower_case = 0x20;

  template <class Consume>
  void read(Consume consume) {
    std::uint32_t crc = crc_32(bytes_of(type_));
    input_.take_in_pieces(size_, [&](ByteSpan piece) {
      crc = crc_32(piece, crc);
      consume(piece);
    });
    [[maybe_unused]] const bool intact = crc == big_endian<std::uint32_t>(input_.take(4).data());
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION  // a fuzzer cannot guess checksums
    if (!intact) fail_corrupt(concat("its ", type_, " chunk fails its CRC"));
#endif
  }

  Input& input_;
  std::size_t size_;
  std::string type_;
};

inline void append_png_chunk(ByteVector& file, std::string_view type, ByteSpan data) {
  append_big_endian(file, static_cast<std::uint32_t>(data.size()));
  append(file, bytes_of(type));
  append(file, data);
  append_big_endian(file, crc_32(data, crc_32(bytes_of(type))));
}

}  // namespace pitchkit::detail::io
