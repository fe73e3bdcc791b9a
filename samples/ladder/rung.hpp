// What the rungs share: the command line `[input] [output]`, the files and the clock.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <pitchkit/memory/host_array.hpp>

namespace pk = pitchkit;

namespace ladder {

using Byte = std::uint8_t;

/// Calls `frame` a few times to warm up, then prints the mean time of 100 more calls. Each must finish its work.
void time_frames(const std::function<void()>& frame);

enum class Needs : std::uint8_t { cpu, gpu };

/// Makes the edges of an image, and hands them to `save`.
using Save = std::function<void(pk::HostView<const Byte, 2> edges)>;
using Rung = std::function<void(pk::HostView<const Byte, 2> image, const Save& save)>;

/// A rung's `main`.
int climb(int argc, char** argv, Needs needs, const Rung& rung);

/// The same for a rung whose input and output lie in memory from `Alloc`.
template <class Alloc>
int climb(int argc, char** argv, Needs needs,
          void (*rung)(const pk::HostArray<Byte, 2, Alloc>& input, pk::HostArray<Byte, 2, Alloc>& output)) {
  return climb(argc, argv, needs, [rung](pk::HostView<const Byte, 2> image, const Save& save) {
    pk::HostArray<Byte, 2, Alloc> input(image.extent());
    pk::HostArray<Byte, 2, Alloc> output(image.extent());
    std::copy_n(image.data(), image.size(), input.data());
    rung(input, output);
    save(output);
  });
}

}  // namespace ladder
