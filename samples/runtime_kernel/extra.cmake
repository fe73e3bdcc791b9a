if(NOT TARGET CUDA::nvrtc OR NOT TARGET CUDA::cuda_driver)
  message(STATUS "NVRTC or the driver's library was not found: runtime_kernel will not be built")
  return()
endif()

add_executable(runtime_kernel "${CMAKE_CURRENT_LIST_DIR}/program/runtime_kernel.cpp")
target_link_libraries(runtime_kernel PRIVATE pitchkit_sample_common CUDA::nvrtc CUDA::cuda_driver)
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include_dir)
target_compile_definitions(runtime_kernel PRIVATE PITCHKIT_INCLUDE_DIR="${PROJECT_SOURCE_DIR}/include"
                                                  CUDA_INCLUDE_DIR="${cuda_include_dir}")
