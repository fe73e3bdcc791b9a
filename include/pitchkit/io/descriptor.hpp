// An open POSIX file.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <pitchkit/io/failure.hpp>
#include <utility>

namespace pitchkit::detail::io {

/// Repeats a system call for as long as signals interrupt it.
template <class Call>
auto uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

class Descriptor {
 public:
  Descriptor() = default;

  /// Opens `path` as `open` does: after a failure, `is_open()` is false and `errno` has the cause.
  Descriptor(const std::string& path, int flags, mode_t mode = 0) {
    if (path.find('\0') != std::string::npos) fail<IoError>("the path contains a null character");
    number_ = uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode); });
  }

  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  [[nodiscard]] int get() const { return number_; }

  [[nodiscard]] struct stat status() const {
    struct stat result{};
    if (::fstat(number_, &result) != 0) fail_from_errno();
    return result;
  }

  /// Closes the file now, because a network file system may report a full disk only then.
  void close() {
    if (::close(std::exchange(number_, -1)) != 0 && errno != EINTR) fail_from_errno();
  }

 private:
  int number_ = -1;
};

}  // namespace pitchkit::detail::io
