# Third-party code: what is installed comes first, and a pinned download stands in for the rest.
# Offline, point at local copies with PITCHKIT_STB_INCLUDE_DIR, CLI11_DIR and Catch2_DIR, or at source trees with
# FETCHCONTENT_SOURCE_DIR_CLI11 and FETCHCONTENT_SOURCE_DIR_CATCH2.
include(FetchContent)

macro(pitchkit_fetch name repository revision)
  message(STATUS "${name} is not installed: fetching ${repository} at ${revision}")
  FetchContent_Declare(${name} URL "https://github.com/${repository}/archive/${revision}.tar.gz")
  FetchContent_MakeAvailable(${name})
endmacro()

function(pitchkit_require_stb)
  pitchkit_find_stb()
  if(NOT PITCHKIT_STB_INCLUDE_DIR AND PITCHKIT_FETCH_STB)
    pitchkit_fetch(stb nothings/stb f75e8d1cad7d90d72ef7a4661f1b994ef78b4e31)
    set(PITCHKIT_STB_INCLUDE_DIR "${stb_SOURCE_DIR}" PARENT_SCOPE)
  endif()
endfunction()

macro(pitchkit_require_cli11)
  find_package(CLI11 2.1 QUIET)
  if(NOT CLI11_FOUND)
    pitchkit_fetch(CLI11 CLIUtils/CLI11 v2.4.2)
  endif()
endmacro()

macro(pitchkit_require_catch2)
  find_package(Catch2 3 QUIET)
  if(NOT Catch2_FOUND)
    find_package(Catch2 2.13 QUIET)
  endif()
  if(Catch2_FOUND)
    include("${Catch2_DIR}/Catch.cmake")
  else()
    pitchkit_fetch(Catch2 catchorg/Catch2 v3.7.1)
    include("${catch2_SOURCE_DIR}/extras/Catch.cmake")
  endif()
endmacro()
