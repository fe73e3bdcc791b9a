// The CPU schedule: threads take tiles, and pull each tile's rows through the whole chain.
#pragma once

#include <atomic>
#include <pitchkit/engine/chain_traits.hpp>
#include <pitchkit/engine/cpu/network.hpp>
#include <pitchkit/memory/host_array.hpp>
#include <pitchkit/runtime/host_threads.hpp>

namespace pitchkit::detail::cpu {

/// A region cut into tiles that are narrow enough for their lines to stay in cache, and many enough to share out.
class Tiling {
 public:
  Tiling(const Box& region, const Reach& reach, std::int64_t pixel_bytes, int threads) : region_(region) {
    const Extent<3> size = region.extent();
    const std::int64_t widest = std::max<std::int64_t>({min(line_pixels, line_bytes / pixel_bytes), 8 * reach.x, 64});
    across_ = ceil_div(size.width, widest);
    width_ = round_up(ceil_div(size.width, across_), 64);
    across_ = ceil_div(size.width, width_);

    threads_ = static_cast<int>(clamp<std::int64_t>(element_count(size) / pixels_worth_a_thread, 1, threads));
    const std::int64_t wanted = threads_ == 1 ? 1 : ceil_div(tiles_per_thread * threads_, across_ * size.depth);
    height_ = max<std::int64_t>(ceil_div(size.height, wanted), 4 * reach.y);
    down_ = ceil_div(size.height, height_);
  }

  [[nodiscard]] std::int64_t count() const { return across_ * down_ * region_.z.size(); }
  [[nodiscard]] int threads() const { return static_cast<int>(min<std::int64_t>(threads_, count())); }

  [[nodiscard]] Box tile(std::int64_t index) const {
    const auto piece = [](const Range& whole, std::int64_t number, std::int64_t size) {
      return Range{whole.begin + (number * size), min(whole.begin + ((number + 1) * size), whole.end)};
    };
    return {piece(region_.x, index % across_, width_), piece(region_.y, index / across_ % down_, height_),
            piece(region_.z, index / across_ / down_, 1)};
  }

 private:
  static constexpr std::int64_t line_pixels = 4096;
  static constexpr std::int64_t line_bytes = 16384;
  static constexpr std::int64_t pixels_worth_a_thread = 32768;
  static constexpr std::int64_t tiles_per_thread = 4;

  Box region_;
  std::int64_t width_;
  std::int64_t height_;
  std::int64_t across_;
  std::int64_t down_;
  int threads_;
};

template <class Out, class Work>
void write_tile(Rows<Out>& rows, const Work& job, const Box& tile, Buffer<Out>& line) {
  const Box& region = job.frame.region;
  const std::int64_t count = tile.x.size();
  rows.select(tile.x);
  for (std::int64_t y = tile.y.begin; y < tile.y.end; ++y) {
    const auto row_of = [&](const auto& plane) {
      return plane.row(tile.z.begin - region.z.begin, y - region.y.begin) + (tile.x.begin - region.x.begin);
    };
    if constexpr (Work::destination_count == 1) {
      rows.copy_row(tile.z.begin, y, row_of(job.destinations.first), count);
    } else {
      const Out* pixels = rows.row(tile.z.begin, y, line.reserve(count));
      static_for<Work::destination_count>([&]<int I>(Constant<I> /*plane*/) {
        std::transform(pixels, pixels + count, row_of(get<I>(job.destinations)),
                       [](const Out& pixel) { return part<I>(pixel); });
      });
    }
  }
}

template <class Ops, class Work>
void run_fused(const Ops& ops, const Work& job) {
  using Out = output_t<typename Work::In, Ops>;
  const Tiling tiling(job.frame.region, reach_of(ops), max(sizeof(typename Work::In), sizeof(Out)), cpu_threads());
  std::atomic<std::int64_t> next{0};
  parallel_for(tiling.threads(), [&](std::int64_t /*thread*/) {
    Network network(job.frame, wraps(ops));
    Rows<Out>& rows = network.through(network.source(job.sources), ops);
    Buffer<Out> line;
    for (std::int64_t index = next++; index < tiling.count(); index = next++) {
      write_tile(rows, job, tiling.tile(index), line);
    }
  });
}

struct HostScratch {
  template <class T>
  static HostArray<T, 3> allocate(const Extent<3>& extent) {
    return HostArray<T, 3>(extent);
  }
};

/// Runs `done` and then `rest`. A 3-D op asks for each input row many times, so its input is stored first.
template <class... Done, class... Rest, class Work>
void run_chain(const Chain<Done...>& done, const Chain<Rest...>& rest, const Work& job) {
  if constexpr (!summary<Chain<Rest...>>.volumetric) {
    run_fused(join(done, rest), job);
  } else if constexpr (sizeof...(Done) == 0 || !summary<member_t<0, Chain<Rest...>>>.volumetric) {
    run_chain(join(done, chain_of(rest.first)), tail(rest), job);
  } else {
    HostScratch scratch;
    split_job<output_t<typename Work::In, Chain<Done...>>>(
        scratch, job, rest, [&](const auto& first) { run_fused(done, first); },
        [&](const auto& second) { run_chain(Chain<>{}, rest, second); });
  }
}

}  // namespace pitchkit::detail::cpu
