// How slabs in different processes reach each other. <pitchkit/mpi.hpp> implements it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pitchkit::detail::slabs {

/// Processes are numbered as their slabs are. Messages between two of them arrive in the order in which they were
/// started, and may have any size.
class Messenger {
 public:
  Messenger() = default;
  Messenger(const Messenger&) = delete;
  Messenger& operator=(const Messenger&) = delete;
  virtual ~Messenger() = default;

  [[nodiscard]] virtual bool takes_device_memory() const = 0;

  /// These only start a message. Its memory is in use until `wait` returns.
  virtual void send(const std::byte* data, std::int64_t bytes, int to) = 0;
  virtual void receive(std::byte* data, std::int64_t bytes, int from) = 0;

  /// Finishes all that were started. Throws `Error` if one failed or had another size than expected.
  virtual void wait() = 0;

  /// Whether every process passed the same value. All of them must call it.
  [[nodiscard]] virtual bool all_agree(std::int64_t value) = 0;
};

}  // namespace pitchkit::detail::slabs
