// The start: the fused chain on the CPU's threads.
#include <pitchkit/pitchkit.hpp>

#include "ladder/rung.hpp"

using ladder::Byte;
using Frame = pk::HostArray<Byte, 2, pk::Pageable>;

static void find_edges(const Frame& input, Frame& output) {
  const auto detect = pk::gaussian<7>() | pk::sobel() | pk::magnitude() | pk::saturate<Byte>();
  ladder::time_frames([&] { pk::run(detect, input, output); });
}

int main(int argc, char** argv) { return ladder::climb(argc, argv, ladder::Needs::cpu, find_edges); }
