// The layouts are those of the HDF5 File Format Specification: "Global Heap", and the
// variable-length datatype.
#include "storage/heap_check.hpp"

#include <array>
#include <cstring>
#include <map>

#include <unistd.h>

#include "chaosweep/error.hpp"

namespace chaosweep::hdf5 {
namespace {

/// A variable-length value as stored in the file: a reference to an object in a global heap.
struct [[gnu::packed]] Reference {
  std::uint32_t length;
  std::uint64_t heap;
  std::uint32_t object;
};

/// The header of a heap or of an object in it. `label` begins with the heap's signature, or with
/// the object's index.
struct Header {
  std::array<unsigned char, 8> label;
  std::uint64_t size;
};

void require(bool sound) {
  if (!sound) {
    // chaosweep/result.py looks for this wording.
    throw RunError("its heap of strings is broken");
  }
}

/// An opaque type with a conversion that does nothing. Reading a variable-length value as this type
/// gives its raw Reference, and HDF5 does not touch the heap.
hid_t reference_type() {
  static const hid_t type = [] {
    const hid_t opaque = check(H5Tcreate(H5T_OPAQUE, sizeof(Reference)));
    check(H5Tset_tag(opaque, "chaosweep heap reference"));
    const H5T_conv_t keep = [](hid_t from, hid_t to, H5T_cdata_t* state, std::size_t, std::size_t,
                               std::size_t, void*, void*, hid_t) -> herr_t {
      const bool fits =
          state->command != H5T_CONV_INIT ||
          (H5Tget_size(from) == sizeof(Reference) && H5Tget_size(to) == sizeof(Reference));
      return fits ? 0 : -1;
    };
    check(H5Tregister(H5T_PERS_SOFT, "chaosweep", native_type(Type::text), opaque, keep));
    return opaque;
  }();
  return type;
}

/// The bytes of one element, for the variable-length types that results have; else 0.
std::size_t element_size(hid_t type) {
  if (check(H5Tis_variable_str(type)) > 0) {
    return 1;
  }
  const bool of_objects = H5Tget_class(type) == H5T_VLEN &&
                          check(H5Tequal(Handle(H5Tget_super(type)), H5T_STD_REF_OBJ)) > 0;
  return of_objects ? sizeof(hobj_ref_t) : 0;
}

herr_t collect_name(hid_t /*owner*/, const char* name, const H5A_info_t* /*info*/, void* names) {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

class Heaps {
 public:
  /// Uses HDF5's file descriptor and not the path, since a merge may replace the file at any time.
  explicit Heaps(hid_t file) {
    void* descriptor = nullptr;
    check(H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor));
    descriptor_ = *static_cast<int*>(descriptor);
    check(H5Fget_filesize(file, &size_));
    check(H5Pget_userblock(Handle(H5Fget_create_plist(file)), &base_));
  }

  void check_attributes(hid_t owner) {
    std::vector<std::string> names;
    check(H5Aiterate2(owner, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect_name, &names));
    for (const std::string& name : names) {
      const Handle attribute(H5Aopen(owner, name.c_str(), H5P_DEFAULT));
      check_values(Handle(H5Aget_type(attribute)), Handle(H5Aget_space(attribute)),
                   [&](void* out) { return H5Aread(attribute, reference_type(), out); });
    }
  }

  void check_dataset(hid_t dataset) {
    check_values(Handle(H5Dget_type(dataset)), Handle(H5Dget_space(dataset)), [&](void* out) {
      return H5Dread(dataset, reference_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
    });
  }

 private:
  using Sizes = std::map<std::uint32_t, std::uint64_t>;

  void check_values(hid_t type, hid_t space, const std::function<herr_t(void*)>& read) {
    const std::size_t element = element_size(type);
    const auto count = static_cast<std::uint64_t>(check(H5Sget_simple_extent_npoints(space)));
    if (element == 0 || count == 0) {
      return;
    }
    require(count <= size_ / sizeof(Reference));
    std::vector<Reference> references(count);
    check(read(references.data()));
    for (const auto [length, heap, object] : references) {
      if (heap == 0 && length == 0) {
        continue;
      }
      const std::uint64_t address = heap;
      if (!heaps_.contains(address)) {
        heaps_[address] = read_heap(base_ + address);
      }
      const auto found = heaps_[address].find(std::uint32_t{object});
      require(found != heaps_[address].end() && found->second == length * element);
    }
  }

  Header read_header(std::uint64_t offset) const {
    Header head{};
    require(offset < size_ &&
            pread(descriptor_, &head, sizeof head, static_cast<off_t>(offset)) == sizeof head);
    return head;
  }

  /// The size of each object in the heap, by index. The objects must fill the heap exactly.
  Sizes read_heap(std::uint64_t start) const {
    constexpr std::uint64_t minimum_size = 4096;
    const Header heap = read_header(start);
    require(std::memcmp(heap.label.data(), "GCOL\1", 5) == 0 && heap.size >= minimum_size &&
            heap.size <= size_ - start);
    Sizes sizes;
    for (std::uint64_t used = sizeof heap; used + sizeof(Header) <= heap.size;) {
      const Header object = read_header(start + used);
      const std::uint32_t number = object.label[0] + 256U * object.label[1];
      // Object 0 is the free space. Its size includes its header.
      if (number == 0) {
        require(object.size == heap.size - used);
        break;
      }
      require(object.size < heap.size && sizes.emplace(number, object.size).second);
      used += sizeof object + (object.size + 7) / 8 * 8;
      require(used <= heap.size);
    }
    return sizes;
  }

  int descriptor_ = -1;
  hsize_t size_ = 0;
  hsize_t base_ = 0;
  std::map<std::uint64_t, Sizes> heaps_;
};

}  // namespace

void check_heaps(hid_t file) {
  Heaps heaps(file);
  heaps.check_attributes(Handle(H5Gopen2(file, "/", H5P_DEFAULT)));
  for (const std::string& name : names_in(file)) {
    const Handle object(H5Oopen(file, name.c_str(), H5P_DEFAULT));
    heaps.check_attributes(object);
    if (H5Iget_type(object) == H5I_DATASET) {
      heaps.check_dataset(object);
    }
  }
}

}  // namespace chaosweep::hdf5
