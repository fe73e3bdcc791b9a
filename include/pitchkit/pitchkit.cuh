// All of pitchkit but its opt-in parts, for files that nvcc compiles.
#pragma once

#include <pitchkit/pitchkit.hpp>
#include <pitchkit/runtime/built_for.cuh>
