#include "common/scene.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <pitchkit/core/luma.hpp>
#include <pitchkit/core/saturate.hpp>
#include <pitchkit/runtime/host_threads.hpp>

namespace samples {
namespace {

namespace pk = pitchkit;

/// A point, a direction or a colour.
struct Triple {
  float x, y, z;
};

Triple operator+(Triple a, Triple b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Triple operator*(Triple a, float k) { return {a.x * k, a.y * k, a.z * k}; }
Triple operator-(Triple a, Triple b) { return a + (b * -1); }
float dot(Triple a, Triple b) { return (a.x * b.x) + (a.y * b.y) + (a.z * b.z); }
Triple unit(Triple a) { return a * (1 / std::sqrt(dot(a, a))); }
Triple mix(Triple a, Triple b, float share_of_b) { return a + ((b - a) * share_of_b); }
bool odd(float position) { return static_cast<int>(std::floor(position)) % 2 != 0; }

/// It rests on the floor, which is the plane y = 0.
struct Sphere {
  Triple centre;
  Triple colour;
  float mirror;   ///< the share of light that it reflects
  float stripes;  ///< for each radius; 0 for none
};

constexpr std::array<Sphere, 6> spheres{{
    {{0.0F, 1.25F, 6.6F}, {0.10F, 0.10F, 0.14F}, 0.80F, 0},
    {{-2.55F, 0.85F, 5.7F}, {0.70F, 0.04F, 0.03F}, 0.08F, 4},
    {{2.45F, 0.80F, 5.6F}, {0.02F, 0.10F, 0.45F}, 0.28F, 0},
    {{-0.95F, 0.33F, 4.2F}, {0.02F, 0.22F, 0.07F}, 0.22F, 0},
    {{1.05F, 0.38F, 4.1F}, {0.45F, 0.13F, 0.01F}, 0.08F, 3},
    {{5.2F, 1.70F, 13.0F}, {0.16F, 0.04F, 0.30F}, 0.10F, 6},
}};
constexpr Triple white{1, 1, 1};
constexpr Triple haze{0.80F, 0.84F, 0.88F};
constexpr Triple to_sun{-0.48F, 0.80F, -0.36F};

struct Hit {
  float distance;
  const Sphere* sphere;  ///< null for the floor, or for the sky at an infinite distance
};

Hit first_hit(Triple origin, Triple direction) {
  Hit hit{direction.y < 0 ? -origin.y / direction.y : INFINITY, nullptr};
  for (const Sphere& sphere : spheres) {
    const Triple to_centre = sphere.centre - origin;
    const float along = dot(to_centre, direction);
    const float half_chord_squared = (along * along) + (sphere.centre.y * sphere.centre.y) - dot(to_centre, to_centre);
    if (along <= 0 || half_chord_squared <= 0) continue;
    const float distance = along - std::sqrt(half_chord_squared);
    if (distance < hit.distance) hit = {distance, &sphere};
  }
  return hit;
}

/// The light that arrives at `origin` from `direction`.
Triple trace(Triple origin, Triple direction, int bounces) {
  const auto [distance, sphere] = first_hit(origin, direction);
  if (distance > 1e4F) return mix(haze, {0.16F, 0.36F, 0.80F}, std::sqrt(std::abs(direction.y)));

  const Triple point = origin + (direction * distance);
  const Triple normal = sphere != nullptr ? unit(point - sphere->centre) : Triple{0, 1, 0};
  const Triple above = point + (normal * 1e-3F);
  const float sun = first_hit(above, to_sun).sphere != nullptr ? 0 : std::max(dot(normal, to_sun), 0.0F);
  const float light = 0.22F + (0.85F * sun);
  if (sphere == nullptr) {
    const bool dark = odd(point.x + point.z) != odd(point.x - point.z);
    const Triple tile = dark ? Triple{0.07F, 0.08F, 0.10F} : Triple{0.85F, 0.80F, 0.70F};
    return mix(haze, tile * light, std::exp(-distance * distance / 2000));
  }

  const bool on_stripe = odd(dot(normal, {0.6F, 0.8F, 0}) * sphere->stripes);
  const Triple matte = (on_stripe ? white * 0.85F : sphere->colour) * light;
  if (bounces == 0) return matte;
  const Triple reflected = direction - (normal * (2 * dot(direction, normal)));
  const Triple glint = white * (sun > 0 && dot(reflected, to_sun) > 0.992F ? 1 : 0);
  return mix(matte, trace(above, reflected, bounces - 1), sphere->mirror) + glint;
}

pk::Rgb8 pixel_at(std::int64_t x, std::int64_t y, pk::Extent<2> extent) {
  const auto width = static_cast<float>(extent.width);
  const auto height = static_cast<float>(extent.height);
  Triple sum{};
  for (const auto& [dx, dy] : {std::pair{0.4F, 0.1F}, {0.9F, 0.4F}, {0.6F, 0.9F}, {0.1F, 0.6F}}) {
    const float right = (static_cast<float>(x) + dx - (width / 2)) / height;
    const float up = ((height / 2) - static_cast<float>(y) - dy) / height;
    sum = sum + trace({0, 1.5F, 0}, unit({right, up - 0.16F, 1.15F}), 3);
  }
  const auto hash = static_cast<std::uint32_t>((y * extent.width) + x) * 0x9e3779b1U;
  const float grain = static_cast<float>(((hash ^ (hash >> 15)) * 0x85ebca6bU) >> 29) - 3.5F;
  const auto encode = [&](float four_samples) { return (255 * std::sqrt(four_samples / 4)) + grain; };
  return pk::saturate_cast<pk::Rgb8>(pk::Vec<float, 3>{encode(sum.x), encode(sum.y), encode(sum.z)});
}

template <class P, class Convert>
void draw(const pk::HostView<P, 2>& image, Convert convert) {
  pk::detail::parallel_for(image.extent().height, [&](std::int64_t y) {
    for (std::int64_t x = 0; x < image.extent().width; ++x) image(y, x) = convert(pixel_at(x, y, image.extent()));
  });
}

}  // namespace

void draw_scene(const pk::HostView<pk::Rgb8, 2>& image) {
  draw(image, [](pk::Rgb8 colour) { return colour; });
}

void draw_scene(const pk::HostView<std::uint8_t, 2>& image) {
  draw(image, [](pk::Rgb8 colour) { return pk::luma(colour); });
}

}  // namespace samples
