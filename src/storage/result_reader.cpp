#include "storage/result_reader.hpp"

#include <algorithm>

#include <hdf5_hl.h>

#include "input/text.hpp"
#include "storage/hdf5.hpp"
#include "storage/heap_check.hpp"
#include "storage/result_writer.hpp"

namespace chaosweep {

using hdf5::check;
using hdf5::Handle;

namespace {

/// The size of a dataset of numbers that has checksums, and 0 for any other object.
std::int64_t checksummed_values(hid_t object) {
  if (H5Iget_type(object) != H5I_DATASET || !hdf5::has_checksums(object)) {
    return 0;
  }
  const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(object)));
  return kind == H5T_FLOAT || kind == H5T_INTEGER
             ? check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(object))))
             : 0;
}

}  // namespace

struct ResultReader::State {
  /// Turns a failure of HDF5 into an InputError that names the file.
  template <class Action>
  auto guarded(Action action) const {
    try {
      return action();
    } catch (const RunError& error) {
      refuse({name},
             std::string("this is not a result of chaosweep, or it is damaged: ") + error.what());
    }
  }

  /// Leaves `out` unchanged if there is no such attribute.
  void read_attribute(const std::string& owner, const std::string& attribute_name, Type type,
                      void* out) const {
    guarded([&] {
      if (check(H5Aexists_by_name(file, owner.c_str(), attribute_name.c_str(), H5P_DEFAULT)) == 0) {
        return;
      }
      const Handle attribute(
          H5Aopen_by_name(file, owner.c_str(), attribute_name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
      if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
        throw RunError("the attribute " + attribute_name + " is not a single value");
      }
      check(H5Aread(attribute, hdf5::native_type(type), out));
    });
  }

  std::string name;
  Handle file = {};
  std::vector<std::pair<std::string, std::int64_t>> checksummed = {};  ///< Names and sizes.
};

ResultReader::ResultReader(const std::filesystem::path& path)
    : state_(new State{excerpt(path.string())}) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
    refuse({state_->name}, std::filesystem::exists(path, ignored)
                               ? "this is a folder or a device, not a result"
                               : "there is no such file");
  }
  state_->guarded([&] {
    const Handle access = hdf5::file_access();
    state_->file = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
    // Python relies on these checks too, so they come first, whatever the file turns out to be.
    hdf5::check_heaps(state_->file);
    for (const std::string& name : hdf5::names_in(state_->file)) {
      const Handle object(H5Oopen(state_->file, name.c_str(), H5P_DEFAULT));
      if (const std::int64_t count = checksummed_values(object); count > 0) {
        hdf5::check_chunks(object, Handle(H5Dget_space(object)), false);
        state_->checksummed.emplace_back(name, count);
      }
    }
  });
  if (number("format_version") > result_format) {
    refuse({state_->name},
           "its format_version is that of a later version of chaosweep; use that one");
  }
  if (number("format_version") < 1 || text("job").empty()) {
    refuse({state_->name}, "this is an HDF5 file, but not a result of chaosweep");
  }
}

ResultReader::ResultReader(ResultReader&& other) noexcept = default;
ResultReader& ResultReader::operator=(ResultReader&& other) noexcept = default;
ResultReader::~ResultReader() = default;

std::string ResultReader::text(const std::string& name) const {
  return text(".", name);
}

std::string ResultReader::text(const std::string& variable, const std::string& name) const {
  char* letters = nullptr;
  state_->read_attribute(variable, name, Type::text, static_cast<void*>(&letters));
  std::string value = letters == nullptr ? "" : letters;
  H5free_memory(letters);
  return value;
}

int ResultReader::number(const std::string& name) const {
  int value = 0;
  state_->read_attribute(".", name, Type::integer, &value);
  return value;
}

bool ResultReader::is_complete() const {
  return number("partial") == 0 && text("derived_by").empty();
}

CheckedJob ResultReader::job() const {
  const auto stored = contents();
  return parse_job(text("job"), "the job in " + state_->name, [&](const std::string& variable) {
    return std::ranges::count(stored, variable, &decltype(stored)::value_type::first) > 0;
  });
}

