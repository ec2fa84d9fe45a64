# `cpack` builds the Debian package chaosweep, and chaosweep-mpi if that program was built.
install_python_package(lib/python3/dist-packages COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT debian
        EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The chaosweep authors")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_COMPONENTS_ALL program library manual debian)
foreach(component PROGRAM LIBRARY MANUAL DEBIAN)
  set(CPACK_COMPONENT_${component}_GROUP main)
endforeach()
set(CPACK_DEBIAN_MAIN_PACKAGE_NAME chaosweep)
set(CPACK_DEBIAN_MAIN_DESCRIPTION
    "Bifurcation diagrams, basins of attraction and Lyapunov maps of differential equations.
This holds the command, the Python package and the C++ library.")
# Without a compiler jobs still run, but slowly.
set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS "g++ | clang")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS ffmpeg)
file(GLOB CPACK_DEBIAN_MAIN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_LIST_DIR}/debian/*")

# The Python packages are those that pyproject.toml requires of every version of Python.
file(READ pyproject.toml project_file)
string(REGEX MATCH "\ndependencies = [^]]*" requirements "${project_file}")
string(REGEX MATCHALL "\"[-a-z0-9]+>=[0-9.]+\"" requirements "${requirements}")
list(TRANSFORM requirements REPLACE "\"(.+)>=(.+)\"" "python3-\\1 (>= \\2)")
list(TRANSFORM requirements REPLACE pillow pil)
list(PREPEND requirements "python3 (>= 3.10)" "python3 (>= 3.11) | python3-tomli")
list(JOIN requirements ", " CPACK_DEBIAN_MAIN_PACKAGE_DEPENDS)

if(TARGET chaosweep-mpi)
  list(APPEND CPACK_COMPONENTS_ALL mpi)
  set(CPACK_DEBIAN_MPI_DESCRIPTION "The command chaosweep-mpi, which runs a job across MPI ranks.")
  set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "chaosweep (= ${PROJECT_VERSION})")
  set(CPACK_DEBIAN_MPI_PACKAGE_RECOMMENDS mpi-default-bin)
endif()

include(CPack)
