// A thin layer over HDF5's C API, which must be used from one thread at a time.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <hdf5.h>

#include "analysis/variable.hpp"

namespace chaosweep::hdf5 {

/// Throws a RunError with the cause if `result` is negative, and else returns it.
hid_t check(hid_t result);

class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept;
  Handle& operator=(Handle&& other) noexcept;
  ~Handle();

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

  /// On a full disk, closing may be the first thing to fail.
  void close();

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Starts the library, and returns the properties with which every file is opened.
Handle file_access();

Handle native_type(Type type);
/// A scalar if there are no sizes.
Handle make_space(const std::vector<hsize_t>& sizes);
std::vector<hsize_t> shape_of(hid_t dataset);

/// Throws a RunError if the index of chunks, which has no checksum, is broken where `selection`
/// needs it. The library reads a lost chunk as zeros, and reads past one that it fails to unpack.
void check_chunks(hid_t dataset, hid_t selection);

/// Calls `transfer` for each block that a run of a dataset's values in row-major order falls into,
/// with the block in memory, the block in the file, and the values before it in the run.
void for_each_block(hid_t dataset, hsize_t first, hsize_t count,
                    const std::function<void(hid_t memory, hid_t file, hsize_t done)>& transfer);

}  // namespace chaosweep::hdf5
