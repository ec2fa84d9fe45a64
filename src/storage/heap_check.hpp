// HDF5 keeps strings and lists of dimensions in global heaps, which have no checksum. The library
// trusts the sizes in them, so damage there makes it loop for ever or write past a buffer.
#pragma once

#include "storage/hdf5.hpp"

namespace chaosweep::hdf5 {

/// Follows each reference to a heap from the root group and its datasets, without letting the
/// library do so. Throws a RunError unless all of them are sound.
void check_heaps(hid_t file);

}  // namespace chaosweep::hdf5
