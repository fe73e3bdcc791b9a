// A test picture, so that the samples run without an input file.
#pragma once

#include <pitchkit/core/pixel.hpp>
#include <pitchkit/core/view.hpp>

namespace samples {

inline constexpr pitchkit::Extent<2> scene_extent{.width = 1920, .height = 1080};

/// Fills `image`, of any size, with ray-traced spheres on a chequered floor: straight and curved edges at every angle
/// and scale, corners, soft shading and a little grain.
void draw_scene(const pitchkit::HostView<pitchkit::Rgb8, 2>& image);

/// The same picture in gray.
void draw_scene(const pitchkit::HostView<std::uint8_t, 2>& image);

}  // namespace samples
