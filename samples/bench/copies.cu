// pk::copy, fill, pad and stream-ordered arrays, each beside the CUDA call that it replaces. Widths are bytes.
#include <pitchkit/memory/clone.hpp>
#include <pitchkit/memory/fill.hpp>
#include <pitchkit/memory/pad.hpp>

#include "bench/checks.cuh"

namespace {

using Byte = std::uint8_t;
using bench::check;
using bench::Clock;
using bench::Trial;

/// The call that a user would write: `cudaMemcpy` if both sides are packed, and `cudaMemcpy2D` otherwise.
template <class Src, class Dst>
void raw_copy(const Src& src, const Dst& dst, pk::OptionalStream stream) {
  const std::int64_t width = src.extent().width;
  const std::int64_t height = src.extent().height;
  constexpr auto kind = cudaMemcpyDefault;
  if (src.pitch() == width && dst.pitch() == width) {
    check(stream ? cudaMemcpyAsync(dst.data(), src.data(), src.size(), kind, stream->get())
                 : cudaMemcpy(dst.data(), src.data(), src.size(), kind));
  } else {
    check(stream
              ? cudaMemcpy2DAsync(dst.data(), dst.pitch(), src.data(), src.pitch(), width, height, kind, stream->get())
              : cudaMemcpy2D(dst.data(), dst.pitch(), src.data(), src.pitch(), width, height, kind));
  }
  // cudaMemcpy may return before a pageable upload has landed; pk::copy does not.
  if (!stream && Src::space == pk::Space::host) check(cudaStreamSynchronize(nullptr));
}

template <class Src, class Dst>
void compare(Trial& trial, std::int64_t bytes, Src src, Dst dst, pk::OptionalStream stream) {
  const auto is_right = [&] {
    const bench::Ring<Byte, 2> both(trial.size(), {.packed = true});
    const bench::Ring<Byte, 2> other(trial.size(), {.packed = true});
    raw_copy(src(0), both[0], {});
    raw_copy(dst(0), other[0], {});
    return bench::equal(both[0], other[0]);
  };
  trial.ours(bytes, [&](int i) { stream ? pk::copy(src(i), dst(i), *stream) : pk::copy(src(i), dst(i)); }, is_right);
  const bool is_packed = src(0).pitch() == trial.size().width && dst(0).pitch() == trial.size().width;
  trial.peer(is_packed ? "cudaMemcpy" : "cudaMemcpy2D", [&](int i) { raw_copy(src(i), dst(i), stream); });
}

enum class Way : std::uint8_t { up, down };

/// Between packed host frames, as many as fit in 256 MB, and the device.
template <class Alloc>
auto transfer(Way way, bench::RingLayout layout, bool is_enqueued = false) {
  return [=](Trial& trial) {
    const bench::Ring<Byte, 2> ring(trial.size(), layout);
    const std::int64_t frames = std::clamp<std::int64_t>((256 << 20) / ring.bytes(), 1, 32);
    const bench::Ring<Byte, 3> random(pk::shape(frames, trial.size().height, trial.size().width), {.packed = true});
    auto stack = pk::to_host<Alloc>(random[0]);
    const auto host = [&](int i) { return stack.slice(i % frames); };
    const auto device = [&](int i) { return ring[i]; };
    const auto stream = is_enqueued ? pk::OptionalStream(bench::stream()) : std::nullopt;
    way == Way::up ? compare(trial, ring.bytes(), host, device, stream)
                   : compare(trial, ring.bytes(), device, host, stream);
  };
}

/// From a region of a wider image to packed rows, or the other way.
template <bool Scatters>
void copy_rows(Trial& trial) {
  const bench::Size size = trial.size();
  const bench::Ring<Byte, 2> wide({.width = size.width + 512, .height = size.height});
  const bench::Ring<Byte, 2> packed(size, {.packed = true});
  const auto side = [&](bool is_packed) {
    return [&, is_packed](int i) { return is_packed ? packed[i] : wide[i].roi({.width = size.width}); };
  };
  compare(trial, 2 * packed.bytes(), side(Scatters), side(!Scatters), bench::stream());
}

void copy_packed(Trial& trial) {
  const bench::Ring<Byte, 2> in(trial.size(), {.packed = true});
  const bench::Ring<Byte, 2> out(trial.size(), {.packed = true});
  compare(trial, 2 * in.bytes(), [&](int i) { return in[i]; }, [&](int i) { return out[i]; }, bench::stream());
}

void copy_on_host(Trial& trial) {
  pk::HostArray<Byte, 2> in(trial.size());
  pk::HostArray<Byte, 2> out(trial.size());
  for (std::int64_t i = 0; i < in.size(); ++i) in.data()[i] = static_cast<Byte>(i % 251);
  trial.ours(
      2 * in.size(), [&](int) { pk::copy(in, out); }, [&] { return std::equal(in.begin(), in.end(), out.begin()); });
  trial.peer("memcpy", [&](int) { std::memcpy(out.data(), in.data(), in.size()); });
}

void fill(Trial& trial) {
  const bench::Ring<Byte, 2> out(trial.size());
  const auto first = out[0];
  const auto is_seven = [first] __device__(pk::Index at) { return first(at.y, at.x) == 7; };
  trial.ours(
      out.bytes(), [&](int i) { pk::fill(out[i], 7, bench::stream()); },
      [&] { return bench::all_of(trial.size(), is_seven); });
  trial.peer("cudaMemset2D", [&](int i) {
    check(cudaMemset2DAsync(out[i].data(), out.step(), 7, trial.size().width, trial.size().height, bench::stream()));
  });
}

template <class T, int N>
void pad(Trial& trial, const pk::Extent<N>& extent) {
  const auto padding = pk::Padding::around(3);
  const bench::Ring<T, N> in(extent, {.packed = N > 2});
  const bench::Ring<T, N> out(pk::padded(extent, padding), {.packed = N > 2});
  trial.ours(
      in.bytes() + out.bytes(), [&](int i) { pk::pad(padding, in[i], out[i], bench::stream()); },
      [&] {
        pk::HostArray<T, N> expected(out[0].extent());
        pk::pad(padding, pk::to_host(in[0]), expected);
        return std::equal(expected.begin(), expected.end(), pk::to_host(out[0]).begin());
      });
}

void allocate(Trial& trial) {
  const auto make = [&] { return pk::DeviceArray<Byte, 2>(trial.size(), pk::stream_ordered(bench::stream())); };
  trial.ours(pk::element_count(trial.size()), [&](int) { make(); }, [&] { return make().data() != nullptr; });
  trial.peer("cudaMallocPitch", [&](int) {
    void* data = nullptr;
    std::size_t pitch = 0;
    check(cudaMallocPitch(&data, &pitch, trial.size().width, trial.size().height));
    check(cudaFree(data));
  });
}

bench::Size rows_of(std::int64_t bytes, std::int64_t count) { return {.width = bytes, .height = count}; }

const bench::RowOptions frames{Clock::wall,
                               {rows_of(4, 1), rows_of(64, 64), bench::vga, rows_of(1280, 720), bench::full_hd,
                                bench::ultra_hd, rows_of(32768, 16384)}};
const bench::RowOptions pitched{Clock::wall,
                                {rows_of(4, 4), rows_of(100, 100), rows_of(4, 1 << 18), rows_of(64, 1 << 18),
                                 bench::vga, bench::full_hd, rows_of(1001, 100'000)}};
const bench::RowOptions device_rows{
    Clock::device,
    {rows_of(4, 4), rows_of(4, 1 << 18), rows_of(8, 1 << 18), rows_of(12, 1 << 18), rows_of(33, 1 << 18),
     rows_of(64, 1 << 18), rows_of(1001, 1 << 17), bench::ultra_hd, rows_of(3840, 58'000)}};
constexpr bench::RingLayout packed{.packed = true};

const bench::Row rows[] = {{"copy pageable up", transfer<pk::Pageable>(Way::up, packed), frames},
                           {"copy pageable down", transfer<pk::Pageable>(Way::down, packed), frames},
                           {"copy pageable up, enqueued", transfer<pk::Pageable>(Way::up, packed, true), frames},
                           {"copy pageable rows up", transfer<pk::Pageable>(Way::up, {}), pitched},
                           {"copy pageable rows down", transfer<pk::Pageable>(Way::down, {}), pitched},
                           {"copy pinned up", transfer<pk::Pinned>(Way::up, packed), frames},
                           {"copy pinned down, enqueued", transfer<pk::Pinned>(Way::down, packed, true), frames},
                           {"copy pinned rows up", transfer<pk::Pinned>(Way::up, {}), pitched},
                           {"copy pinned rows down", transfer<pk::Pinned>(Way::down, {}), pitched},
                           {"copy device rows, gathered", copy_rows<false>, device_rows},
                           {"copy device rows, scattered", copy_rows<true>, device_rows},
                           {"copy device", copy_packed, {.sizes = {rows_of(4, 1), bench::ultra_hd, bench::huge}}},
                           {"copy host", copy_on_host, {.clock = Clock::cpu}},
                           {"fill u8", fill},
                           {"pad u8", [](Trial& trial) { pad<Byte>(trial, trial.size()); }},
                           {"pad f32 tensor",
                            [](Trial& trial) { pad<float>(trial, pk::shape(64, 16, 224, 224)); },
                            {.shape = "64x16x224x224"}},
                           {"allocate stream-ordered", allocate, {Clock::wall, {bench::ultra_hd}}}};

}  // namespace
