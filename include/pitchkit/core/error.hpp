// The exceptions that pitchkit throws. Host only.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace pitchkit {

/// The base of every pitchkit exception. The message names the numbers involved.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Sizes, pitches, regions or filter parameters that do not fit together.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// A failed CUDA call.
class CudaError : public Error {
 public:
  CudaError(int code, const std::string& message) : Error(message), code_(code) {}

  /// The `cudaError_t` or `CUresult`.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

/// An allocation of device, pinned or host memory that could not be met.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be read or written.
class IoError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// Refers to a value that can be streamed. With it, all messages share one copy of the stream's code.
class Printable {
 public:
  template <class T>
  explicit Printable(const T& value)
      : value_(static_cast<const void*>(&value)),
        print_([](std::ostream& out, const void* erased) { out << *static_cast<const T*>(erased); }) {}
  explicit Printable(const char* text)
      : value_(text), print_([](std::ostream& out, const void* erased) { out << static_cast<const char*>(erased); }) {}

  void print(std::ostream& out) const { print_(out, value_); }

 private:
  const void* value_;
  void (*print_)(std::ostream&, const void*);
};

__attribute__((noinline)) inline std::string print_all(std::initializer_list<Printable> parts) {
  std::ostringstream text;
  text.exceptions(std::ios::badbit);  // or running out of memory would only cut the text short
  for (const Printable& part : parts) part.print(text);
  return text.str();
}

/// Its arguments, streamed into one string.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return print_all({Printable(parts)...});
}

/// Throws an `Exception` whose message is `parts`, streamed.
template <class Exception, class... Parts>
[[noreturn]] __attribute__((cold, noinline)) void fail(const Parts&... parts) {
  throw Exception(detail::concat(parts...));
}

}  // namespace detail
}  // namespace pitchkit
