# Makes a program keep finding libraries that came from conda or from a cluster's modules.
if(CHAOSWEEP_PORTABLE)
  return()
endif()
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# CMake leaves out the folders that the compiler searches by itself, which include those of
# LIBRARY_PATH and of a module's compiler. A sysroot and CUDA's stubs serve only for linking.
foreach(folder IN LISTS CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  if(NOT folder MATCHES "^(/usr)?/lib(32|64)?(/|$)|/stubs$|/sysroot/" AND NOT EXISTS "${folder}/libc.so.6")
    add_link_options("LINKER:-rpath,${folder}")
  endif()
endforeach()
