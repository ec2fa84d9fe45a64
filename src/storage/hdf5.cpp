#include "storage/hdf5.hpp"

#include <algorithm>
#include <utility>

#include "chaosweep/error.hpp"

namespace chaosweep::hdf5 {
namespace {

/// The innermost message on HDF5's error stack. If it quotes the operating system, only that quote.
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

/// Whether the index says that a filter was skipped for this chunk. This reads the chunk, because
/// H5Dget_chunk_info_by_coord would search the whole index.
bool skips_filters(hid_t dataset, const std::vector<hsize_t>& corner, std::size_t size) {
  std::vector<std::byte> stored(size);
  std::uint32_t skipped = 0;
#if H5_VERS_MAJOR >= 2
  check(H5Dread_chunk2(dataset, H5P_DEFAULT, corner.data(), &skipped, stored.data(), &size));
#else
  check(H5Dread_chunk(dataset, H5P_DEFAULT, corner.data(), &skipped, stored.data()));
#endif
  return skipped != 0;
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
  check(H5Pset_fapl_sec2(access));
  // Cluster file systems often refuse locks. None is needed, since a finished result never changes.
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

std::vector<std::string> names_in(hid_t file) {
  std::vector<std::string> names;
  const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* /*info*/,
                          void* out) -> herr_t {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  unsigned order = 0;
  const Handle root(H5Gopen2(file, "/", H5P_DEFAULT));
  check(H5Pget_link_creation_order(Handle(H5Gget_create_plist(root)), &order));
  check(H5Literate(file, order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, nullptr,
                   collect, &names));
  return names;
}

bool has_checksums(hid_t dataset) {
  return H5Pget_filter_by_id2(Handle(H5Dget_create_plist(dataset)), H5Z_FILTER_FLETCHER32, nullptr,
                              nullptr, nullptr, 0, nullptr, nullptr) >= 0;
}

void check_chunks(hid_t dataset, hid_t selection, bool check_filters) {
  const Handle properties(H5Dget_create_plist(dataset));
  if (H5Pget_layout(properties) != H5D_CHUNKED) {
    return;
  }
  const std::size_t rank = shape_of(dataset).size();
  std::vector<hsize_t> chunk(rank);
  std::vector<hsize_t> first(rank);
  std::vector<hsize_t> last(rank);
  check(H5Pget_chunk(properties, static_cast<int>(rank), chunk.data()));
  check(H5Sget_select_bounds(selection, first.data(), last.data()));
  hsize_t unpacked = H5Tget_size(Handle(H5Dget_type(dataset)));
  for (std::size_t d = 0; d < rank; ++d) {
    first[d] -= first[d] % chunk[d];
    unpacked *= chunk[d];
  }
  const hsize_t checksum_bytes = has_checksums(dataset) ? 4 : 0;
  std::vector<hsize_t> corner = first;
  for (bool more = true; more;) {
    constexpr hsize_t packing_overhead = 1024;
    hsize_t size = 0;
    const bool sound = H5Dget_chunk_storage_size(dataset, corner.data(), &size) >= 0 &&
                       size > checksum_bytes && size <= 2 * unpacked + packing_overhead;
    if (!sound || (check_filters && size < unpacked && skips_filters(dataset, corner, size))) {
      // chaosweep/result.py looks for this wording.
      throw RunError("its index of chunks is broken");
    }
    more = false;
    for (std::size_t d = rank; d-- > 0 && !more;) {
      more = corner[d] + chunk[d] <= last[d];
      corner[d] = more ? corner[d] + chunk[d] : first[d];
    }
  }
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
    bool whole = true;  // Whether the hyperslab spans all later dimensions.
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
