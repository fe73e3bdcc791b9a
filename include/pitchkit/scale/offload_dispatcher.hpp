// Hands the strips of queued tasks to lanes, each of which has a thread.
//
// A `Lane` has `slots`, `start(slot, task, step)`, after whose failure the slot is free, and `finish(slot, task,
// step)`.
#pragma once

#include <list>
#include <pitchkit/scale/offload_task.hpp>
#include <system_error>
#include <thread>

namespace pitchkit::detail {

/// Strips start in the order of their tasks, on whichever lane has room. A task that conflicts with an earlier one
/// waits for its end. A task ends, well or not, only when none of its strips is in flight. Any thread may call.
template <class Lane>
class Dispatcher {
 public:
  Dispatcher() = default;
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;

  /// Finishes all tasks.
  ~Dispatcher() {
    {
      const std::scoped_lock lock(mutex_);
      is_closing_ = true;
      call_idle_drivers();
    }
    for (Driver& driver : drivers_) {
      if (driver.thread.joinable()) driver.thread.join();
    }
  }

  /// Only before the first task.
  template <class... Arguments>
  void add_lane(const Arguments&... arguments) {
    const std::scoped_lock lock(mutex_);
    Driver& driver = drivers_.emplace_back(arguments...);
    try {
      driver.thread = std::thread([this, &driver] { serve(driver); });
    } catch (const std::system_error& error) {
      fail<OutOfMemory>("Offload: starting a thread: ", error.what());
    }
  }

  /// Calls `visit(lane, strips)` for each lane and the number of strips that it has finished.
  template <class Visit>
  void for_each_lane(Visit visit) const {
    const std::scoped_lock lock(mutex_);
    for (const Driver& driver : drivers_) visit(driver.lane, driver.finished);
  }

  [[nodiscard]] bool is_busy() const {
    const std::scoped_lock lock(mutex_);
    return !queue_.empty();
  }

  void submit(std::shared_ptr<Task> task) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back({std::move(task)});
    call_idle_drivers();
  }

  /// Submits, waits and throws the task's error. The caller drives an idle lane itself, which spares two wake-ups.
  void run(const std::shared_ptr<Task>& task) {
    std::unique_lock lock(mutex_);
    queue_.push_back({task});
    const auto idle =
        std::find_if(drivers_.begin(), drivers_.end(), [](const Driver& each) { return !each.is_driven; });
    if (idle != drivers_.end()) drive(*idle, lock, task.get());
    lock.unlock();
    task->conclude();
  }

 private:
  struct Entry {
    std::shared_ptr<Task> task;
    std::int64_t next_step = 0;
    int in_flight = 0;
    std::exception_ptr error = nullptr;
  };
  using Queue = std::pmr::list<Entry>;

  struct Flight {
    typename Queue::iterator entry;
    std::int64_t step;
  };

  /// The mutex guards all but `lane`, which belongs to the thread that set `is_driven`.
  struct Driver {
    template <class... Arguments>
    explicit Driver(const Arguments&... arguments) : lane(arguments...) {}

    Lane lane;
    Flight flights[Lane::slots]{};  ///< a ring, by the number of the strip on this lane
    std::int64_t started = 0;
    std::int64_t finished = 0;
    bool is_driven = false;
    std::atomic<bool> is_called = false;
    std::condition_variable call;
    std::thread thread;
  };

  /// The entry whose next strip may start now, or the end of the queue.
  typename Queue::iterator startable() {
    const auto entry = std::find_if(queue_.begin(), queue_.end(),
                                    [](const Entry& each) { return each.next_step < each.task->steps(); });
    if (entry == queue_.end() || entry->next_step > 0) return entry;
    const auto blocks = [&](const Entry& earlier) { return earlier.task->conflicts_with(*entry->task); };
    return std::any_of(queue_.begin(), entry, blocks) ? queue_.end() : entry;
  }

  [[nodiscard]] bool is_over() const { return is_closing_ && queue_.empty(); }

  void call_idle_drivers() {
    for (Driver& driver : drivers_) {
      if (driver.is_driven || driver.is_called) continue;
      if (driver.finished < driver.started || startable() != queue_.end() || is_over()) {
        driver.is_called = true;
        driver.call.notify_one();
      }
    }
  }

  void serve(Driver& driver) {
    for (;;) {
      spin_until([&] { return driver.is_called.load(); });
      std::unique_lock lock(mutex_);
      driver.call.wait(lock, [&] { return driver.is_called.load(); });
      driver.is_called = false;
      if (!driver.is_driven) drive(driver, lock, nullptr);
      if (is_over()) return;
    }
  }

  /// Keeps the lane's slots full until it has nothing to do, or `awaited` has ended.
  void drive(Driver& driver, std::unique_lock<std::mutex>& lock, const Task* awaited) {
    driver.is_driven = true;
    while (awaited == nullptr || !awaited->has_ended()) {
      const auto entry = driver.started - driver.finished < Lane::slots ? startable() : queue_.end();
      if (entry != queue_.end()) {
        start_strip(driver, lock, entry);
      } else if (driver.finished < driver.started) {
        finish_strip(driver, lock);
      } else {
        break;
      }
    }
    driver.is_driven = false;
    call_idle_drivers();
  }

  void start_strip(Driver& driver, std::unique_lock<std::mutex>& lock, typename Queue::iterator entry) {
    const auto slot = static_cast<int>(driver.started % Lane::slots);
    const std::int64_t step = entry->next_step++;
    ++entry->in_flight;
    driver.flights[slot] = {entry, step};
    call_idle_drivers();
    const bool is_on_its_way = attempt(*entry, lock, [&](const Task& task) {
      if (task.is_cancelled()) fail<Error>("Offload: the work was cancelled");
      driver.lane.start(slot, task, step);
    });
    if (!is_on_its_way) return land(entry);
    ++driver.started;
  }

  void finish_strip(Driver& driver, std::unique_lock<std::mutex>& lock) {
    const auto slot = static_cast<int>(driver.finished % Lane::slots);
    const Flight flight = driver.flights[slot];
    attempt(*flight.entry, lock, [&](Task& task) {
      driver.lane.finish(slot, task, flight.step);
      task.advance();
    });
    ++driver.finished;
    land(flight.entry);
  }

  /// Calls `action(task)` without the lock. If that throws, no further strip of the task starts.
  template <class Action>
  static bool attempt(Entry& entry, std::unique_lock<std::mutex>& lock, Action action) {
    std::exception_ptr error;
    lock.unlock();
    try {
      action(*entry.task);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (!error) return true;
    if (!entry.error) entry.error = std::move(error);
    entry.next_step = entry.task->steps();
    return false;
  }

  /// One of the entry's strips is no longer in flight.
  void land(typename Queue::iterator entry) {
    if (--entry->in_flight > 0 || entry->next_step < entry->task->steps()) return;
    entry->task->end(std::move(entry->error));
    queue_.erase(entry);
    call_idle_drivers();
  }

  mutable std::mutex mutex_;
  Queue queue_{task_memory()};  ///< the tasks that have not ended, oldest first
  std::list<Driver> drivers_;
  bool is_closing_ = false;
};

}  // namespace pitchkit::detail
