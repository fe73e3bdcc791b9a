// How readers and writers report a cause, and how the file's name is added to it.
#pragma once

#include <cerrno>
#include <new>
#include <pitchkit/core/error.hpp>
#include <string_view>
#include <system_error>

namespace pitchkit::detail::io {

[[noreturn]] inline void fail_from_errno() { throw IoError(std::generic_category().message(errno)); }

[[noreturn]] inline void fail_truncated(std::string_view missing) { fail<IoError>("the file is truncated: ", missing); }

[[noreturn]] inline void fail_corrupt(std::string_view fault) { fail<IoError>("the file is corrupt: ", fault); }

[[noreturn]] inline void fail_unsupported(std::string_view kind) {
  fail<IoError>(kind, " is not supported; convert the file to PNG");
}

/// Returns `work()`. If that fails, puts "cannot `action`: " before the cause.
template <class Work>
auto naming_failures(std::string_view action, Work work) {
  try {
    return work();
  } catch (const IoError& cause) {
    fail<IoError>("cannot ", action, ": ", cause.what());
  } catch (const OutOfMemory& cause) {
    fail<OutOfMemory>("cannot ", action, ": ", cause.what());
  } catch (const std::bad_alloc&) {
    fail<OutOfMemory>("cannot ", action, ": out of host memory");
  }
}

}  // namespace pitchkit::detail::io
