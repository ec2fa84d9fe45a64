#include "storage/hdf5.hpp"

#include <algorithm>
#include <utility>

#include "chaosweep/error.hpp"

namespace chaosweep::hdf5 {
namespace {

/// The innermost message, cut down to the system's own where it quotes one.
std::string last_error() {
  std::string cause;
  const auto take = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
    if (depth == 0 && error->desc != nullptr) {
      *static_cast<std::string*>(out) = error->desc;
    }
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take, &cause);
  const std::string lead = "error message = '";
  if (const std::size_t start = cause.find(lead); start != std::string::npos) {
    cause = cause.substr(start + lead.size());
    cause = cause.substr(0, cause.find('\''));
  }
  return cause.empty() ? "HDF5 failed" : cause;
}

}  // namespace

hid_t check(hid_t result) {
  if (result < 0) {
    throw RunError(last_error());
  }
  return result;
}

Handle::Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}

Handle& Handle::operator=(Handle&& other) noexcept {
  std::swap(id_, other.id_);
  return *this;
}

Handle::~Handle() {
  if (id_ >= 0) {
    H5Idec_ref(id_);
  }
}

void Handle::close() {
  check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)));
}

Handle file_access() {
  // After a failed close, the library's own clean-up at exit crashes.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Cluster file systems often refuse locks, and no file is written once it has its name.
  check(H5Pset_file_locking(access, false, true));
  constexpr std::size_t slots = 521;
  constexpr std::size_t chunk_cache_bytes = std::size_t{8} << 20U;
  check(H5Pset_cache(access, 0, slots, chunk_cache_bytes, 1));
  return access;
}

Handle native_type(Type type) {
  if (type != Type::text) {
    return Handle(H5Tcopy(type == Type::real
                              ? H5T_NATIVE_DOUBLE
                              : (type == Type::integer ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT8)));
  }
  Handle text(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(text, H5T_VARIABLE));
  check(H5Tset_cset(text, H5T_CSET_UTF8));
  return text;
}

Handle make_space(const std::vector<hsize_t>& sizes) {
  return Handle(sizes.empty()
                    ? H5Screate(H5S_SCALAR)
                    : H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

std::vector<hsize_t> shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return sizes;
}

void for_each_block(hid_t dataset, hsize_t first, hsize_t count,
                    const std::function<void(hid_t memory, hid_t file, hsize_t done)>& transfer) {
  const std::vector<hsize_t> shape = shape_of(dataset);
  const Handle file(H5Dget_space(dataset));
  if (count > 0 &&
      first + count > static_cast<hsize_t>(check(H5Sget_simple_extent_npoints(file)))) {
    throw RunError("a variable is smaller than its job says");
  }
  for (hsize_t done = 0; done < count;) {
    std::vector<hsize_t> corner(shape.size());
    std::vector<hsize_t> block(shape.size(), 1);
    hsize_t rest = first + done;
    hsize_t size = 1;
    bool whole = true;  // The block spans all later dimensions.
    for (std::size_t d = shape.size(); d-- > 0; rest /= shape[d]) {
      corner[d] = rest % shape[d];
      block[d] = whole ? std::clamp<hsize_t>((count - done) / size, 1, shape[d] - corner[d]) : 1;
      whole = whole && block[d] == shape[d];
      size *= block[d];
    }
    if (!shape.empty()) {
      check(
          H5Sselect_hyperslab(file, H5S_SELECT_SET, corner.data(), nullptr, block.data(), nullptr));
    }
    transfer(make_space(block), file, done);
    done += size;
  }
}

}  // namespace chaosweep::hdf5
