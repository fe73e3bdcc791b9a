# Each sobel_* file here is a program, and `ladder` runs them all.

pitchkit_glob_sources(rungs "${CMAKE_CURRENT_LIST_DIR}")
list(FILTER rungs INCLUDE REGEX "/sobel_[^/]*$")

add_library(pitchkit_ladder_common STATIC "${CMAKE_CURRENT_LIST_DIR}/rung.cpp" "${CMAKE_CURRENT_LIST_DIR}/steps.cu")
target_link_libraries(pitchkit_ladder_common PUBLIC pitchkit_sample_common)

configure_file("${CMAKE_CURRENT_LIST_DIR}/ladder.sh" ladder COPYONLY)
add_custom_target(ladder_rungs)
foreach(source IN LISTS rungs)
  cmake_path(GET source STEM rung)
  add_executable(${rung} "${source}")
  target_link_libraries(${rung} PRIVATE pitchkit_ladder_common)
  add_dependencies(ladder_rungs ${rung})
endforeach()
