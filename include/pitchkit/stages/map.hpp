// `map`: a function of one pixel.
#pragma once

#include <pitchkit/stages/callable.hpp>
#include <pitchkit/stages/pipeline.hpp>

namespace pitchkit {
namespace detail {

/// A tuple is passed member by member unless the function takes it whole.
template <class Function, class In>
struct MapCall : Call<Function, In> {
  static constexpr bool unpacks = false;
};
template <class Function, class... Members>
  requires(!std::is_invocable_v<const Function&, const Tuple<Members...>&>)
struct MapCall<Function, Tuple<Members...>> : Call<Function, Members...> {
  static constexpr bool unpacks = true;
};

template <class In, class Out, class Function>
struct MapOp : OpBase<Kind::point, In, Out> {
  using Invocation = MapCall<Function, In>;
  static constexpr Reach reach{};
  static constexpr bool is_users = !requires { requires Function::is_built_in; };

  PITCHKIT_CALLS_EITHER_SIDE
  PITCHKIT_HOST_DEVICE Out operator()(const In& pixel) const {
    if constexpr (Invocation::unpacks) {
      return as_output<Out>(unpack(pixel, function));
    } else {
      return as_output<Out>(function(pixel));
    }
  }

  Function function;
};

template <class Out, class Function>
struct Map {
  template <class In>
  [[nodiscard]] auto bind() const {
    using Result = typename decltype(MapCall<Function, In>::template result<Out>())::type;
    MapOp<In, Result, Function> op{{}, function};
    op.name = name_of<Function>("map");
    return op;
  }

  Function function;
};

}  // namespace detail

/// The stage that gives `function(pixel)` for every pixel, saturated to `Out` if that is given. After `zip` or `fork`,
/// `function` may take the planes' pixels as separate arguments.
///
/// `function` must be pure: it may be called more than once for a pixel, and on zeros past the image's edge.
template <class Out = detail::Deduced, class Function>
auto map(Function function) {
  return detail::pipeline_of(detail::Map<Out, Function>{function});
}

}  // namespace pitchkit
