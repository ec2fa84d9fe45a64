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

/// Owns an HDF5 identifier.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept;
  Handle& operator=(Handle&& other) noexcept;
  ~Handle();

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)

  /// Unlike the destructor, this reports failure. A full disk may not be noticed before closing.
  void close();

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// Starts the library, and returns the properties with which every file is opened.
Handle file_access();

Handle native_type(Type type);
/// A dataspace of this shape; a scalar one if `sizes` is empty.
Handle make_space(const std::vector<hsize_t>& sizes);
std::vector<hsize_t> shape_of(hid_t dataset);

/// The names of the objects in the root group, in the order of their creation if that is known.
std::vector<std::string> names_in(hid_t file);

/// Whether the dataset's chunks have Fletcher32 checksums.
bool has_checksums(hid_t dataset);

/// Throws a RunError if a chunk that `selection` touches is missing from the index of chunks, or
/// has an impossible size there. The index has no checksum, and HDF5 reads a missing chunk as
/// zeros. With `check_filters` it also reads the compressed chunks, to find any that the index
/// marks as uncompressed; HDF5 would read past their end.
void check_chunks(hid_t dataset, hid_t selection, bool check_filters);

/// Splits the values `first` to `first + count - 1`, in row-major order, into hyperslabs. Calls
/// `transfer` for each, with its dataspaces in memory and in the file, and the number of values
/// in the hyperslabs before it.
void for_each_block(hid_t dataset, hsize_t first, hsize_t count,
                    const std::function<void(hid_t memory, hid_t file, hsize_t done)>& transfer);

}  // namespace chaosweep::hdf5
