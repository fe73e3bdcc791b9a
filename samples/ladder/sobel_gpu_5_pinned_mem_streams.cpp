// Rung 5, from rung 3: everything is enqueued, and the x and y derivatives run on two streams, joined by events.
#include "ladder/steps.hpp"

using ladder::Byte;
using Frame = pk::HostArray<Byte, 2, pk::Pinned>;

static void find_edges(const Frame& input, Frame& output) {
  pk::DeviceArray<Byte, 2> image(input.extent());
  pk::DeviceArray<Byte, 2> edges(input.extent());
  ladder::ForkedSteps steps(input.extent());
  const pk::Stream stream;
  ladder::time_frames([&] {
    pk::copy(input, image, stream);
    steps.enqueue(image, edges, stream);
    pk::copy(edges, output, stream);
    stream.synchronize();
  });
}

int main(int argc, char** argv) { return ladder::climb(argc, argv, ladder::Needs::gpu, find_edges); }
