// Partitioned arrays across machines: one slab for each rank of an MPI communicator. Link pitchkit::mpi.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <pitchkit/partition.hpp>
#include <pitchkit/scale/mpi_messenger.hpp>

namespace pitchkit::mpi {

inline int rank(MPI_Comm communicator = MPI_COMM_WORLD) {
  int index = 0;
  detail::slabs::check_mpi(MPI_Comm_rank(communicator, &index), "MPI_Comm_rank");
  return index;
}

inline int size(MPI_Comm communicator = MPI_COMM_WORLD) {
  int count = 0;
  detail::slabs::check_mpi(MPI_Comm_size(communicator, &count), "MPI_Comm_size");
  return count;
}

/// This rank's place among those of `communicator` on its machine. All ranks must call it.
inline int rank_on_node(MPI_Comm communicator = MPI_COMM_WORLD) {
  MPI_Comm node = MPI_COMM_NULL;
  detail::slabs::check_mpi(MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
                           "MPI_Comm_split_type");
  const int place = rank(node);
  MPI_Comm_free(&node);
  return place;
}

/// One slab for each rank, on the GPU that its place on its node picks from `devices`, in rotation; by default from all
/// that it sees. Ghost layers go straight to a CUDA-aware Open MPI, and otherwise through pinned memory. All ranks must
/// call it, and make their calls on it from the thread that may call MPI.
inline Partition<Space::device> on_devices(MPI_Comm communicator = MPI_COMM_WORLD, const std::vector<int>& devices = {},
                                           Transport transport = Transport::automatic) {
  auto messenger = std::make_unique<detail::slabs::MpiMessenger>(communicator);
  const int place = rank_on_node(communicator);
  const std::vector<int> choice = detail::slabs::existing_devices(devices);
  return Partition<Space::device>(std::make_shared<detail::slabs::Team>(size(communicator), rank(communicator),
                                                                        std::vector{choice[place % choice.size()]},
                                                                        transport, std::move(messenger)));
}

/// One slab for each rank, in its host memory.
inline Partition<Space::host> on_host(MPI_Comm communicator = MPI_COMM_WORLD,
                                      Transport transport = Transport::automatic) {
  auto messenger = std::make_unique<detail::slabs::MpiMessenger>(communicator);
  return Partition<Space::host>(std::make_shared<detail::slabs::Team>(
      size(communicator), rank(communicator), std::vector{detail::slabs::no_device}, transport, std::move(messenger)));
}

/// Calls `body`, starting MPI before and ending it after unless it is already running. If `body` throws, this prints
/// the rank and the message on standard error and ends the whole job with status 1, since the other ranks would
/// otherwise wait for ever.
template <class Body>
void run_rank(Body body) {
  const bool starts_mpi = !detail::slabs::mpi_is_running();
  int granted = 0;
  if (starts_mpi)
    detail::slabs::check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted), "MPI_Init");
  const auto end_job = [](const char* message) {
    std::fprintf(stderr, "rank %d of %d: %s\n", rank(), size(), message);
    std::fflush(nullptr);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  };
  try {
    body();
  } catch (const std::exception& error) {
    end_job(error.what());
  } catch (...) {
    end_job("an exception that is no std::exception");
  }
  if (starts_mpi) MPI_Finalize();
}

}  // namespace pitchkit::mpi
