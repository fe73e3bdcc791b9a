// Image files: `load_image` and `save_image`. Needs stb's headers, which the CMake target pitchkit::io finds.
#pragma once

#include <pitchkit/io/load.hpp>
#include <pitchkit/io/save.hpp>
