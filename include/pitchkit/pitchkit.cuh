// All of pitchkit but its opt-in parts, for files that nvcc compiles.
#pragma once

#include <pitchkit/pitchkit.hpp>
#include <pitchkit/primitives/for_each.cuh>
#include <pitchkit/primitives/halo_tile.cuh>
#include <pitchkit/primitives/launch.cuh>
#include <pitchkit/primitives/stencil_walk.cuh>
#include <pitchkit/primitives/transposing_tile.cuh>
#include <pitchkit/runtime/built_for.cuh>
#include <pitchkit/scale/offload.cuh>
