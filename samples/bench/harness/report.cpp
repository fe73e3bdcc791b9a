#include "bench/harness/report.hpp"

#include <iomanip>
#include <iostream>

namespace bench {
namespace {

using pk::detail::concat;

std::string fixed(double value, int decimals) { return concat(&std::fixed, std::setprecision(decimals), value); }

/// A CSV field that a spreadsheet reads as the text that it is.
std::string csv_text(const std::string& text) {
  return concat(std::quoted(text.find_first_of("=+-@") == 0 ? "'" + text : text, '"', '"'));
}

std::string columns(const std::string& time, const std::string& rate, const std::string& share,
                    const std::string& ratio, const std::string& peers) {
  return concat(std::setw(10), time, std::setw(8), rate, std::setw(9), share, std::setw(9), ratio, "  ", peers);
}

std::string table_line(const std::string& name, const std::string& size, const std::string& text) {
  return concat(&std::left, std::setw(44), name, ' ', std::setw(16), size, text, '\n');
}

}  // namespace

Report::Report(std::optional<std::string> csv_path) : csv_path_(std::move(csv_path)) {
  if (csv_path_) csv_.open(*csv_path_);
  write_csv("row,size,microseconds,gb_per_s,percent_of_copy,speedup,fastest_peer,peer_microseconds");
  note("row", "size", columns("us", "GB/s", "of copy", "vs peer", "peers (us), fastest first"));
}

void Report::add(const std::string& name, const std::string& size, const Result& result) {
  std::vector<Timing> peers = result.peers;
  std::sort(peers.begin(), peers.end(), [](const auto& a, const auto& b) { return a.microseconds < b.microseconds; });
  std::string peer_list;
  for (const Timing& peer : peers) {
    peer_list += concat(peer_list.empty() ? "" : "; ", peer.route, ' ', fixed(peer.microseconds, 1));
  }

  const double time = result.microseconds;
  const double gigabytes_per_second = static_cast<double>(result.bytes) / time / 1e3;
  const std::string rate = fixed(gigabytes_per_second, gigabytes_per_second < 100 ? 1 : 0);
  const std::string share = result.copy_microseconds > 0 ? fixed(100 * result.copy_microseconds / time, 1) : "";
  const std::string ratio = peers.empty() ? "" : fixed(peers[0].microseconds / time, 2);
  const std::string line = table_line(
      name, size,
      columns(fixed(time, 1), rate, share.empty() ? "-" : share + "%", ratio.empty() ? "-" : ratio + "x", peer_list));
  std::cout << line << std::flush;
  if (!share.empty()) by_share_.emplace(result.copy_microseconds / time, line);
  if (!peers.empty()) by_speedup_.emplace(peers[0].microseconds / time, line);
  write_csv(concat(csv_text(name), ',', csv_text(size), ',', fixed(time, 2), ',', rate, ',', share, ',', ratio, ',',
                   peers.empty() ? "," : csv_text(peers[0].route) + "," + fixed(peers[0].microseconds, 2)));
}

void Report::note(const std::string& name, const std::string& size, const std::string& text) {
  std::cout << table_line(name, size, text) << std::flush;
}

void Report::list_the_worst() const {
  constexpr std::size_t count = 10;
  for (const auto& [against, ranking] : {std::pair{"a copy", &by_share_}, {"a peer", &by_speedup_}}) {
    if (ranking->size() <= count) continue;
    std::cout << "\nThe " << count << " worst against " << against << ":\n";
    std::for_each_n(ranking->begin(), count, [](const auto& entry) { std::cout << entry.second; });
  }
}

void Report::write_csv(const std::string& line) {
  if (csv_path_ && !(csv_ << line << '\n' << std::flush)) pk::detail::fail<pk::IoError>("cannot write ", *csv_path_);
}

}  // namespace bench
