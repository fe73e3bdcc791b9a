# The command lines of the sobel sample and the benchmark, tried as a user would.
if(NOT PITCHKIT_BUILD_SAMPLES)
  return()
endif()

# command_line_test(PROGRAM NAME SUCCEEDS|REFUSES REGEX [ARGS ...] [WRITES FILE...] [ENVIRONMENT ...]): see check.cmake.
function(command_line_test program name outcome expected)
  cmake_parse_arguments(PARSE_ARGV 4 test "" "" "ARGS;WRITES;ENVIRONMENT")
  string(MAKE_C_IDENTIFIER "${program} ${name}" folder)
  add_test(NAME "${program}: ${name}"
           COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:${program}>" "-DARGS=${test_ARGS}"
                   "-DOUTCOME=${outcome}" "-DEXPECTED=${expected}" "-DWRITES=${test_WRITES}"
                   "-DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/command_lines/${folder}"
                   -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check.cmake")
  set_tests_properties("${program}: ${name}" PROPERTIES ENVIRONMENT "${test_ENVIRONMENT}")
endfunction()

set(no_gpu ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

command_line_test(sobel "draws its own scene" SUCCEEDS "Device: .*scene, 1920x1080.*ms per frame.*Wrote: +edges.png"
                  WRITES edges.png)
command_line_test(sobel "reads and writes the named files" SUCCEEDS "CPU, 1 thread.*in.pgm, 4x2"
                  ARGS in.pgm out.bmp --device cpu --threads 1 --size 11 --iterations 1 WRITES out.bmp)
command_line_test(sobel "takes a sigma alone" SUCCEEDS "4x2" ARGS in.pgm --sigma 2.5 WRITES edges.png)
command_line_test(sobel "says that it uses the CPU" SUCCEEDS "^No GPU .* using the CPU"
                  ARGS in.pgm WRITES edges.png ${no_gpu})
command_line_test(sobel "has help" SUCCEEDS "--device.*--size.*--sigma.*--iterations" ARGS --help)

command_line_test(sobel "refuses a missing file" REFUSES "absent.png.*No such file" ARGS absent.png out.png)
command_line_test(sobel "refuses a file that is no image" REFUSES "text.png" ARGS text.png out.png)
command_line_test(sobel "refuses a truncated file" REFUSES "cut.pgm" ARGS cut.pgm out.png)
command_line_test(sobel "refuses an unknown format" REFUSES "out.xyz" ARGS in.pgm out.xyz)
command_line_test(sobel "refuses a missing folder" REFUSES "absent/out.png" ARGS in.pgm absent/out.png)
command_line_test(sobel "refuses an unknown option" REFUSES "--colour" ARGS in.pgm --colour)
command_line_test(sobel "refuses an unknown device" REFUSES "--device.*tpu" ARGS in.pgm --device tpu)
command_line_test(sobel "refuses a GPU that is not there" REFUSES "--device gpu" ARGS in.pgm --device gpu ${no_gpu})
command_line_test(sobel "refuses an even size" REFUSES "size.* 4" ARGS in.pgm --size 4)
command_line_test(sobel "refuses a size of 0" REFUSES "size.* 0" ARGS in.pgm --size 0 --sigma 1)
command_line_test(sobel "refuses a size that is no number" REFUSES "--size" ARGS in.pgm --size seven)
command_line_test(sobel "refuses a negative sigma" REFUSES "sigma.* -1" ARGS in.pgm --sigma=-1)
command_line_test(sobel "refuses a sigma of NaN" REFUSES "sigma.*nan" ARGS in.pgm --sigma nan)
command_line_test(sobel "refuses 0 iterations" REFUSES "--iterations" ARGS in.pgm --iterations 0)

command_line_test(bench "times CPU rows and skips the others without a GPU" SUCCEEDS
                  "skipped: needs a GPU.*CPU transpose u8 +65x33 +[0-9]"
                  ARGS --filter "transpose u8" --size 65x33 --csv out.csv WRITES out.csv ${no_gpu})
command_line_test(bench "refuses a bad size" REFUSES "--size.*1920x" ARGS --size 1920x --csv out.csv)
command_line_test(bench "refuses a filter that matches nothing" REFUSES "nothing" ARGS --filter nothing --csv out.csv)

command_line_test(harris "marks the scene's corners" SUCCEEDS "fork.*products.*Wrote corners.png" WRITES corners.png)
command_line_test(unsharp "sharpens a file" SUCCEEDS "gaussian 7x7.*Wrote out.ppm" ARGS in.pgm out.ppm WRITES out.ppm)
command_line_test(bilateral "smooths a file" SUCCEEDS "bilateral 5x5" ARGS in.pgm WRITES smooth.png)
command_line_test(bilateral "refuses a sigma of 0" REFUSES "--sigma" ARGS in.pgm --sigma 0)
