// Reads binary PGM and PPM, and PFM, which has the same header.
#pragma once

#include <charconv>
#include <cmath>
#include <pitchkit/io/decoder.hpp>

namespace pitchkit::detail::io {

class NetpbmDecoder final : public Decoder {
 public:
  NetpbmDecoder(Input& input, const Request& request) : input_(input) {
    const char kind = text_of(input.take(2))[1];
    stored.channels = kind == '6' || kind == 'F' ? 3 : 1;
    const auto width = number<std::int64_t>("width");
    stored.extent = checked_extent(width, number<std::int64_t>("height"), request);
    if (kind == 'f' || kind == 'F') {
      read_scale();
    } else {
      read_maxval();
    }
    const std::size_t raster_bytes = stored.row_bytes() * stored.height();
    input.skip(header_end(raster_bytes));
    if (!input.has(raster_bytes)) fail_too_short_for(stored.extent);
    samples_ = make_buffer<std::uint8_t>(stored.row_bytes());
  }

  const void* row(std::size_t /*y*/) override {
    const ByteSpan bytes = input_.take(stored.row_bytes());
    if (stored.depth == Depth::u8) return within_maxval(bytes.data());
    if (stored.depth == Depth::u16) {
      copy_swapped<std::uint16_t>(bytes.data(), bytes.size(), samples_.get());
      return within_maxval(reinterpret_cast<const std::uint16_t*>(samples_.get()));
    }
    if (big_endian_) {
      copy_swapped<std::uint32_t>(bytes.data(), bytes.size(), samples_.get());
    } else {
      std::memcpy(samples_.get(), bytes.data(), bytes.size());
    }
    return samples_.get();
  }

  /// Only another image may follow. Anything else shows that the header is wrong or that a transfer as text added
  /// bytes.
  void finish() override {
    const std::string_view rest = text_of(input_.peek(2));
    if (crlf_ && !rest.empty() && !rest.starts_with("\r\n") && !rest.starts_with('P')) {
      fail_corrupt("it has more data than its header describes, as if its line ends had been converted to CRLF");
    }
    while (is_space(at(0))) input_.skip(1);
    if (at(0) != end_of_file &&
        (at(0) != 'P' || std::string_view("1234567fF").find(static_cast<char>(at(1))) == npos)) {
      fail_corrupt("it has more data than its header describes");
    }
  }

 private:
  static constexpr int end_of_file = -1;
  static constexpr std::size_t npos = std::string_view::npos;

  static bool is_space(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
  static bool ends_line(int c) { return c == '\n' || c == '\r' || c == end_of_file; }

  int at(std::size_t offset) {
    const ByteSpan next = input_.peek(offset + 1);
    return offset < next.size() ? next[offset] : end_of_file;
  }

  void skip_spaces_and_comments() {
    for (bool in_comment = false; at(0) != end_of_file; input_.skip(1)) {
      in_comment = at(0) == '#' || (in_comment && !ends_line(at(0)));
      if (!in_comment && !is_space(at(0))) return;
      crlf_ = crlf_ || (at(0) == '\r' && at(1) == '\n');
    }
  }

  template <class Number>
  Number number(const char* name) {
    constexpr std::size_t longest = 64;
    skip_spaces_and_comments();
    std::size_t length = 0;
    for (; length < longest && !is_space(at(length)) && at(length) != '#'; ++length) {
      if (at(length) == end_of_file) fail_truncated("it ends within its header");
    }
    const char* word = reinterpret_cast<const char*>(input_.take(length).data());
    Number value{};
    const auto [end, error] = std::from_chars(word, word + length, value);
    if (error != std::errc{} || end != word + length || length == longest) {
      fail_corrupt(concat("its ", name, " is not a valid number"));
    }
    return value;
  }

  void read_maxval() {
    const auto value = number<std::int64_t>("maxval");
    if (value < 1 || value > white<std::uint16_t>) fail_corrupt(concat("its maxval, ", value, ", is not 1 to 65535"));
    stored.depth = value > white<std::uint8_t> ? Depth::u16 : Depth::u8;
    if (value != white<std::uint8_t> && value != white<std::uint16_t>) maxval = static_cast<int>(value);
  }

  /// The sign gives the byte order. The magnitude is a unit, which is not applied.
  void read_scale() {
    const auto scale = number<double>("scale");
    if (scale == 0 || !std::isfinite(scale)) fail_corrupt("its scale gives no byte order");
    big_endian_ = scale > 0;
    stored.depth = Depth::f32;
    orientation = bottom_up;
  }

  /// The bytes between the last number and the pixels. The format wants one space, but programs also write the rest
  /// of a line: blanks, a comment, CRLF. Pixels may look like that too, so the file's length decides.
  std::size_t header_end(std::size_t raster_bytes) {
    std::size_t length = 0;
    while (at(length) == ' ' || at(length) == '\t') ++length;
    if (at(length) == '#') {
      while (!ends_line(at(length))) ++length;
    }
    if (!ends_line(at(length))) return 1;
    const bool crlf = at(length) == '\r' && at(length + 1) == '\n';
    length += crlf ? 2 : 1;
    return (crlf && crlf_) || at(0) == '#' || input_.has(length + raster_bytes) ? length : 1;
  }

  template <class T>
  const T* within_maxval(const T* samples) const {
    if (maxval == 0) return samples;
    const int sample = largest(samples, stored.row_samples());
    if (sample > maxval) fail_corrupt(concat("a sample of ", sample, " is above its maxval, ", maxval));
    return samples;
  }

  Input& input_;
  Buffer<std::uint8_t> samples_;
  bool big_endian_ = false;
  bool crlf_ = false;  ///< whether the header's lines end in CRLF
};

}  // namespace pitchkit::detail::io
