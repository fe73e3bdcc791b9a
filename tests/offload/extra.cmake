pitchkit_discover_tests(offload "[alone]" RUN_SERIAL ON)

add_test(NAME "offload: a kernel that aborts" COMMAND test_offload "[abort]")
set_tests_properties("offload: a kernel that aborts" PROPERTIES SKIP_RETURN_CODE ${PITCHKIT_SKIP_CODE})

# The ladder and the batch sample, tried as a user would.
if(NOT PITCHKIT_BUILD_SAMPLES)
  return()
endif()

command_line_test(sobel_cpu "times a file" SUCCEEDS "^[0-9.]+ us per frame" ARGS in.pgm out.pgm WRITES out.pgm)
command_line_test(sobel_gpu_7_offload "needs a GPU" REFUSES "needs a GPU" ARGS in.pgm ${no_gpu})
command_line_test(batch "refuses to run without folders" REFUSES "input folder")
command_line_test(batch "refuses a missing folder" REFUSES "No such file.*absent" ARGS absent out)
command_line_test(batch "refuses to write among its inputs" REFUSES "must not be the input" ARGS . ./)

add_test(NAME "offload: the samples" COMMAND "${CMAKE_CURRENT_LIST_DIR}/samples.sh" "$<TARGET_FILE_DIR:batch>")
