# Two builds of every kernel, each as an object file and as a shared library with a CUDA runtime of its own. Nothing is
# inlined, so that whatever the linker and the loader could mix up is there to be mixed up.
foreach(type IN ITEMS RELEASE RELWITHDEBINFO MINSIZEREL)
  set(CMAKE_CXX_FLAGS_${type} "")
  set(CMAKE_CUDA_FLAGS_${type} "")
endforeach()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

foreach(build IN ITEMS first second)
  add_library(${build}_kernels OBJECT kernels.cu)
  target_link_libraries(${build}_kernels PUBLIC pitchkit_options)
  target_compile_definitions(${build}_kernels PRIVATE KERNELS=${build}_kernels
                                                      DEFAULT_STREAM=${build}_kernels_default_stream)
  target_compile_options(${build}_kernels PRIVATE -Xcompiler=-ffunction-sections)
  add_library(${build}_library SHARED)
  target_link_libraries(${build}_library PRIVATE ${build}_kernels)
endforeach()
set_target_properties(second_kernels PROPERTIES CUDA_ARCHITECTURES 75-virtual)
target_compile_options(second_kernels PRIVATE --default-stream=per-thread)

add_library(linking_main OBJECT main.cpp)
target_link_libraries(linking_main PUBLIC pitchkit_options)
target_compile_definitions(linking_main PRIVATE PITCHKIT_SKIP_CODE=${PITCHKIT_SKIP_CODE})

add_executable(three_files)
target_link_libraries(three_files PRIVATE second_kernels linking_main first_kernels)
add_executable(two_libraries)
target_link_libraries(two_libraries PRIVATE linking_main first_library second_library)
foreach(program IN ITEMS three_files two_libraries)
  add_test(NAME "package: ${program}" COMMAND ${program})
  set_tests_properties("package: ${program}" PROPERTIES SKIP_RETURN_CODE ${PITCHKIT_SKIP_CODE})
endforeach()

find_package(Python3 3.9 QUIET)
if(Python3_FOUND AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT CMAKE_CUDA_HOST_COMPILER MATCHES "clang")
  # What a function refers to depends on the compiler and its library, so nvcc's host compiler makes all three objects.
  add_custom_command(OUTPUT plain_main.o DEPENDS main.cpp DEPFILE plain_main.d VERBATIM COMMAND_EXPAND_LISTS
                     COMMAND "${CMAKE_CUDA_COMPILER}" "$<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>"
                             -std=c++20 "-I${PROJECT_SOURCE_DIR}/include" -DPITCHKIT_SKIP_CODE=${PITCHKIT_SKIP_CODE}
                             "-Xcompiler=-fPIC,-ffunction-sections$<$<BOOL:${PITCHKIT_CPU}>:,-march=${PITCHKIT_CPU}>"
                             "$<$<BOOL:${PITCHKIT_NVTX}>:-DPITCHKIT_NVTX>"
                             -MD -MF plain_main.d -c "${CMAKE_CURRENT_SOURCE_DIR}/main.cpp" -o plain_main.o)
  add_custom_target(plain_main ALL DEPENDS plain_main.o)
  add_test(NAME "package: symbols" COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/symbols.py"
           plain_main.o $<TARGET_OBJECTS:first_kernels> $<TARGET_OBJECTS:second_kernels>)
else()
  pitchkit_skipped_test("package: symbols" "Python and g++")
endif()
