// HDF5 keeps strings and lists of dimensions in global heaps, which have no checksum. The library
// trusts the sizes in them, so damage there makes it loop for ever or write past a buffer.
#pragma once

#include "storage/hdf5.hpp"

namespace chaosweep::hdf5 {

/// Checks each reference to a heap in the root group and its datasets, by reading the heap directly
/// and not through HDF5. Throws a RunError if any is invalid.
void check_heaps(hid_t file);

}  // namespace chaosweep::hdf5
