// Rung 7: the frame goes through in strips, so that the bus carries data both ways at once.
#include <pitchkit/pitchkit.cuh>

#include "ladder/rung.hpp"

using ladder::Byte;
using Frame = pk::HostArray<Byte, 2, pk::Pinned>;

static void find_edges(const Frame& input, Frame& output) {
  const auto detect = pk::gaussian<7>() | pk::sobel() | pk::magnitude() | pk::saturate<Byte>();
  pk::Offload gpu;
  ladder::time_frames([&] { gpu.run(detect, input, output); });
}

int main(int argc, char** argv) { return ladder::climb(argc, argv, ladder::Needs::gpu, find_edges); }
