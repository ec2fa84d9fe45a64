# Everything that the build needs, without root:
#   conda env create -f environment.yml && conda activate chaosweep
name: chaosweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - pkg-config
  - benchmark
  - cli11
  - cpp-httplib
  - eigen
  - fmt
  - gmock
  - gtest
  - hdf5
  - libboost-devel
  - libiconv
  - nlohmann_json
  - tbb-devel
  - tomlplusplus
  - xxhash
  - python>=3.11
  - pip
  - h5netcdf
  - h5py
  - matplotlib-base
  - xarray
