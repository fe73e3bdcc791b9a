// The edge chain as four kernels, for the rungs that do not fuse it. Each call enqueues one.
#pragma once

#include <pitchkit/memory/copy.hpp>
#include <pitchkit/memory/device_array.hpp>
#include <pitchkit/runtime/event.hpp>

#include "ladder/rung.hpp"

namespace ladder {

/// Device or mapped memory.
template <class T>
using Plane = pk::DeviceView<T, 2>;

void blur(Plane<const Byte> image, Plane<Byte> blurred, pk::StreamRef stream = {});
void derive_x(Plane<const Byte> blurred, Plane<std::int16_t> dx, pk::StreamRef stream = {});
void derive_y(Plane<const Byte> blurred, Plane<std::int16_t> dy, pk::StreamRef stream = {});
void combine(Plane<const std::int16_t> dx, Plane<const std::int16_t> dy, Plane<Byte> edges, pk::StreamRef stream = {});

/// The images that lie between the steps.
struct Intermediates {
  explicit Intermediates(const pk::Extent<2>& size) : blurred(size), dx(size), dy(size) {}

  pk::DeviceArray<Byte, 2> blurred;
  pk::DeviceArray<std::int16_t, 2> dx;
  pk::DeviceArray<std::int16_t, 2> dy;
};

/// All four steps, one after another on the default stream.
void enqueue_steps(Plane<const Byte> image, Intermediates& between, Plane<Byte> edges);

/// The same with the two derivatives side by side.
class ForkedSteps {
 public:
  explicit ForkedSteps(const pk::Extent<2>& size) : between_(size) {}

  /// The steps come after what `main` holds, and all are done when `main` is.
  void enqueue(Plane<const Byte> image, Plane<Byte> edges, pk::StreamRef main) {
    blur(image, between_.blurred, main);
    blurred_.record(main);
    blurred_.hold_back(side_);

    derive_x(between_.blurred, between_.dx, main);
    derive_y(between_.blurred, between_.dy, side_);

    derived_.record(side_);
    derived_.hold_back(main);
    combine(between_.dx, between_.dy, edges, main);
  }

 private:
  Intermediates between_;
  pk::Stream side_;
  pk::Event blurred_;
  pk::Event derived_;
};

}  // namespace ladder
