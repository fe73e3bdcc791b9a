// Memory stays flat under a long mix of calls from many threads.
#include <malloc.h>

#include <barrier>
#include <iostream>
#include <pitchkit/partition.hpp>
#include <pitchkit/pitchkit.hpp>
#include <random>
#include <thread>

#include "reliability/ledger.hpp"
#include "reliability/operations.hpp"
#include "support/catch.hpp"

namespace pk = pitchkit;

namespace {

constexpr int thread_count = 8;
constexpr int rounds = 10;

/// One thread's operations, and the first that went wrong.
class Worker {
 public:
  Worker(std::vector<Operation> operations, int seed) : operations_(std::move(operations)), random_(seed) {
    std::vector<int> weights;
    weights.reserve(operations_.size());
    for (const Operation& operation : operations_) weights.push_back(operation.weight);
    choose_ = {weights.begin(), weights.end()};
  }

  /// Runs each operation at the same time as the other threads, which fills the caches.
  void warm_up(std::barrier<>& together) {
    for (const Operation& operation : operations_) {
      together.arrive_and_wait();
      for (int i = 0; i < 3; ++i) run(operation);
    }
    calls_ = 0;
  }

  void run_until(std::int64_t calls) {
    while (calls_ < calls && fault_.empty()) run(operations_[choose_(random_)]);
  }

  [[nodiscard]] std::int64_t calls() const { return calls_; }
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  void run(const Operation& operation) {
    if (!fault_.empty()) return;
    calls_ += operation.calls;
    try {
      if (!operation.run(turn_++)) fault_ = pk::detail::concat(operation.name, ": a wrong result");
    } catch (const std::exception& error) {
      fault_ = pk::detail::concat(operation.name, ": ", error.what());
    }
  }

  std::vector<Operation> operations_;
  std::minstd_rand random_;
  std::discrete_distribution<int> choose_;
  int turn_ = 0;
  std::int64_t calls_ = 0;
  std::string fault_;
};

struct Reading {
  ledger::Holdings holdings{};
  std::int64_t heap_bytes = 0;    ///< in use, the driver's included
  std::int64_t device_bytes = 0;  ///< in use, by all processes
  std::int64_t pool_bytes = 0;    ///< that arrays hold
};

/// Empties the caches that have a public call for it, as how full they are depends on the threads' timing.
Reading take_reading(bool has_gpu) {
  Reading reading;
  if (has_gpu) {
    const pk::StagingLimits limits = pk::staging_limits();
    pk::set_staging_limits({.bytes = 0});
    pk::set_staging_limits(limits);
    pk::release_pooled_memory();
    pk::detail::check(cudaDeviceGraphMemTrim(0), "cudaDeviceGraphMemTrim");
    pk::detail::check(cudaMemPoolGetAttribute(pk::detail::immortal<pk::detail::Pools>().get(0),
                                              cudaMemPoolAttrUsedMemCurrent, &reading.pool_bytes),
                      "cudaMemPoolGetAttribute");
    const pk::DeviceInfo gpu;
    reading.device_bytes = static_cast<std::int64_t>(gpu.total_memory() - gpu.free_memory());
  }
  reading.holdings = ledger::holdings();
  const struct mallinfo2 heap = mallinfo2();
  reading.heap_bytes = static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
  return reading;
}

/// Makes at least `calls` calls, and takes a reading before them and after each tenth.
std::array<Reading, rounds + 1> run_mix(std::int64_t calls, bool has_gpu) {
  use_four_threads();
  std::vector<Worker> workers;
  for (int i = 0; i < thread_count; ++i) {
    std::vector<Operation> operations = host_operations();
    for (const Operation& each : has_gpu ? gpu_operations() : std::vector<Operation>()) operations.push_back(each);
    workers.emplace_back(std::move(operations), i + 1);
  }

  std::array<Reading, rounds + 1> readings;
  std::barrier<> together(thread_count);
  const auto work = [&](Worker& worker) {
    worker.warm_up(together);
    for (int round = 0; round <= rounds; ++round) {
      worker.run_until(calls * round / rounds / thread_count);
      together.arrive_and_wait();
      if (&worker == workers.data()) readings[round] = take_reading(has_gpu);
      together.arrive_and_wait();
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (Worker& worker : workers) threads.emplace_back(work, std::ref(worker));
  for (std::thread& thread : threads) thread.join();

  std::int64_t made = 0;
  for (const Worker& worker : workers) {
    CHECK(worker.fault() == "");  // NOLINT(readability-container-size-empty): shows the fault
    made += worker.calls();
  }
  std::cout << made << " calls from " << thread_count << " threads\n";
  REQUIRE(made >= calls);
  return readings;
}

void check_flat(const std::array<Reading, rounds + 1>& readings) {
  std::cout << "tenth, host blocks, heap bytes, pinned blocks, device blocks, device bytes, pool bytes\n";
  for (int round = 0; const Reading& each : readings) {
    std::cout << round++ << ", " << each.holdings[ledger::host_block] << ", " << each.heap_bytes << ", "
              << each.holdings[ledger::pinned_block] << ", " << each.holdings[ledger::device_block] << ", "
              << each.device_bytes << ", " << each.pool_bytes << '\n';
  }
  // `Offload` keeps the blocks of as many tasks as were ever open at once: up to two a thread, of four blocks each.
  constexpr int spare_blocks = thread_count * 2 * 4;
  Reading last = readings.back();
  CHECK(last.holdings[ledger::host_block] <= readings[0].holdings[ledger::host_block] + spare_blocks);
  last.holdings[ledger::host_block] = readings[0].holdings[ledger::host_block];
  CHECK(ledger::difference(readings[0].holdings, last.holdings) == "");  // NOLINT(readability-container-size-empty)
  CHECK(last.pool_bytes == 0);
  // These include the driver's own caches, which fill during the first half.
  CHECK(last.heap_bytes <= readings[rounds / 2].heap_bytes + (1 << 20));
  CHECK(last.device_bytes <= readings[rounds / 2].device_bytes);
}

}  // namespace

TEST_CASE("50,000 CPU calls from 8 threads leave memory flat") { check_flat(run_mix(50'000, false)); }

TEST_CASE("a million mixed calls from 8 threads leave memory flat", "[gpu][alone][endurance]") {
  check_flat(run_mix(1'000'000, true));
}

TEST_CASE("all operations are right side by side on 8 threads", "[gpu][padding][contended][many-waits]") {
  run_mix(0, true);
}

TEST_CASE("freeing on one thread leaves another thread's capture alone", "[gpu]") {
  const auto extent = pk::shape(24, 70);
  pk::HostArray<float, 2> pageable(extent);
  pk::DeviceArray<float, 2> image(extent);
  std::shared_ptr<void> owners[] = {std::make_shared<pk::DeviceArray<float, 2>>(extent),
                                    std::make_shared<pk::HostArray<float, 2, pk::Pinned>>(extent),
                                    std::make_shared<pk::Pin<float, 2>>(pageable),
                                    std::make_shared<pk::CudaArray<float, 2>>(extent),
                                    std::make_shared<pk::Texture>(image),
                                    std::make_shared<pk::PartitionedArray<float, 2>>(extent, pk::on_devices({0, 0}))};
  const pk::Stream stream;
  for (std::shared_ptr<void>& owner : owners) {
    CAPTURE(&owner - owners);
    CHECK_NOTHROW(pk::Graph(stream, [&] { std::thread([&] { owner.reset(); }).join(); }));
  }
}
