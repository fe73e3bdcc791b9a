// Where the slabs of a `PartitionedArray` lie.
#pragma once

#include <pitchkit/core/space.hpp>
#include <pitchkit/scale/team.hpp>

namespace pitchkit {

/// A list of places, one for each slab, with their streams. Made by `on_devices`, `on_host` and their namesakes in
/// <pitchkit/mpi.hpp>. Copies share one state, which arrays keep alive; calls on it from several threads take turns.
template <Space S>
class Partition {
  static_assert(S == Space::device || S == Space::host, "slabs lie in Space::device or Space::host");

 public:
  explicit Partition(const std::shared_ptr<detail::slabs::Team>& team) : team_(team) {}
  Partition(const Partition&) = default;  // and no move, so that none is ever empty
  Partition& operator=(const Partition&) = default;

  /// Those of all processes.
  [[nodiscard]] int slab_count() const { return team_->slab_count; }

  [[nodiscard]] const std::shared_ptr<detail::slabs::Team>& team() const { return team_; }

 private:
  std::shared_ptr<detail::slabs::Team> team_;
};

namespace detail::slabs {

inline void check_slab_count(std::int64_t count) {
  constexpr int most = 4096;
  if (count < 1 || count > most) fail<ShapeError>("a process takes 1 to ", most, " slabs, not ", count);
}

/// `devices`, or every GPU if it is empty. Throws `Error` unless they all exist.
inline std::vector<int> existing_devices(std::vector<int> devices) {
  const int present = device_count();
  if (present == 0) fail<Error>("device slabs need a GPU: ", no_device_reason());
  for (const int device : devices) {
    if (device < 0 || device >= present) fail<Error>("there is no GPU ", device, ": they run from 0 to ", present - 1);
  }
  if (devices.empty()) {
    for (int device = 0; device < present; ++device) devices.push_back(device);
  }
  return devices;
}

}  // namespace detail::slabs

/// One slab on each of `devices`, in their primary contexts; by default on every GPU. A GPU may be listed more than
/// once. Unless the transport is staged, it enables peer access between neighbours in the list that can have it.
inline Partition<Space::device> on_devices(const std::vector<int>& devices = {},
                                           Transport transport = Transport::automatic) {
  const std::vector<int> chosen = detail::slabs::existing_devices(devices);
  detail::slabs::check_slab_count(std::ssize(chosen));
  return Partition<Space::device>(std::make_shared<detail::slabs::Team>(std::ssize(chosen), 0, chosen, transport));
}

/// `slabs` slabs in host memory, worked on by the CPU. It needs no GPU or driver.
inline Partition<Space::host> on_host(int slabs, Transport transport = Transport::automatic) {
  detail::slabs::check_slab_count(slabs);
  const std::vector<int> places(slabs, detail::slabs::no_device);
  return Partition<Space::host>(std::make_shared<detail::slabs::Team>(slabs, 0, places, transport));
}

}  // namespace pitchkit
