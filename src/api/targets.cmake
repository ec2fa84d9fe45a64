# The public C++ API: a shared library that holds all the layers and exports none of them.
if(SKBUILD)
  return()
endif()

add_library(chaosweep-library SHARED api/job.cpp api/result.cpp api/run.cpp)
add_library(chaosweep::chaosweep ALIAS chaosweep-library)
set_target_properties(chaosweep-library PROPERTIES
  OUTPUT_NAME chaosweep
  EXPORT_NAME chaosweep
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/exports.map")
expose(chaosweep-library "${CMAKE_CURRENT_LIST_DIR}")
target_include_directories(chaosweep-library PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_compile_features(chaosweep-library INTERFACE cxx_std_17)
target_link_libraries(chaosweep-library PRIVATE chaosweep_sweep formatting)
target_link_options(chaosweep-library PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map")
