#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <pitchkit/runtime/host_threads.hpp>
#include <set>
#include <thread>
#include <vector>

#include "support/catch.hpp"

namespace pk = pitchkit;
using pk::detail::parallel_for;

namespace {

struct FourThreads {
  int before = pk::cpu_threads();

  FourThreads() { pk::set_cpu_threads(4); }
  ~FourThreads() { pk::set_cpu_threads(before); }
};

bool visits_each_once(int count) {
  std::vector<int> visits(count);
  parallel_for(count, [&](std::int64_t index) { ++visits[index]; });
  return std::count(visits.begin(), visits.end(), 1) == count;
}

/// Returns only if `threads` run the loop at once.
void meet(int threads) {
  std::atomic<int> arrived = 0;
  parallel_for(threads, [&](std::int64_t /*index*/) {
    ++arrived;
    while (arrived < threads) std::this_thread::yield();
  });
}

}  // namespace

TEST_CASE_METHOD(FourThreads, "parallel_for visits each index once") {
  for (const int count : {0, 1, 2, 3, 1000}) CHECK(visits_each_once(count));
}

TEST_CASE_METHOD(FourThreads, "parallel_for may be nested and called from many threads") {
  std::atomic<int> right = 0;
  std::vector<std::thread> callers(6);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      for (int round = 0; round < 50; ++round) parallel_for(5, [&](std::int64_t) { right += visits_each_once(9); });
    });
  }
  for (std::thread& caller : callers) caller.join();
  CHECK(right == 6 * 50 * 5);
}

TEST_CASE_METHOD(FourThreads, "parallel_for rethrows an exception and works afterwards") {
  const auto fail_once = [](std::int64_t index) {
    if (index == 37) throw pk::ShapeError("37");
  };
  CHECK_THROWS_AS(parallel_for(100, fail_once), pk::ShapeError);
  CHECK(visits_each_once(100));
}

TEST_CASE_METHOD(FourThreads, "helpers sleep when idle and all wake again") {
  meet(4);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  CHECK(std::clock() - before < CLOCKS_PER_SEC / 50);
  meet(4);
}

TEST_CASE_METHOD(FourThreads, "set_cpu_threads limits the threads") {
  meet(4);
  const int limit = GENERATE(1, 2);
  pk::set_cpu_threads(limit);
  std::vector<std::thread::id> ids(2000);
  parallel_for(2000, [&](std::int64_t index) {
    ids[index] = std::this_thread::get_id();
    std::this_thread::yield();
  });
  CHECK(std::ssize(std::set(ids.begin(), ids.end())) <= limit);
  CHECK_THROWS_AS(pk::set_cpu_threads(0), pk::Error);
}

TEST_CASE_METHOD(FourThreads, "a forked child starts helpers of its own", "[fork]") {
  meet(4);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    meet(4);
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
