// Users' functors and lambdas inside ops, and the checks that they exist on the side that runs them.
#pragma once

#include <pitchkit/stages/op.hpp>

namespace pitchkit::detail {

#ifdef __CUDACC_EXTENDED_LAMBDA__
template <class Function>
inline constexpr bool is_device_lambda = __nv_is_extended_device_lambda_closure_type(Function);
#else
template <class Function>
inline constexpr bool is_device_lambda = false;
#endif

/// The call of a `Function` with `Arguments`. Ops serve both sides and so cannot be checked by nvcc, which would drop
/// a call across sides in silence; each schedule therefore calls the check for its own side.
template <class Function, class... Arguments>
struct Call {
  template <class Out>
  static auto result() {
    if constexpr (std::same_as<Out, Deduced>) {
      static_assert(!is_device_lambda<Function>, "name the result type of a __device__ lambda, as in map<float>(f)");
      static_assert(std::is_invocable_v<const Function&, const Arguments&...>,
                    "the functor cannot be called with what the stage before it gives: see result_t");
      return std::type_identity<std::remove_cvref_t<std::invoke_result_t<const Function&, const Arguments&...>>>{};
    } else {
      return std::type_identity<Out>{};
    }
  }

  /// nvcc prints the names of these two callers in its error, so they give the advice.
  static auto host_arrays_need_a_host_device_functor(const Function& function, const Arguments&... arguments) {
    function(arguments...);
  }
  static auto require_on_cpu() {
    static_assert(!is_device_lambda<Function>,
                  "a __device__ lambda cannot run on host arrays: mark it __host__ __device__, or use device arrays");
    if constexpr (!is_device_lambda<Function>) static_cast<void>(&host_arrays_need_a_host_device_functor);
  }

#ifdef __CUDACC__
  static __device__ void require_on_gpu() {
    static_assert(!std::is_pointer_v<Function>, "a function's address means nothing to a GPU: wrap it in a lambda");
    static_cast<void>(&device_arrays_need_a_host_device_functor);
  }
  static __device__ void device_arrays_need_a_host_device_functor(const Function& function,
                                                                  const Arguments&... arguments) {
    function(arguments...);
  }
#endif
};

/// Checks every functor in an op or a chain. nvcc sees a host call of a `__device__` functor only in templates that it
/// must instantiate on the spot, so each function from the user's call down to the check returns `auto`.
template <class Ops>
auto require_on_cpu([[maybe_unused]] const Ops& ops) {
  if constexpr (AnyTuple<Ops>) {
    unpack(ops, [](const auto&... each) { (detail::require_on_cpu(each), ...); });
  } else if constexpr (requires { ops.branches; }) {
    detail::require_on_cpu(ops.branches);
  } else if constexpr (requires { typename Ops::Invocation; }) {
    Ops::Invocation::require_on_cpu();
  }
}

/// What `explain` calls a functor.
template <class Function>
constexpr const char* name_of(const char* otherwise) {
  if constexpr (requires { requires std::same_as<decltype(&Function::name), const char* const*>; }) {
    return Function::name;
  } else {
    return otherwise;
  }
}

}  // namespace pitchkit::detail
