cmake_minimum_required(VERSION 3.22)

file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyproject.toml)
# What is installed is what was tested and measured, assertions included.
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "Flags of the C++ compiler in a release build")
project(chaosweep VERSION ${version} DESCRIPTION "A parallel chaos explorer" LANGUAGES C CXX)

option(CHAOSWEEP_TESTS "Build the tests" OFF)
option(CHAOSWEEP_BENCHMARKS "Build the benchmarks" OFF)
option(CHAOSWEEP_PORTABLE "Lay out a wheel for other machines, as scripts/wheel does" OFF)
option(CHAOSWEEP_WERROR "Treat warnings as errors" OFF)
option(CMAKE_UNITY_BUILD "Compile a layer's sources in batches, which halves a whole build" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The layers also go into the shared library, which exports only the public API.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
include(scripts/cmake/rpath.cmake)

# Contraction would make the bits depend on the compiler and the CPU.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow)
# Assertions name their files from the top of the sources, wherever those lie.
add_compile_options("-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
if(CHAOSWEEP_WERROR)
  add_compile_options(-Werror)
endif()

include(scripts/cmake/libraries.cmake)
add_subdirectory(src)
include(scripts/cmake/install.cmake)
if(CHAOSWEEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CHAOSWEEP_BENCHMARKS)
  add_subdirectory(bench)
endif()
