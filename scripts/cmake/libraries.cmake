# Finds the system's libraries, and names in one message all that are missing.
set(missing_libraries "")
set(missing_packages "")

macro(note_missing found name debian)
  if(NOT ${found})
    list(APPEND missing_libraries "${name}")
    list(APPEND missing_packages ${debian})
  endif()
endmacro()

# The further arguments are those of find_package.
macro(need_package name debian)
  find_package(${name} ${ARGN} QUIET)
  string(REGEX MATCH "^[0-9.]+" least "${ARGN}")
  string(REGEX REPLACE "(.+)" " \\1 or later" least "${least}")
  note_missing(${name}_FOUND "${name}${least}" ${debian})
endmacro()

macro(need_module name debian module)
  if(PkgConfig_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  endif()
  string(REGEX MATCH ">=.+" least "${module}")
  string(REGEX REPLACE ">=(.+)" " \\1 or later" least "${least}")
  note_missing(${name}_FOUND "${name}${least}" ${debian})
endmacro()

# The environment of environment.yml. Any other would mix its few libraries with the system's.
if(DEFINED ENV{CONDA_PREFIX} AND EXISTS "$ENV{CONDA_PREFIX}/include/httplib.h")
  list(APPEND CMAKE_PREFIX_PATH "$ENV{CONDA_PREFIX}")
endif()

if(CHAOSWEEP_PORTABLE)
  set(HDF5_USE_STATIC_LIBRARIES ON)
endif()
need_package(Boost libboost-dev 1.74 CONFIG)
need_package(CLI11 libcli11-dev)
need_package(Eigen3 libeigen3-dev NO_MODULE)
need_package(fmt libfmt-dev)
need_package(HDF5 libhdf5-dev 1.10.7 COMPONENTS C HL)
if(CHAOSWEEP_PORTABLE)
  find_package(ZLIB REQUIRED)
  set_property(TARGET HDF5::HDF5 APPEND PROPERTY INTERFACE_LINK_LIBRARIES ZLIB::ZLIB)
endif()
need_package(Iconv libc6-dev)
need_package(nlohmann_json nlohmann-json3-dev)
need_package(OpenMP libomp-dev COMPONENTS CXX)
find_package(Threads REQUIRED)
need_package(TBB libtbb-dev 2021)
need_package(tomlplusplus libtomlplusplus-dev)
need_package(PkgConfig pkg-config)
need_module(xxhash libxxhash-dev libxxhash)

# cpp-httplib is a header with a CMake package in conda-forge, and a shared library with only a
# pkg-config file in Debian.
if(CHAOSWEEP_PORTABLE)
  # Its package would add TLS, which a server on the loopback does not need.
  add_library(httplib::httplib INTERFACE IMPORTED)
  find_path(HTTPLIB_FOLDER httplib.h REQUIRED)
  target_include_directories(httplib::httplib INTERFACE "${HTTPLIB_FOLDER}")
else()
  find_package(httplib CONFIG QUIET)
endif()
if(NOT TARGET httplib::httplib)
  need_module(httplib libcpp-httplib-dev cpp-httplib>=0.11)
  if(httplib_FOUND)
    add_library(httplib::httplib ALIAS PkgConfig::httplib)
  endif()
endif()

# A binary wheel can bring no shared C++ library, since each would need a newer libstdc++.
add_library(formatting INTERFACE)
target_link_libraries(formatting INTERFACE $<IF:$<BOOL:${CHAOSWEEP_PORTABLE}>,fmt::fmt-header-only,fmt::fmt>)

if(missing_libraries)
  list(JOIN missing_libraries ", " missing_libraries)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "chaosweep needs libraries that were not found: ${missing_libraries}.\n"
                      "On Debian 12, Ubuntu 24.04 or later:\n"
                      "  sudo apt-get install ${missing_packages}\n"
                      "On an older system, or without root, in chaosweep's source folder:\n"
                      "  conda env create -f environment.yml && conda activate chaosweep\n"
                      "If they are installed somewhere else, name it in CMAKE_PREFIX_PATH.")
endif()
