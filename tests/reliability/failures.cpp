// Each request that an operation makes for memory, a stream, an event or a thread is made to fail in turn.
#include <unistd.h>

#include <iostream>
#include <pitchkit/runtime/stream.hpp>

#include "reliability/ledger.hpp"
#include "reliability/operations.hpp"
#include "support/catch.hpp"

namespace pk = pitchkit;

namespace {

/// What has been taken since `before`, once other threads have had a moment to give back what they held.
std::string kept_since(const ledger::Holdings& before) {
  for (int wait = 0; wait < 20 && ledger::holdings() != before; ++wait) usleep(500);
  return ledger::difference(before, ledger::holdings());
}

class Sweep {
 public:
  explicit Sweep(const Operation& operation) : operation_(operation) {}

  /// Fails each request alone, and together with all after it. A call may keep something for the next, which shifts
  /// the later requests: the count then starts again, and with a leak would never end.
  /// Without `retries`, no call succeeds before the last, so that the requests of a first use are reached.
  void fail_each_request(bool retries) {
    constexpr int most_restarts = 60;
    for (int attempt = 0, restarts = 0;; ++attempt) {
      const int request = attempt / 2;
      const bool lasts = attempt % 2 == 0;
      CAPTURE(operation_.name, retries, request, lasts);
      const ledger::Holdings before = ledger::holdings();
      alarm(300);  // ends a call that hangs
      const bool is_right_or_throws = run_short(request, lasts);
      const bool leaves_an_error = ledger::take_lingering_error();
      const bool next_is_right = !retries || operation_.run(turn_++);
      alarm(0);
      const std::string kept = kept_since(before);
      REQUIRE(is_right_or_throws);
      REQUIRE(!leaves_an_error);
      REQUIRE(next_is_right);
      if (!ledger::Shortage::has_struck() && !retries) return;
      CAPTURE(kept);
      if (!kept.empty()) {
        REQUIRE(++restarts < most_restarts);
        attempt = -1;
      } else if (!ledger::Shortage::has_struck()) {
        return;
      }
      ++failures_;
    }
  }

  [[nodiscard]] int failures() const { return failures_; }

 private:
  bool run_short(int request, bool lasts) {
    try {
      const ledger::Shortage shortage(request, lasts);
      return operation_.run(turn_++);
    } catch (const pk::OutOfMemory&) {
      return ledger::Shortage::has_struck();
    } catch (const std::bad_alloc&) {
      return ledger::Shortage::has_struck();
    }
  }

  const Operation& operation_;
  int turn_ = 0;
  int failures_ = 0;
};

void check_failures(const std::vector<Operation>& operations) {
  int failures = 0;
  for (const Operation& operation : operations) {
    Sweep sweep(operation);
    for (const bool retries : {false, true}) sweep.fail_each_request(retries);
    std::cout << sweep.failures() << " failures in: " << operation.name << '\n';
    failures += sweep.failures();
  }
  CHECK(failures > 200);
}

}  // namespace

TEST_CASE("wherever a CPU call runs short, it throws, leaks nothing and then works") {
  use_four_threads();
  check_failures(host_operations());
}

TEST_CASE("wherever a GPU call runs short, it throws, leaks nothing and then works",
          "[gpu][padding][threads][many-waits]") {
  use_four_threads();
  check_failures(gpu_operations());
}

TEST_CASE("wherever the start of a context runs short, it throws, leaks nothing and then works", "[gpu]") {
  const Operation starts[] = {{"the first call", 1, 1, [](int /*turn*/) { return pk::Stream().get() != nullptr; }},
                              {"Context", 1, 1, [](int /*turn*/) { return pk::Context(0).device() == 0; }}};
  for (const Operation& start : starts) {
    Sweep sweep(start);
    sweep.fail_each_request(false);  // a success leaves the context's record for the life of the process
    CHECK(sweep.failures() > 0);
  }
}
