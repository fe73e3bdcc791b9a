add_test(NAME "io: public test images"
  COMMAND sh -c "test -d \"$PITCHKIT_TEST_IMAGES\" || exit ${PITCHKIT_SKIP_CODE}; exec \"$0\" '[images]'" $<TARGET_FILE:test_io>)
set_tests_properties("io: public test images" PROPERTIES SKIP_RETURN_CODE ${PITCHKIT_SKIP_CODE})

# What peers/compare.py calls.
add_library(io_peers MODULE EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/peers/image_library.cpp")
target_link_libraries(io_peers PRIVATE pitchkit_options pitchkit::io)

# libFuzzer comes with clang. Other compilers only compile the target.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_executable(fuzz_load_image EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/fuzz/load_image.cpp")
  target_compile_options(fuzz_load_image PRIVATE ${sanitizers} -O1 -g)
  target_link_options(fuzz_load_image PRIVATE ${sanitizers})
else()
  add_library(fuzz_load_image OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_LIST_DIR}/fuzz/load_image.cpp")
endif()
target_compile_definitions(fuzz_load_image PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
target_link_libraries(fuzz_load_image PRIVATE pitchkit_options pitchkit::io)
