// What `Offload::submit` hands back.
#pragma once

#include <atomic>
#include <concepts>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <pitchkit/runtime/thread_pool.hpp>
#include <utility>

namespace pitchkit {
namespace detail {

/// How far a number of steps have got, and how they ended. Any thread may call any function.
class Completion {
 public:
  explicit Completion(std::int64_t steps) : steps_(steps) {}

  [[nodiscard]] std::int64_t steps() const { return steps_; }
  [[nodiscard]] bool has_ended() const { return has_ended_; }
  [[nodiscard]] bool is_cancelled() const { return is_cancelled_; }

  /// Asks that no further step be started.
  void cancel() { is_cancelled_ = true; }

  void advance() {
    const std::scoped_lock lock(mutex_);
    ++done_;
    if (is_watched_) changed_.notify_all();
  }

  /// `error` is null for success.
  void end(std::exception_ptr error) {
    const std::scoped_lock lock(mutex_);
    error_ = std::move(error);
    has_ended_ = true;
    changed_.notify_all();
  }

  /// Waits until more than `seen` steps are done and says how many, or until the end.
  std::int64_t await_more_than(std::int64_t seen) {
    std::unique_lock lock(mutex_);
    is_watched_ = true;
    changed_.wait(lock, [&] { return done_ > seen || has_ended_; });
    return done_;
  }

  void await_end() {
    if (spin_until([&] { return has_ended(); })) return;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return has_ended(); });
  }

  /// Waits for the end, and throws its error.
  void conclude() {
    await_end();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::int64_t steps_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::int64_t done_ = 0;
  bool is_watched_ = false;
  std::exception_ptr error_;
  std::atomic<bool> has_ended_ = false;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace detail

/// Work that is on its way. It may outlive its `Offload`, and be waited for on any threads.
/// Destroying or overwriting it waits too, so that the operands can then be freed, but reports no failure.
class Pending {
 public:
  /// No work, and so ready.
  Pending() = default;
  explicit Pending(std::shared_ptr<detail::Completion> completion) : completion_(std::move(completion)) {}

  Pending(Pending&&) noexcept = default;
  Pending& operator=(Pending other) noexcept {
    completion_.swap(other.completion_);
    return *this;
  }
  ~Pending() {
    if (completion_) completion_->await_end();
  }

  /// Whether `wait` would return or throw at once.
  [[nodiscard]] bool is_ready() const { return !completion_ || completion_->has_ended(); }

  /// Returns when the destination is complete, or throws what stopped the work. Either way the operands are done with.
  void wait() const {
    if (completion_) completion_->conclude();
  }

  /// Meanwhile calls `on_progress(fraction)` on this thread with rising fractions, the last of a success being 1.
  /// If that throws, the work is cancelled, and the exception passed on once the operands are done with.
  void wait(std::invocable<double> auto&& on_progress) const {
    if (!completion_) return static_cast<void>(on_progress(1.0));
    try {
      for (std::int64_t seen = 0, done = 0; (done = completion_->await_more_than(seen)) > seen; seen = done) {
        on_progress(static_cast<double>(done) / static_cast<double>(completion_->steps()));
      }
    } catch (...) {
      completion_->cancel();
      completion_->await_end();
      throw;
    }
    wait();
  }

 private:
  std::shared_ptr<detail::Completion> completion_;
};

}  // namespace pitchkit
