// A pipeline under test, with its types erased, so that one compiled harness checks them all.
#pragma once

#include <functional>
#include <pitchkit/core/border.hpp>
#include <pitchkit/core/layout.hpp>
#include <vector>

#include "engine/plain.hpp"
#include "support/catch.hpp"

namespace pk = pitchkit;

enum class Backend : std::uint8_t { cpu, gpu };

/// Declares one test for each back end. The body has a `backend`.
#define TEST_ON_BOTH(name) TAGGED_TEST_ON_BOTH(name, "")
#define TAGGED_TEST_ON_BOTH(name, gpu_tags) TEST_ON_BOTH_AT(name, gpu_tags, __LINE__)
#define TEST_ON_BOTH_AT(name, gpu_tags, line) TEST_ON_BOTH_AS(name, gpu_tags, line)
#define TEST_ON_BOTH_AS(name, gpu_tags, line)                                    \
  static void body_##line(Backend backend);                                      \
  TEST_CASE(name " on the CPU") { body_##line(Backend::cpu); }                   \
  TEST_CASE(name " on the GPU", "[gpu]" gpu_tags) { body_##line(Backend::gpu); } \
  static void body_##line(Backend backend)

struct Format {
  plain::Type type;
  int channels;
};

struct Plane {
  void* data;
  pk::Layout<3> layout;
};

struct Operands {
  Backend backend;
  pk::Border border;
  std::vector<Plane> sources;
  pk::Region region;
  std::vector<Plane> destinations;
  bool as_if_large = false;  ///< takes the schedules of a large image
};

/// As an image, several planes are their channels side by side.
struct Subject {
  std::vector<Format> sources;
  std::vector<Format> destinations;
  std::function<void(const Operands&)> run;
};

/// Runs `subject` on the whole of `image`.
plain::Image apply(const Subject& subject, Backend backend, const plain::Image& image, const plain::Border& border = {},
                   bool as_if_large = false);

using Reference = std::function<plain::Image(const plain::Image&, const plain::Border&)>;

struct Trials {
  double tolerance = 0;           ///< in levels for integers, and otherwise as a share of the result's range
  bool volumes = false;           ///< rather than shallow batches
  int pixels = 30000;             ///< at most, in one trial
  std::vector<Subject> staged{};  ///< if any, they give the same bits one after another
};

inline constexpr double float_tolerance = 1e-5;
inline constexpr double half_tolerance = 1e-3;

/// On seeded random images of awkward sizes, with every border: the result is the reference's, has the same bits
/// through any window and at any alignment, and nothing else is written.
void check_against(const Subject& subject, Backend backend, const Reference& reference, const Trials& trials = {});
