// Writing a file completely or not at all.
#pragma once

#include <atomic>
#include <climits>
#include <csignal>
#include <cstdio>
#include <pitchkit/io/bytes.hpp>
#include <pitchkit/io/descriptor.hpp>

namespace pitchkit::detail::io {

/// The part of `path` up to and including its last slash.
inline std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// Where a chain of symbolic links ends, whether or not a file is there yet. `open` has ruled out a loop.
inline std::string follow_links(std::string path) {
  char target[PATH_MAX];
  while (true) {
    const ssize_t length = ::readlink(path.c_str(), target, sizeof(target));
    if (length <= 0) return path;
    path = target[0] == '/' ? "" : folder_of(path);
    path.append(target, static_cast<std::size_t>(length));
  }
}

/// As `write`, except that a pipe without a reader or a file size limit is an error and does not end the process.
inline ssize_t write_without_signals(int file, ByteSpan bytes) {
  sigset_t held;
  sigset_t before;
  sigemptyset(&held);
  sigaddset(&held, SIGPIPE);
  sigaddset(&held, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &held, &before);
  const ssize_t written = ::write(file, bytes.data(), bytes.size());
  const int cause = errno;
  const timespec at_once{};
  if (std::cmp_less(written, bytes.size())) sigtimedwait(&held, nullptr, &at_once);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = cause;
  return written;
}

/// Writes beside `path` and takes its place on `commit`, keeping its permissions and the links that lead to it.
/// Without a `commit` it leaves nothing behind. Pipes and devices are written directly. Failures throw `IoError`.
class Output {
 public:
  explicit Output(const std::string& path) : file_(path, O_WRONLY) {
    if (file_.is_open()) {
      const struct stat old = file_.status();
      if (!S_ISREG(old.st_mode)) return;
      create_beside(path, S_IRUSR | S_IWUSR);
      inherit_access(old);
    } else if (errno == ENOENT) {
      create_beside(path, DEFFILEMODE);
    } else {
      fail_from_errno();
    }
  }

  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() {
    if (!draft_.empty()) ::unlink(draft_.c_str());
  }

  void write(ByteSpan bytes) {
    if (pending_.size() + bytes.size() > write_size) flush();
    bytes.size() > write_size ? write_now(bytes) : append(pending_, bytes);
  }

  void commit() {
    flush();
    file_.close();
    if (!draft_.empty() && std::rename(draft_.c_str(), destination_.c_str()) != 0) fail_from_errno();
    draft_.clear();
  }

 private:
  static constexpr std::size_t write_size = std::size_t{1} << 17;

  void create_beside(const std::string& path, mode_t mode) {
    static std::atomic<unsigned> serial;
    destination_ = follow_links(path);
    while (draft_.empty()) {
      std::string name = concat(folder_of(destination_), ".pitchkit-", ::getpid(), "-", serial++);
      Descriptor file(name, O_WRONLY | O_CREAT | O_EXCL, mode);
      if (file.is_open()) {
        file_ = std::move(file);
        draft_ = std::move(name);
      } else if (errno != EEXIST) {
        fail_from_errno();
      }
    }
  }

  /// As far as this user and file system allow. A group that cannot be kept does not pass its rights to another.
  void inherit_access(const struct stat& old) const noexcept {
    const bool same_group = ::fchown(file_.get(), old.st_uid, old.st_gid) == 0 ||
                            ::fchown(file_.get(), static_cast<uid_t>(-1), old.st_gid) == 0;
    const mode_t group = same_group ? old.st_mode & S_IRWXG : (old.st_mode & S_IRWXO) << 3;
    ::fchmod(file_.get(), (old.st_mode & (S_IRWXU | S_IRWXO)) | group);
  }

  void write_now(ByteSpan bytes) {
    while (!bytes.empty()) {
      const ssize_t written = uninterrupted([&] { return write_without_signals(file_.get(), bytes); });
      if (written < 0) fail_from_errno();
      bytes = bytes.subspan(static_cast<std::size_t>(written));
    }
  }

  void flush() {
    write_now(pending_);
    pending_.clear();
  }

  Descriptor file_;
  std::string destination_;
  std::string draft_;  ///< the file being written, until it has become the destination
  ByteVector pending_;
};

}  // namespace pitchkit::detail::io
