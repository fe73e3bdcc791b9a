// Arrays in slabs over several GPUs, and pipelines on them. <pitchkit/mpi.hpp> takes them across machines.
#pragma once

#include <pitchkit/scale/partitioned_run.hpp>
#include <pitchkit/scale/scatter.hpp>
