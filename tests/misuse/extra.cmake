# Each mistake in cases/ must fail to compile, and say what to do.

# misuse_test(host.cpp|device.cu MACRO REGEX)
function(misuse_test file mistake expected)
  if(file MATCHES "\\.cu$")
    set(command "${CMAKE_CUDA_COMPILER}" --extended-lambda -c -o "${CMAKE_CURRENT_BINARY_DIR}/${mistake}.o")
    if(CMAKE_CUDA_HOST_COMPILER)
      list(APPEND command -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
    endif()
  else()
    list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE toolkit)
    set(command "${CMAKE_CXX_COMPILER}" -fsyntax-only ${toolkit})
  endif()
  list(APPEND command -std=c++20 "-I${PROJECT_SOURCE_DIR}/include" -D${mistake}
                      "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cases/${file}")
  string(TOLOWER "misuse: ${mistake}" name)
  add_test(NAME "${name}" COMMAND "${CMAKE_COMMAND}" "-DCOMMAND=${command}" "-DEXPECTED=${expected}"
                                  -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check.cmake")
endfunction()

foreach(mistake IN ITEMS POSITIONAL_SIZES POSITIONAL_REGION)
  misuse_test(host.cpp ${mistake} "name the sizes, as in")
endforeach()
foreach(mistake IN ITEMS VIEW_OF_TEMPORARY ROI_OF_TEMPORARY SLICE_OF_TEMPORARY CONVERTED_TEMPORARY)
  misuse_test(host.cpp ${mistake} "would dangle: give the array a name")
endforeach()

misuse_test(host.cpp RUN_MIXES_SPACES "cannot be mixed: use to_device")
misuse_test(host.cpp RUN_ON_HOST_WITH_STREAM "takes no stream: drop it, or use to_device")
misuse_test(device.cu LAUNCH_ON_HOST_ARRAY "cannot reach host memory: use to_device")
misuse_test(device.cu SUM_OF_HOST_ARRAY "runs on the GPU: use to_device")

misuse_test(host.cpp WRITE_THROUGH_CONST_VIEW "read-only location|returns a const value")
misuse_test(host.cpp RUN_INTO_CONST "destination is const: pass a writable one")
misuse_test(host.cpp COPY_INTO_CONST "destination is const: pass one that can be written")
misuse_test(device.cu LAUNCH_INTO_CONST "may write this const array: pass a writable one")

misuse_test(host.cpp RUN_INTO_OTHER_TYPE "not the pipeline's: end it with saturate")
misuse_test(host.cpp COPY_INTO_OTHER_TYPE "element types differ: convert with")
misuse_test(device.cu LAUNCH_ON_OTHER_TYPE "not the kernel's: convert it with")

misuse_test(device.cu DEVICE_LAMBDA_ON_HOST "cannot run on host arrays: mark it __host__ __device__")
foreach(kind IN ITEMS FUNCTOR STENCIL)
  misuse_test(device.cu DEVICE_${kind}_ON_HOST "calling a __device__ function.*host_arrays_need_a_host_device_functor")
  misuse_test(device.cu HOST_${kind}_ON_DEVICE "calling a __host__ function.*device_arrays_need_a_host_device_functor")
endforeach()
misuse_test(device.cu FUNCTION_ON_DEVICE "wrap it in a lambda")
