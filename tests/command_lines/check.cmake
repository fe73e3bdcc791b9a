# Runs PROGRAM with ARGS in a fresh FOLDER that holds a few input files. If OUTCOME is SUCCEEDS, it must exit with 0 and
# its standard output must match EXPECTED. Otherwise it must exit with 1 and its standard error must be one line that
# matches. Either way, the files that appear must be those in WRITES.
cmake_minimum_required(VERSION 4.4)

file(REMOVE_RECURSE "${FOLDER}")
file(WRITE "${FOLDER}/in.pgm" "P5 4 2 255\n00zz00zz")
file(WRITE "${FOLDER}/cut.pgm" "P5 4 2 255\n00z")
file(WRITE "${FOLDER}/text.png" "This is not an image.")

execute_process(COMMAND "${PROGRAM}" ${ARGS} WORKING_DIRECTORY "${FOLDER}"
                RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE error)
message(STATUS "Exit status ${status}\n${out}${error}")

if(OUTCOME STREQUAL "SUCCEEDS")
  if(NOT status STREQUAL "0" OR NOT out MATCHES "${EXPECTED}" OR NOT error STREQUAL "")
    message(FATAL_ERROR "Expected success and output that matches: ${EXPECTED}")
  endif()
elseif(NOT status STREQUAL "1" OR NOT error MATCHES "^[^\n]+\n$" OR NOT error MATCHES "${EXPECTED}")
  message(FATAL_ERROR "Expected a refusal in one line that matches: ${EXPECTED}")
endif()

file(GLOB written RELATIVE "${FOLDER}" "${FOLDER}/*")
list(REMOVE_ITEM written in.pgm cut.pgm text.png)
if(NOT "${written}" STREQUAL "${WRITES}")
  message(FATAL_ERROR "Expected the new files '${WRITES}', but found '${written}'")
endif()
