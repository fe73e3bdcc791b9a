// Messages between slabs, on MPI.
#pragma once

#include <mpi.h>

#include <exception>
#include <pitchkit/core/error.hpp>
#include <pitchkit/core/math.hpp>
#include <pitchkit/scale/messenger.hpp>
#include <utility>
#include <vector>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

namespace pitchkit::detail::slabs {

/// Throws `Error` unless `status` is success. `what` names the call or its purpose.
inline void check_mpi(int status, const char* what) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, text, &length);
  fail<Error>(what, ": ", text);
}

inline bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// Talks on a copy of the caller's communicator, so that its messages never meet the application's.
class MpiMessenger final : public Messenger {
 public:
  explicit MpiMessenger(MPI_Comm communicator) {
    if (!mpi_is_running())
      fail<Error>("MPI is not running: make partitions inside pk::mpi::run_rank or after MPI_Init");
    if (communicator == MPI_COMM_NULL) fail<Error>("a partition cannot be made on MPI_COMM_NULL");
    check_mpi(MPI_Comm_dup(communicator, &communicator_), "MPI_Comm_dup");
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN);
  }

  /// Freeing is collective, so a rank on its way out with an exception must not wait in it.
  ~MpiMessenger() override {
    if (std::uncaught_exceptions() == 0 && mpi_is_running()) MPI_Comm_free(&communicator_);
  }

  [[nodiscard]] bool takes_device_memory() const override {
#ifdef OMPI_HAVE_MPI_EXT_CUDA
    return MPIX_Query_cuda_support() != 0;
#else
    return false;
#endif
  }

  void send(const std::byte* data, std::int64_t bytes, int to) override {
    in_parts(bytes, [&](std::int64_t offset, int count, MPI_Request* request) {
      check_mpi(MPI_Isend(data + offset, count, MPI_BYTE, to, 0, communicator_, request), "MPI_Isend");
      expected_bytes_.push_back(not_received);
    });
  }

  void receive(std::byte* data, std::int64_t bytes, int from) override {
    in_parts(bytes, [&](std::int64_t offset, int count, MPI_Request* request) {
      check_mpi(MPI_Irecv(data + offset, count, MPI_BYTE, from, 0, communicator_, request), "MPI_Irecv");
      expected_bytes_.push_back(count);
    });
  }

  void wait() override {
    std::vector<MPI_Request> requests = std::exchange(requests_, {});
    const std::vector<int> expected = std::exchange(expected_bytes_, {});
    std::vector<MPI_Status> statuses(requests.size());
    const int result = MPI_Waitall(static_cast<int>(requests.size()), requests.data(), statuses.data());
    for (const MPI_Status& status : statuses) {
      if (result == MPI_ERR_IN_STATUS && status.MPI_ERROR != MPI_ERR_PENDING) check_mpi(status.MPI_ERROR, advice);
    }
    check_mpi(result, "MPI_Waitall");
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (expected[i] == not_received) continue;
      int bytes = 0;
      check_mpi(MPI_Get_count(&statuses[i], MPI_BYTE, &bytes), "MPI_Get_count");
      if (bytes != expected[i]) {
        fail<Error>(advice, ": rank ", statuses[i].MPI_SOURCE, " sent ", bytes, " bytes, not ", expected[i]);
      }
    }
  }

  [[nodiscard]] bool all_agree(std::int64_t value) override {
    std::int64_t greatest[] = {value, ~value};
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, greatest, 2, MPI_INT64_T, MPI_MAX, communicator_), "MPI_Allreduce");
    return greatest[0] == ~greatest[1];
  }

 private:
  static constexpr int not_received = -1;
  static constexpr const char* advice = "a message failed (do all ranks make the same calls?)";

  /// MPI counts in `int`, so a long message goes as several.
  template <class Start>
  void in_parts(std::int64_t bytes, Start start) {
    constexpr std::int64_t most = std::int64_t{1} << 30;
    for (std::int64_t offset = 0; offset < bytes; offset += most) {
      MPI_Request request = MPI_REQUEST_NULL;
      start(offset, static_cast<int>(min(most, bytes - offset)), &request);
      requests_.push_back(request);
    }
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::vector<MPI_Request> requests_;
  std::vector<int> expected_bytes_;  ///< for each request
};

}  // namespace pitchkit::detail::slabs