std::vector<std::pair<std::string, std::vector<std::int64_t>>> ResultReader::contents() const {
  return state_->guarded([&] {
    H5G_info_t info{};
    check(H5Gget_info(state_->file, &info));
    std::vector<std::pair<std::string, std::vector<std::int64_t>>> found;
    for (hsize_t i = 0; i < info.nlinks; ++i) {
      const auto get = [&](char* out, std::size_t size) {
        return check(H5Lget_name_by_idx(state_->file, ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, i, out,
                                        size, H5P_DEFAULT));
      };
      std::string name(get(nullptr, 0), '\0');
      get(name.data(), name.size() + 1);
      const std::vector<hsize_t> shape =
          hdf5::shape_of(Handle(H5Dopen2(state_->file, name.c_str(), H5P_DEFAULT)));
      found.emplace_back(name, std::vector<std::int64_t>(shape.begin(), shape.end()));
    }
    return found;
  });
}

std::vector<std::string> ResultReader::dimensions(const std::string& variable) const {
  return state_->guarded([&] {
    const Handle dataset(H5Dopen2(state_->file, variable.c_str(), H5P_DEFAULT));
    if (check(H5DSis_scale(dataset)) > 0) {
      return std::vector{variable};
    }
    const auto take = [](hid_t /*dataset*/, unsigned /*axis*/, hid_t scale, void* out) -> herr_t {
      std::string& name = *static_cast<std::string*>(out);
      name.resize(std::max<ssize_t>(H5DSget_scale_name(scale, nullptr, 0), 0));
      return H5DSget_scale_name(scale, name.data(), name.size() + 1) < 0 ? -1 : 1;
    };
    std::vector<std::string> names(hdf5::shape_of(dataset).size());
    for (unsigned d = 0; d < names.size(); ++d) {
      check(H5DSiterate_scales(dataset, d, nullptr, take, &names[d]));
    }
    return names;
  });
}

std::vector<std::string> ResultReader::words(const std::string& variable) const {
  return state_->guarded([&] {
    const Handle dataset(H5Dopen2(state_->file, variable.c_str(), H5P_DEFAULT));
    std::vector<std::string> found;
    if (H5Tget_class(Handle(H5Dget_type(dataset))) == H5T_STRING) {
      std::vector<char*> letters(
          check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset)))));
      check(H5Dread(dataset, hdf5::native_type(Type::text), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                    static_cast<void*>(letters.data())));
      for (char* word : letters) {
        found.emplace_back(word == nullptr ? "" : word);
        H5free_memory(word);
      }
    }
    return found;
  });
}

void ResultReader::read(const std::string& variable, Type type, std::int64_t first,
                        std::span<std::byte> out) const {
  state_->guarded([&] {
    const Handle dataset(H5Dopen2(state_->file, variable.c_str(), H5P_DEFAULT));
    hdf5::for_each_block(
        dataset, first, out.size() / size_of(type), [&](hid_t memory, hid_t file, hsize_t done) {
          hdf5::check_chunks(dataset, file, true);
          try {
            check(H5Dread(dataset, hdf5::native_type(type), memory, file, H5P_DEFAULT,
                          out.data() + done * size_of(type)));
          } catch (const RunError& error) {
            throw RunError("the values of " + quote(variable) + " cannot be read: " + error.what());
          }
        });
  });
}

std::vector<double> ResultReader::read_all(const std::string& variable) const {
  std::vector<double> values(state_->guarded([&] {
    const Handle dataset(H5Dopen2(state_->file, variable.c_str(), H5P_DEFAULT));
    return check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))));
  }));
  read(variable, Type::real, 0, std::as_writable_bytes(std::span(values)));
  return values;
}

void ResultReader::verify_checksums(const std::atomic<bool>& stop) const {
  constexpr std::int64_t block = 1 << 20;
  for (const auto& [name, count] : state_->checksummed) {
    std::vector<double> values(std::min(block, count));
    for (std::int64_t first = 0; first < count; first += block) {
      if (stop) {
        throw Cancelled();
      }
      read(name, Type::real, first,
           std::as_writable_bytes(std::span(values).first(std::min(block, count - first))));
    }
  }
}

}  // namespace chaosweep
