// What splitting costs: slabs that share one GPU, against the same pass on one whole array.
#include <pitchkit/partition.hpp>
#include <pitchkit/pitchkit.cuh>

#include "bench/checks.cuh"
#include "heat3d/solver.hpp"

namespace bench {
namespace {

using Volume = pk::PartitionedArray<double, 3>;

/// Whether `slabs` has the bits of `whole`.
bool equal(Volume& slabs, const pk::DeviceView<double, 3>& whole) {
  bool same = true;
  for (const auto& slab : slabs.slabs()) {
    same = same && bench::equal(slab.own, whole.narrow(0, slab.first, slab.own.extent().depth));
  }
  return same;
}

auto heat_in_four_slabs(int side, pk::Transport transport) {
  return [=](Trial& trial) {
    const auto steps = pk::repeat<heat::fused_steps>(heat::step(heat::rate));
    const pk::Extent<3> extent = pk::shape(side, side, side);
    const Ring<double, 3> in(extent);
    const Ring<double, 3> out(extent);
    const auto unsplit = [&](int i) { pk::run(steps, in[i], out[i], stream()); };
    unsplit(0);

    const auto slabs = pk::on_devices(std::vector(4, pk::current_device()), transport);
    Volume source(extent, slabs, heat::fused_steps);
    Volume result(extent, slabs);
    pk::scatter(in[0], source);
    trial.ours(
        in.bytes() + out.bytes(), [&](int) { pk::run(steps, source, result, stream()); },
        [&] { return equal(result, out[0]); });
    trial.peer("unsplit", unsplit);
  };
}

/// Four slabs, periodic, so that each takes 4 slices from either side: 32 slices of 8 MiB in all.
auto exchange_alone(pk::Transport transport) {
  return [=](Trial& trial) {
    constexpr int ghosts = heat::fused_steps;
    const Ring<double, 3> in(pk::shape(4 * ghosts, 1024, 1024));
    Volume volume(in[0].extent(), pk::on_devices(std::vector(4, pk::current_device()), transport), ghosts);
    pk::scatter(in[0], volume);
    const auto has_its_neighbours = [&] {
      bool same = true;
      for (const auto& slab : volume.slabs()) {
        for (const int part : {0, 2}) {
          const std::int64_t first = pk::Border::wrap().index(slab.first + ((part - 1) * ghosts), 4 * ghosts);
          same =
              same && bench::equal(slab.with_ghosts.narrow(0, part * ghosts, ghosts), in[0].narrow(0, first, ghosts));
        }
      }
      return same;
    };
    trial.ours(
        4 * in.bytes(), [&](int) { pk::exchange_halos(volume, pk::Ends::periodic, stream()); }, has_its_neighbours);
  };
}

const Row rows[] = {
    {"slabs: heat f64 x4 in 4", heat_in_four_slabs(1024, pk::Transport::automatic), {.shape = "1024x1024x1024"}},
    {"slabs: heat f64 x4 in 4", heat_in_four_slabs(512, pk::Transport::automatic), {.shape = "512x512x512"}},
    {"slabs: heat f64 x4 in 4", heat_in_four_slabs(64, pk::Transport::automatic), {.shape = "64x64x64"}},
    {"slabs: heat f64 x4 in 4, staged", heat_in_four_slabs(1024, pk::Transport::staged), {.shape = "1024x1024x1024"}},
    {"slabs: exchange", exchange_alone(pk::Transport::automatic), {.shape = "1024x1024x32"}},
    {"slabs: exchange, staged", exchange_alone(pk::Transport::staged), {.shape = "1024x1024x32"}},
};

}  // namespace
}  // namespace bench
