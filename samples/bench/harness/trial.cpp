#include <array>
#include <chrono>
#include <map>

#include "bench/harness.hpp"

namespace bench {
namespace {

double device_microseconds(const std::function<void()>& work) {
  static const auto events = [] {
    std::array<cudaEvent_t, 2> created{};
    for (cudaEvent_t& event : created) check(cudaEventCreate(&event));
    return created;
  }();
  check(cudaEventRecord(events[0], stream()));
  work();
  check(cudaEventRecord(events[1], stream()));
  check(cudaEventSynchronize(events[1]));
  check(cudaGetLastError());
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
  return 1e3 * milliseconds;
}

/// Does `work` and waits for it.
double microseconds(Clock clock, const std::function<void()>& work) {
  if (clock == Clock::device) return device_microseconds(work);
  const auto start = std::chrono::steady_clock::now();
  work();
  if (clock == Clock::wall) check(cudaDeviceSynchronize());
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

double microseconds_per_call(Clock clock, std::int64_t bytes, const Call& call) {
  int next = 0;
  const auto batch = [&](int calls) {
    const auto work = [&] {
      for (int k = 0; k < calls; ++k) call(next++);
    };
    return microseconds(clock, work) / calls;
  };

  // 100 calls a batch, or 3 for data that fills a ring alone; fewer of a slow route's, so that it takes about 10 ms.
  batch(1);  // loads the code
  const double fewest = clock == Clock::device ? 3 : 1;
  const double most = bytes >= (std::int64_t{256} << 20) ? 3 : 100;
  const int calls = static_cast<int>(std::clamp(1e4 / batch(1), fewest, most));

  if (calls > 1) batch(calls);
  std::array<double, 5> times{};
  for (double& time : times) time = batch(calls);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// The time of the `cudaMemcpyAsync` that reads and writes `bytes` in all.
double copy_microseconds(std::int64_t bytes) {
  static std::map<std::int64_t, double> known;
  double& time = known[bytes];
  if (time == 0) {
    const Ring<char, 1> from(pk::shape(pk::detail::ceil_div(bytes, 2)));
    const Ring<char, 1> to(from[0].extent());
    time = microseconds_per_call(Clock::device, bytes, [&](int i) {
      check(cudaMemcpyAsync(to[i].data(), from[i].data(), from.bytes(), cudaMemcpyDeviceToDevice, stream()));
    });
  }
  return time;
}

}  // namespace

void Trial::ours(std::int64_t bytes, const Call& call, const std::function<bool()>& is_right) {
  microseconds(clock_, [&] { call(0); });
  if (!is_right()) throw pk::Error("wrong result");
  result_.bytes = bytes;
  result_.microseconds = microseconds_per_call(clock_, bytes, call);
  if (clock_ == Clock::device) result_.copy_microseconds = copy_microseconds(bytes);
}

void Trial::peer(const std::string& route, const Call& call) {
  result_.peers.push_back({.route = route, .microseconds = microseconds_per_call(clock_, result_.bytes, call)});
}

Row::Row(std::string name, std::function<void(Trial&)> body, RowOptions options)
    : name(std::move(name)), body(std::move(body)), options(std::move(options)) {
  all().push_back(*this);
}

std::vector<Row>& Row::all() {
  static std::vector<Row> rows;
  return rows;
}

}  // namespace bench
