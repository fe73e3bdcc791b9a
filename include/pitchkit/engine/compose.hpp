// `|`: one pipeline after another.
#pragma once

#include <pitchkit/stages/pipeline.hpp>

namespace pitchkit {

/// The pipeline that runs `first`, then `second` on its result. Every stage keeps its border.
template <class... First, class... Second>
Pipeline<First..., Second...> operator|(const Pipeline<First...>& first, const Pipeline<Second...>& second) {
  return Pipeline<First..., Second...>(detail::join(first.stages(), second.stages()));
}

}  // namespace pitchkit
