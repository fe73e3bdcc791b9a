# Runs COMMAND, a compiler, which must fail with at most two errors. The first must match EXPECTED.
cmake_minimum_required(VERSION 4.4)

set(ENV{LC_ALL} C)
execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
message(STATUS "${output}")
string(REGEX MATCHALL ": error: " errors "${output}")
list(LENGTH errors count)
string(REGEX MATCH ": error: [^\n]*" first "${output}")

if(status EQUAL 0)
  message(FATAL_ERROR "It compiled")
elseif(count GREATER 2 OR NOT first MATCHES "${EXPECTED}")
  message(FATAL_ERROR "Expected one or two errors, of which the first matches: ${EXPECTED}")
endif()
