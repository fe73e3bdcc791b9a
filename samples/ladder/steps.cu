#include <pitchkit/pitchkit.cuh>

#include "ladder/steps.hpp"

namespace ladder {

void blur(Plane<const Byte> image, Plane<Byte> blurred, pk::StreamRef stream) {
  pk::run(pk::gaussian<7>(), image, blurred, stream);
}

void derive_x(Plane<const Byte> blurred, Plane<std::int16_t> dx, pk::StreamRef stream) {
  pk::run(pk::sobel_x(), blurred, dx, stream);
}

void derive_y(Plane<const Byte> blurred, Plane<std::int16_t> dy, pk::StreamRef stream) {
  pk::run(pk::sobel_y(), blurred, dy, stream);
}

void combine(Plane<const std::int16_t> dx, Plane<const std::int16_t> dy, Plane<Byte> edges, pk::StreamRef stream) {
  pk::run(pk::magnitude() | pk::saturate<Byte>(), pk::zip(dx, dy), edges, stream);
}

void enqueue_steps(Plane<const Byte> image, Intermediates& between, Plane<Byte> edges) {
  blur(image, between.blurred);
  derive_x(between.blurred, between.dx);
  derive_y(between.blurred, between.dy);
  combine(between.dx, between.dy, edges);
}

}  // namespace ladder
