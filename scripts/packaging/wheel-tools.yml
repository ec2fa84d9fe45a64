# What scripts/wheel builds with. The sysroot sets the oldest glibc that the wheel runs on.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc=14
  - gxx=14
  - cmake<4
  - ninja
  - pkg-config
  - patchelf
  - python=3.12
  - pip
  - cli11
  - cpp-httplib
  - eigen=3.4
  - fmt
  - libboost-devel
  - nlohmann_json
  - tomlplusplus
  - xxhash
  - zlib
