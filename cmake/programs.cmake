# How pitchkit's own tests and samples are compiled. None of it reaches users of the library.

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "The tests and samples need GCC 16, not ${CMAKE_CXX_COMPILER_VERSION}: set CXX. "
                      "CUDAHOSTCXX names an older one for nvcc alone.")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CUDA_STANDARD 20) # the newest that CUDA 12.6 and 13.0 take
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

set(PITCHKIT_CPU "native" CACHE STRING "The -march of the tests and samples; empty for the compiler's default")
option(PITCHKIT_WARNINGS_AS_ERRORS "Fail on a warning in the tests and samples" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities RESULT_VARIABLE failed ERROR_QUIET)
  set(default_architectures 90)
  if(NOT failed AND capabilities MATCHES "^[0-9]")
    string(REPLACE "." "" capabilities "${capabilities}")
    string(REGEX MATCHALL "[0-9]+" default_architectures "${capabilities}")
    list(REMOVE_DUPLICATES default_architectures)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${default_architectures}" CACHE STRING "The GPUs to compile for")
endif()
if(NOT DEFINED ENV{CUDACXX}) # CMake itself does not look where the toolkit installs
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
endif()
enable_language(CUDA)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON) # for scripts/tidy.py

add_library(pitchkit_options INTERFACE)
target_link_libraries(pitchkit_options INTERFACE pitchkit::pitchkit)

set(host_options -Wall -Wextra)
if(PITCHKIT_CPU)
  list(APPEND host_options -march=${PITCHKIT_CPU})
endif()
list(JOIN host_options "," host_options_for_nvcc)
target_compile_options(pitchkit_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_options};-Wpedantic>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_options_for_nvcc}>")
if(PITCHKIT_WARNINGS_AS_ERRORS)
  target_compile_options(pitchkit_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()

# Sets `result` to the .cpp and .cu files in `directory`.
function(pitchkit_glob_sources result directory)
  file(GLOB sources CONFIGURE_DEPENDS "${directory}/*.cpp" "${directory}/*.cu")
  set(${result} "${sources}" PARENT_SCOPE)
endfunction()

# Sets `result` to the names of the current directory's folders, less those given after it.
function(pitchkit_glob_folders result)
  file(GLOB folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}/*/*")
  list(TRANSFORM folders REPLACE "/.*" "")
  list(REMOVE_DUPLICATES folders)
  list(REMOVE_ITEM folders ${ARGN})
  set(${result} "${folders}" PARENT_SCOPE)
endfunction()
