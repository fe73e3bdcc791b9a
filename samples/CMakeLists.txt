# Each folder's .cpp and .cu files make one program, named after it; its extra.cmake may add to that.
pitchkit_require_cli11()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

pitchkit_glob_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}/common")
add_library(pitchkit_sample_common STATIC ${sources})
target_include_directories(pitchkit_sample_common PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(pitchkit_sample_common PUBLIC pitchkit_options pitchkit::io PRIVATE CLI11::CLI11)

pitchkit_glob_folders(folders common bench ladder)
foreach(folder IN LISTS folders)
  pitchkit_glob_sources(sources "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  if(sources)
    add_executable(${folder} ${sources})
    target_link_libraries(${folder} PRIVATE pitchkit_sample_common)
  endif()
  include("${CMAKE_CURRENT_SOURCE_DIR}/${folder}/extra.cmake" OPTIONAL)
endforeach()

include(bench/bench.cmake)
include(ladder/ladder.cmake)
