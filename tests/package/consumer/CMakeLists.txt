# A user's project, which takes pitchkit from a repository, a source tree or an installation.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX CUDA)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(pitchkit GIT_REPOSITORY "${REPOSITORY}" GIT_TAG release)
  FetchContent_MakeAvailable(pitchkit)
elseif(SOURCE_TREE)
  add_subdirectory("${SOURCE_TREE}" pitchkit)
else()
  find_package(pitchkit 0.1 REQUIRED COMPONENTS io ${MORE_COMPONENTS})
endif()

add_executable(edges edges.cu)
target_link_libraries(edges PRIVATE pitchkit::pitchkit pitchkit::io)

if("mpi" IN_LIST MORE_COMPONENTS)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE pitchkit::mpi)
endif()
