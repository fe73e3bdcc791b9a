# What pitchkit's targets ask of their users. The installed package includes this file too, so that the answers suit
# the CMake and the CUDA Toolkit that use it, not those that installed it.

function(pitchkit_add_usage_requirements target)
  set(nvcc "$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>")
  set(has_cxx "$<BOOL:$<CXX_COMPILER_ID>>") # where the user's target is, which may have enabled CUDA alone
  target_compile_features(${target} INTERFACE "$<${has_cxx}:cxx_std_20>" cuda_std_20)
  target_compile_options(${target} INTERFACE "$<${nvcc}:--extended-lambda>")

  # CUDA 13 keeps libcu++, CUB and Thrust in a folder that only nvcc searches by itself.
  foreach(directory IN LISTS CUDAToolkit_INCLUDE_DIRS)
    if(IS_DIRECTORY "${directory}/cccl")
      target_include_directories(${target} SYSTEM INTERFACE "${directory}/cccl")
    endif()
  endforeach()

  set(wants_shared "$<STREQUAL:$<UPPER_CASE:$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>>,SHARED>")
  target_link_libraries(${target} INTERFACE "$<IF:${wants_shared},CUDA::cudart,CUDA::cudart_static>")
  if(TARGET Threads::Threads)
    target_link_libraries(${target} INTERFACE Threads::Threads)
  endif()

  if(PITCHKIT_NVTX) # NVTX 3 is headers only, and loads the profiler's library
    target_compile_definitions(${target} INTERFACE PITCHKIT_NVTX)
    target_link_libraries(${target} INTERFACE ${CMAKE_DL_LIBS})
  endif()
endfunction()

macro(pitchkit_find_stb)
  find_path(PITCHKIT_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb DOC "The folder that holds stb_image.h")
endmacro()

# Only MPI's C interface is used, and MPI::MPI_CXX is the target for calling that from C++.
macro(pitchkit_find_mpi)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings that MPI 3 removed")
  find_package(MPI 3 ${ARGN} COMPONENTS CXX)
endmacro()

# Further arguments go to add_library.
function(pitchkit_add_mpi_target target)
  add_library(${target} INTERFACE ${ARGN})
  target_link_libraries(${target} INTERFACE pitchkit::pitchkit MPI::MPI_CXX)
endfunction()

# Further arguments go to add_library.
function(pitchkit_add_io_target target)
  add_library(${target} INTERFACE ${ARGN})
  target_include_directories(${target} SYSTEM INTERFACE "${PITCHKIT_STB_INCLUDE_DIR}")
  target_link_libraries(${target} INTERFACE pitchkit::pitchkit)
endfunction()
