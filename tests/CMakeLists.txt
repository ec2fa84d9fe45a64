find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(chaosweep-tests ${sources})
target_include_directories(chaosweep-tests PRIVATE .)
target_compile_definitions(chaosweep-tests PRIVATE CHAOSWEEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(chaosweep-tests PRIVATE chaosweep_sweep chaosweep::chaosweep GTest::gtest_main fmt::fmt)
# The tests spend their time in the libraries, so optimising them would only slow the build.
target_compile_options(chaosweep-tests PRIVATE -O0)
# It must see the public headers alone, as a user's program does.
set_source_files_properties(api/api_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
gtest_discover_tests(chaosweep-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# A test cross-compiles this. The target gives the linter its flags.
add_library(foreign-cpu OBJECT EXCLUDE_FROM_ALL flow/foreign_cpu.cpp)
target_link_libraries(foreign-cpu PRIVATE chaosweep_model)

# A test builds this as the GPU's driver. The linter finds cuda.h among the Python packages.
add_library(driver-double OBJECT EXCLUDE_FROM_ALL gpu/driver.cpp)

# Tests preload this into the program, to imitate shared file systems.
add_library(file-systems MODULE cluster/file_systems.cpp)
set_target_properties(file-systems PROPERTIES CXX_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
add_dependencies(chaosweep-tests file-systems)

# Only the preset `fuzz` can link the fuzzers; the tests check the same properties on seeded input.
function(add_fuzzer reader layer)
  target_sources(chaosweep-tests PRIVATE fuzz/${reader}.cpp)
  add_executable(fuzz-${reader} EXCLUDE_FROM_ALL fuzz/fuzzer.cpp fuzz/${reader}.cpp)
  target_include_directories(fuzz-${reader} PRIVATE .)
  target_compile_definitions(fuzz-${reader} PRIVATE CHAOSWEEP_PROPERTY=${reader})
  target_link_libraries(fuzz-${reader} PRIVATE chaosweep_${layer} fmt::fmt)
  target_link_options(fuzz-${reader} PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(expression expression)
add_fuzzer(job job)
add_fuzzer(journal storage)

# The program with one more analysis, which no other C++, Python or JavaScript mentions.
add_executable(chaosweep-extended extension/drift.cpp $<TARGET_OBJECTS:chaosweep>)
target_link_libraries(chaosweep-extended PRIVATE $<TARGET_PROPERTY:chaosweep,LINK_LIBRARIES>)
