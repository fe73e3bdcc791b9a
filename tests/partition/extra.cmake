# The cases are compiled once, for test_partition and for the program that runs under mpirun.
pitchkit_glob_sources(sources "${CMAKE_CURRENT_LIST_DIR}/cases")
add_library(pitchkit_partition_cases OBJECT ${sources})
target_include_directories(pitchkit_partition_cases PRIVATE "${PROJECT_SOURCE_DIR}/samples")
target_link_libraries(pitchkit_partition_cases PRIVATE pitchkit_test_main)
target_link_libraries(test_partition PRIVATE pitchkit_partition_cases)

# The expected error is that of the scheme, whose own decay of the mode has a closed form.
if(PITCHKIT_BUILD_SAMPLES)
  set(no_gpu ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
  command_line_test(heat3d "solves and saves a slice" SUCCEEDS "doubles, 13 steps.*Upload.*updates/s.*Error: +6.42895.e-04.*out.png"
                    ARGS 20 17 9 13 --slice out.png WRITES out.png)
  command_line_test(heat3d "says that it uses the CPU" SUCCEEDS "^No GPU .* using the CPU.*floats.*Error: +6.42....e-04"
                    ARGS 20 17 9 13 --float ${no_gpu})
  command_line_test(heat3d "refuses a size of 0" REFUSES "ny" ARGS 8 0 8 1)
  command_line_test(heat3d "refuses a volume past all memory" REFUSES "overflows|out of memory"
                    ARGS 1000000000 1000000000 1000000000 1)
  command_line_test(heat3d "refuses a GPU that is not there" REFUSES "GPU" ARGS 8 8 8 1 --devices 0,999)
  command_line_test(heat3d "refuses a device that is no number" REFUSES "--devices" ARGS 8 8 8 1 --devices 0,x)
  command_line_test(multi_gpu_edges "reads and writes the named files" SUCCEEDS "from row 0 on .*Wrote out.pgm"
                    ARGS in.pgm out.pgm WRITES out.pgm)
  command_line_test(multi_gpu_edges "refuses a GPU that is not there" REFUSES "GPU" ARGS in.pgm --devices 999)
endif()
