// `|` and `repeat`: one pipeline after another.
#pragma once

#include <pitchkit/stages/pipeline.hpp>

namespace pitchkit {

/// The pipeline that runs `first`, then `second` on its result. Every stage keeps its border.
template <class... First, class... Second>
Pipeline<First..., Second...> operator|(const Pipeline<First...>& first, const Pipeline<Second...>& second) {
  return Pipeline<First..., Second...>(detail::join(first.stages(), second.stages()));
}

/// `Times` applications of a pipeline, such as the time steps of a 2-D or 3-D stencil. They fuse into one pass over
/// memory as far as that pays, and read a halo `Times` as deep.
template <int Times, class... Stages>
auto repeat(const Pipeline<Stages...>& pipeline) {
  static_assert(Times >= 0, "repeat takes a count that is not negative");
  if constexpr (Times <= 0) {
    return identity();
  } else {
    return pipeline | repeat<Times - 1>(pipeline);
  }
}

}  // namespace pitchkit
