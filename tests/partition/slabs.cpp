// Partitioned arrays within one process.
#include <pitchkit/partition.hpp>
#include <pitchkit/scale/halo_plan.hpp>
#include <pitchkit/stages/gaussian.hpp>

#include "partition/cases/cases.hpp"
#include "support/catch.hpp"

namespace {

using pk::detail::Halo;
using pk::detail::Range;
using pk::detail::slabs::Split;

constexpr pk::Transport transports[] = {pk::Transport::automatic, pk::Transport::staged};

/// Whether the transfers to `slab` bring each of its ghost layers once, from the slab that owns it.
bool fills_ghosts_once(const Split& split, const Halo& halo, int slab) {
  const Range own = split.own(slab);
  const Range held = halo.around(own, split.size);
  std::vector<int> arrivals(held.size());
  bool right = true;
  for (const auto& transfer : pk::detail::slabs::plan_transfers(split, halo)) {
    for (std::int64_t i = 0; transfer.to == slab && i < transfer.layers.size(); ++i) {
      const std::int64_t layer = transfer.layers.begin + i;
      right = right && split.own(transfer.from).contains(layer) && (transfer.at + i - layer) % split.size == 0;
      ++arrivals.at(transfer.at + i - held.begin);
    }
  }
  for (std::int64_t at = held.begin; at < held.end; ++at) {
    right = right && arrivals[at - held.begin] == (own.contains(at) ? 0 : 1);
  }
  return right;
}

/// Whether the phases cover the slab once, and its interior reads no ghost.
bool has_sound_phases(const Split& split, const Halo& halo, int slab) {
  const Range own = split.own(slab);
  const auto [interior, edges] = pk::detail::slabs::plan_phases(own, split.size, halo);
  const Range read = halo.around(interior, split.size);
  bool right = interior.size() == 0 || (own.begin <= read.begin && read.end <= own.end);
  for (std::int64_t at = -1; at <= split.size; ++at) {
    right =
        right && interior.contains(at) + edges[0].contains(at) + edges[1].contains(at) == (own.contains(at) ? 1 : 0);
  }
  return right;
}

}  // namespace

TEST_CASE("slabs are even, and every ghost layer has one transfer") {
  for (const std::int64_t size : {0, 1, 2, 5, 23, 64}) {
    for (int count = 1; count <= 9; ++count) {
      const Split split{size, count};
      CHECK(split.own(0).begin == 0);
      CHECK(split.own(count - 1).end == size);
      CHECK(split.own(0).size() - split.own(count - 1).size() == (size % count == 0 ? 0 : 1));
      for (const Halo& halo : {Halo{0, true}, {1, false}, {1, true}, {4, false}, {4, true}, {50, false}, {50, true}}) {
        for (int slab = 0; slab < count; ++slab) {
          CAPTURE(size, count, halo.depth, halo.wraps, slab);
          CHECK(fills_ghosts_once(split, halo, slab));
          CHECK(has_sound_phases(split, halo, slab));
        }
      }
    }
  }
}

TEST_CASE("host slabs give the bits of one array") {
  for (const pk::Transport transport : transports) {
    for (const int count : {1, 2, 3, 7}) Cases{pk::on_host(count, transport)}.all();
  }
}

TEST_CASE("slabs on one GPU give the bits of one array, with direct and staged halos",
          "[gpu][errors][padding][many-waits]") {
  for (const pk::Transport transport : transports) {
    for (const int count : {1, 2, 3, 7}) Cases{pk::on_devices(std::vector(count, 0), transport)}.all();
  }
}

TEST_CASE("calls on slabs can be enqueued and captured", "[gpu][padding][many-waits]") {
  for (const pk::Transport transport : transports) {
    for (const bool captures : {true, false}) Cases{pk::on_devices({0, 0, 0}, transport)}.enqueued(captures);
  }
}

TEST_CASE("slabs on several GPUs give the bits of one array, with peer and staged halos", "[multi-gpu]") {
  for (const pk::Transport transport : transports) {
    for (const std::vector<int>& devices : {std::vector<int>{}, {1}, {1, 0}, {0, 1, 1, 0, 1, 0, 0}}) {
      const Cases cases{pk::on_devices(devices, transport)};
      cases.all();
      cases.enqueued(false);
      cases.enqueued(true);
    }
  }
}

TEST_CASE("the heat solver's error falls at second order") { Cases{pk::on_host(3)}.heat_converges(); }

TEST_CASE("the heat solver's error falls at second order on a GPU", "[gpu][padding]") {
  Cases{pk::on_devices({0, 0, 0})}.heat_converges();
}

TEST_CASE("arrays work together if their partitions list the same places") {
  using Image = pk::PartitionedArray<float, 2, pk::Space::host>;
  pk::HostArray<float, 2> whole(pk::shape(9, 4));
  std::fill(whole.begin(), whole.end(), 5.0F);
  Image source(whole.extent(), pk::on_host(3), 1);
  Image alike(whole.extent(), pk::on_host(3));
  Image other(whole.extent(), pk::on_host(2));
  pk::scatter(whole, source);
  pk::run(pk::gaussian<3>().with_border(pk::Border::constant(0)), source, alike);
  pk::gather(alike, whole);
  CHECK(whole(0, 1) == 3.75F);
  CHECK(whole(3, 1) == 5.0F);
  CHECK_THROWS_WITH(pk::run(pk::gaussian<3>(), source, other),
                    ContainsSubstring("3 slabs") && ContainsSubstring("in 2"));
}

TEST_CASE("a partition needs places that exist") {
  CHECK_THROWS_WITH(pk::on_host(0), ContainsSubstring("not 0"));
  CHECK_THROWS_WITH(pk::on_host(5000), ContainsSubstring("not 5000"));
  CHECK_THROWS_WITH(pk::on_devices({-1}), ContainsSubstring("GPU"));
  CHECK_THROWS_WITH(pk::on_devices({pk::device_count()}), ContainsSubstring("GPU"));
}
