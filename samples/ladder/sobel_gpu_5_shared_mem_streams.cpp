// Rung 5, from rung 4: mapped frames, and the x and y derivatives on two streams, joined by events.
#include "ladder/steps.hpp"

using ladder::Byte;
using Frame = pk::HostArray<Byte, 2, pk::Mapped>;

static void find_edges(const Frame& input, Frame& output) {
  ladder::ForkedSteps steps(input.extent());
  const pk::Stream stream;
  ladder::time_frames([&] {
    steps.enqueue(input, output, stream);
    stream.synchronize();
  });
}

int main(int argc, char** argv) { return ladder::climb(argc, argv, ladder::Needs::gpu, find_edges); }
