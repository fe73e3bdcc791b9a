// The threads that CPU work runs on.
#pragma once

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <cstdint>
#include <new>
#include <pitchkit/core/error.hpp>
#include <pitchkit/runtime/immortal.hpp>
#include <pitchkit/runtime/thread_pool.hpp>

namespace pitchkit {
namespace detail {

/// The cores that this process may use.
inline int usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return CPU_SETSIZE;  // the call fails only where there are more
}

/// The process's pool for one `Purpose`, and how many threads a loop may take, its caller included.
template <class Purpose>
struct Threads {
  Threads() {
    // A forked child has none of the helpers, and locks in whatever state they left them.
    pthread_atfork(nullptr, nullptr, [] { new (&immortal<Threads>().pool) ThreadPool; });
  }

  ThreadPool pool;
  std::atomic<int> limit = Purpose::default_limit();
};

struct ForPipelines {
  static int default_limit() { return usable_cores(); }
};

}  // namespace detail

/// How many threads a call on host arrays uses, its caller included. By default, the cores this process may use.
inline int cpu_threads() { return detail::immortal<detail::Threads<detail::ForPipelines>>().limit; }

/// Applies to the whole process from the next call on. With 1, no thread is started.
inline void set_cpu_threads(int threads) {
  constexpr int most = 4096;
  if (threads < 1 || threads > most) detail::fail<Error>("a call takes 1 to ", most, " threads, not ", threads);
  detail::immortal<detail::Threads<detail::ForPipelines>>().limit = threads;
}

namespace detail {

/// Calls `body(index)` for each index below `count`, handing them out in order to up to `cpu_threads()` threads.
/// Returns when all have ended, and rethrows the first exception.
template <class Body>
void parallel_for(std::int64_t count, Body body) {
  immortal<Threads<ForPipelines>>().pool.run(count, cpu_threads(), body);
}

}  // namespace detail
}  // namespace pitchkit
