// Threads that help their callers through loops.
#pragma once

#include <atomic>
#include <condition_variable>  // and with it steady_clock; <chrono> would bring in <format>
#include <cstdint>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace pitchkit::detail {

/// Polls `done` for at most 200 microseconds, which is cheaper than a sleep for the gaps within a burst of work.
template <class Predicate>
bool spin_until(Predicate done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!done()) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
#ifdef __x86_64__
    asm volatile("pause");
#endif
  }
  return true;
}

/// Helpers start on first need, sleep when idle and last as long as the process, so a pool is never destroyed.
/// Any number of threads may use it at once, also from inside a loop's body.
class ThreadPool {
 public:
  /// Calls `body(index)` for each index below `count`, on the caller and at most `threads - 1` helpers.
  /// After an exception no further index starts, and the first is rethrown once the others have ended.
  template <class Body>
  void run(std::int64_t count, int threads, Body& body) {
    if (count <= 1 || threads <= 1) {
      for (std::int64_t index = 0; index < count; ++index) body(index);
      return;
    }
    Loop loop{count, &body, [](void* erased, std::int64_t index) { (*static_cast<Body*>(erased))(index); }};
    post(loop, (count < threads ? static_cast<int>(count) : threads) - 1);
    loop.work();
    withdraw(loop);
    if (loop.error) std::rethrow_exception(loop.error);
  }

 private:
  struct Loop {
    std::int64_t count;
    void* body;
    void (*call)(void*, std::int64_t);
    std::atomic<std::int64_t> next = 0;
    std::atomic<int> helpers = 0;  ///< those inside `work`
    std::atomic<bool> failed = false;
    std::exception_ptr error = nullptr;
    int seats = 0;  ///< how many more helpers may join; guarded by the pool's mutex

    void work() noexcept {
      try {
        for (std::int64_t index = next++; index < count; index = next++) call(body, index);
      } catch (...) {
        next = count;
        if (!failed.exchange(true)) error = std::current_exception();
      }
    }
  };

  /// The mutex is held only for moments, so sleeping on it would cost more than waiting.
  std::unique_lock<std::mutex> lock() {
    std::unique_lock guard(mutex_, std::defer_lock);
    if (!spin_until([&] { return guard.try_lock(); })) guard.lock();
    return guard;
  }

  void post(Loop& loop, int helpers) {
    auto guard = lock();
    try {
      for (; started_ < helpers; ++started_) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
    }
    open_.push_back(&loop);
    loop.seats = helpers;
    seats_ += helpers;
    guard.unlock();
    wake_helper();
  }

  void withdraw(Loop& loop) {
    auto guard = lock();
    std::erase(open_, &loop);
    seats_ -= loop.seats;
    guard.unlock();
    const auto all_left = [&] { return loop.helpers == 0; };
    if (spin_until(all_left)) return;
    guard.lock();
    helper_left_.wait(guard, all_left);
  }

  /// Each helper that joins wakes two more, so that the caller pays for one wake-up only.
  void wake_helper() {
    if (seats_ > spinning_) seat_opened_.notify_one();
  }

  Loop& take_seat() {
    std::unique_lock guard(mutex_, std::defer_lock);
    while (!guard || seats_ == 0) {
      if (guard) guard.unlock();
      ++spinning_;
      const bool locked = spin_until([&] { return seats_ > 0 && guard.try_lock(); });
      --spinning_;
      if (locked) continue;
      guard.lock();
      if (seats_ == 0) seat_opened_.wait(guard);
    }
    Loop& loop = *open_.front();
    ++loop.helpers;
    --seats_;
    if (--loop.seats == 0) open_.erase(open_.begin());
    return loop;
  }

  [[noreturn]] void serve() {
    for (;;) {
      Loop& loop = take_seat();
      wake_helper();
      wake_helper();
      loop.work();
      if (--loop.helpers > 0) continue;  // from here on the caller may have destroyed the loop
      lock().unlock();
      helper_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable seat_opened_;
  std::condition_variable helper_left_;
  std::vector<Loop*> open_;     ///< loops with seats left, oldest first
  std::atomic<int> seats_ = 0;  ///< in all of them; written under the mutex
  std::atomic<int> spinning_ = 0;
  int started_ = 0;
};

}  // namespace pitchkit::detail
