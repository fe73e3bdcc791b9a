// One value, repeated along every row: a source for the row kernel.
#pragma once

#include <pitchkit/memory/row_words.hpp>

namespace pitchkit::detail {

/// The unit in which the row kernel writes the ends of rows of `T`.
template <class T>
using row_unit_t = std::conditional_t<alignof(T) >= 4, std::uint32_t,
                                      std::conditional_t<alignof(T) == 2, std::uint16_t, std::uint8_t>>;

template <std::size_t ElementBytes>
class Pattern {
 public:
  static constexpr bool takes_several_words = false;

  explicit Pattern(const void* element) {
    auto* const bytes = reinterpret_cast<std::byte*>(quarters_);
    for (std::size_t i = 0; i < 4 * quarters; ++i) bytes[i] = static_cast<const std::byte*>(element)[i % ElementBytes];
  }

  [[nodiscard]] PITCHKIT_HOST_DEVICE const Pattern& row(const RowGrid& /*grid*/,
                                                        const RowGrid::Position& /*at*/) const {
    return *this;
  }

  PITCHKIT_HOST_DEVICE bool load(std::int64_t x, RowWord& word) const {
    word = load_skewed(quarters_ + (phase(x) / 4), phase(x) % 4);
    return true;
  }

  template <class Unit>
  [[nodiscard]] PITCHKIT_HOST_DEVICE Unit unit(std::int64_t x) const {
    return static_cast<Unit>(quarters_[phase(x) / 4] >> (8 * (phase(x) % 4)));
  }

 private:
  static PITCHKIT_HOST_DEVICE unsigned phase(std::int64_t x) {
    return static_cast<unsigned>(static_cast<std::uint64_t>(x) % ElementBytes);
  }

  static constexpr std::size_t quarters = ((ElementBytes - 1) / 4) + 5;  ///< for a word from any byte of the element on

  std::uint32_t quarters_[quarters]{};
};

}  // namespace pitchkit::detail
