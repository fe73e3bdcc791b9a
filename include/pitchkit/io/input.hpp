// Forward-only reading of memory, a file or a pipe.
#pragma once

#include <optional>
#include <pitchkit/core/math.hpp>
#include <pitchkit/io/bytes.hpp>
#include <pitchkit/io/descriptor.hpp>

namespace pitchkit::detail::io {

/// Reads a file through a small window, so that a huge one can be refused from its first bytes.
/// A span that it returns lasts until its next call other than `skip` within that span. Failures throw `IoError`.
class Input {
 public:
  explicit Input(ByteSpan memory) : window_(memory) {}

  explicit Input(const std::string& path) : file_(path, O_RDONLY) {
    if (!file_.is_open()) fail_from_errno();
    const struct stat status = file_.status();
    if (S_ISDIR(status.st_mode)) fail<IoError>("it is a folder (directory), not a file");
    if (S_ISREG(status.st_mode) && status.st_size > 0) unread_ = status.st_size;
  }

  /// What comes next: at least `count` bytes, unless the file ends first.
  ByteSpan peek(std::size_t count) {
    while (window_.size() < count && file_.is_open()) read_more();
    return window_;
  }

  /// The bytes that follow; in a pipe, those that have been read ahead.
  [[nodiscard]] std::size_t size_hint() const { return window_.size() + unread_.value_or(0); }

  /// Whether `count` more bytes follow. Only a pipe has to be read to tell.
  bool has(std::size_t count) { return (unread_ ? size_hint() : peek(count).size()) >= count; }

  /// The next `count` bytes.
  ByteSpan take(std::size_t count) {
    if (peek(count).size() < count) fail_truncated("it ends before the image does");
    const ByteSpan taken = window_.first(count);
    window_ = window_.subspan(count);
    return taken;
  }

  void skip(std::size_t count) {
    for (; count > read_size; count -= read_size) take(read_size);
    take(count);
  }

  /// Hands the next `count` bytes to `consume` in pieces, so that a false length allocates nothing.
  template <class Consume>
  void take_in_pieces(std::size_t count, Consume consume) {
    while (count > 0) {
      const ByteSpan piece = take(clamp<std::size_t>(peek(1).size(), 1, count));
      count -= piece.size();
      consume(piece);
    }
  }

 private:
  static constexpr std::size_t read_size = std::size_t{1} << 16;

  void read_more() {
    const std::size_t kept = window_.size();
    if (kept + read_size > capacity_) {
      capacity_ = 2 * (kept + read_size);
      auto larger = make_buffer<std::uint8_t>(capacity_);
      if (kept > 0) std::memcpy(larger.get(), window_.data(), kept);
      buffer_ = std::move(larger);
    } else if (window_.data() != buffer_.get()) {
      std::memmove(buffer_.get(), window_.data(), kept);
    }
    const ssize_t result = uninterrupted([&] { return ::read(file_.get(), &buffer_[kept], capacity_ - kept); });
    if (result < 0) fail_from_errno();
    const auto count = static_cast<std::size_t>(result);
    window_ = {buffer_.get(), kept + count};
    if (unread_) *unread_ -= min(*unread_, count);
    if (count == 0) file_ = {};
  }

  ByteSpan window_;
  Descriptor file_;                    ///< closed once it has ended
  std::optional<std::size_t> unread_;  ///< the bytes after the window, if the file tells its size
  Buffer<std::uint8_t> buffer_;
  std::size_t capacity_ = 0;
};

}  // namespace pitchkit::detail::io
