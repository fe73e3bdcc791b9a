// Sets of GPU architectures, and those for which a fat binary holds code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ostream>
#include <pitchkit/core/error.hpp>
#include <set>

namespace pitchkit {

/// Architectures by number, 90 for sm_90, sm_90a and compute_90 alike.
struct Architectures {
  std::set<int> numbers;

  [[nodiscard]] bool has(int architecture) const { return numbers.contains(architecture); }
  [[nodiscard]] bool has_at_least(int architecture) const { return numbers.lower_bound(architecture) != numbers.end(); }
  [[nodiscard]] bool has_at_most(int architecture) const {
    return numbers.upper_bound(architecture) != numbers.begin();
  }

  /// Prints "75 90", or "none".
  friend std::ostream& operator<<(std::ostream& out, const Architectures& set) {
    for (const int number : set.numbers) out << (number == *set.numbers.begin() ? "" : " ") << number;
    return out << (set.numbers.empty() ? "none" : "");
  }
};

struct BuildTargets {
  Architectures machine_code;  ///< runs on that architecture and on later ones of the same major version
  Architectures ptx;           ///< is compiled, when it loads, for that architecture or any later one
};

namespace detail {

template <class Field>
Field field_at(const unsigned char* record, std::size_t offset) {
  Field field;
  std::memcpy(&field, record + offset, sizeof field);
  return field;
}

/// Walks the headers of a fat binary: one for the whole, then one before each image.
inline BuildTargets targets_of(const unsigned char* fat_binary) {
  constexpr std::uint32_t magic = 0xBA55ED50;
  constexpr std::uint16_t ptx = 1;
  constexpr std::uint16_t machine_code = 2;
  if (field_at<std::uint32_t>(fat_binary, 0) != magic) fail<Error>("this program's GPU code is in an unknown format");
  const unsigned char* image = fat_binary + field_at<std::uint16_t>(fat_binary, 6);
  const unsigned char* const end = image + field_at<std::uint64_t>(fat_binary, 8);
  BuildTargets targets;
  for (; image < end; image += field_at<std::uint32_t>(image, 4) + field_at<std::uint64_t>(image, 8)) {
    const auto kind = field_at<std::uint16_t>(image, 0);
    const auto architecture = field_at<std::int32_t>(image, 28);
    if (kind == ptx) targets.ptx.numbers.insert(architecture);
    if (kind == machine_code) targets.machine_code.numbers.insert(architecture);
  }
  return targets;
}

}  // namespace detail
}  // namespace pitchkit
