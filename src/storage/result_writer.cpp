#include "storage/result_writer.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include <hdf5_hl.h>

#include "analysis/bytes.hpp"
#include "storage/file.hpp"
#include "storage/hdf5.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;
using hdf5::check;
using hdf5::Handle;

constexpr unsigned creation_order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
constexpr std::size_t buffer_bytes = std::size_t{1} << 20U;
/// To read one value, HDF5 reads and checks its whole chunk, so chunks are fairly small.
constexpr std::size_t chunk_bytes = std::size_t{1} << 18U;

void write_attribute(hid_t owner, const std::string& name, Type type,
                     const std::vector<hsize_t>& shape, const void* data) {
  Handle attribute(H5Acreate2(owner, name.c_str(), hdf5::native_type(type), hdf5::make_space(shape),
                              H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, hdf5::native_type(type), data));
  attribute.close();
}

void write_attribute(hid_t owner, const Attribute& attribute) {
  if (const auto* text = std::get_if<std::string>(&attribute.value)) {
    const char* letters = text->c_str();
    write_attribute(owner, attribute.name, Type::text, {}, static_cast<const void*>(&letters));
  } else if (const auto* flags = std::get_if<std::vector<std::uint8_t>>(&attribute.value)) {
    write_attribute(owner, attribute.name, Type::flag, {flags->size()}, flags->data());
  } else {
    write_attribute(owner, attribute.name, Type::integer, {}, &std::get<int>(attribute.value));
  }
}

/// The shape of a chunk of at most `room` values that are consecutive in row-major order.
std::vector<hsize_t> chunk_shape(const std::vector<hsize_t>& shape, hsize_t room) {
  std::vector<hsize_t> chunk(shape.size(), 1);
  for (std::size_t d = shape.size(); d-- > 0 && room > 0; room /= shape[d]) {
    chunk[d] = std::min(room, shape[d]);
    // The last chunk along a dimension is stored at full size. Keep that padding within 2%.
    while (chunk[d] - 1 - (shape[d] - 1) % chunk[d] > shape[d] / 50) {
      --chunk[d];
    }
    room = chunk[d] < shape[d] ? 0 : room;
  }
  return chunk;
}

/// Gives every number a checksum. Strings lie in a heap, for which HDF5 has none.
Handle dataset_properties(Type type, const std::vector<hsize_t>& shape) {
  Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_obj_track_times(properties, false));
  check(H5Pset_attr_creation_order(properties, creation_order));
  const hsize_t count = std::reduce(shape.begin(), shape.end(), hsize_t{1}, std::multiplies());
  if (type == Type::text || count == 0) {
    return properties;
  }
  if (shape.empty()) {
    // A scalar can have no filter. This stores it in the dataset's header, which has a checksum.
    check(H5Pset_layout(properties, H5D_COMPACT));
    return properties;
  }
  const std::vector<hsize_t> chunk = chunk_shape(shape, chunk_bytes / size_of(type));
  check(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
  // Integer labels compress about a hundredfold. Reals from chaotic orbits hardly compress at all,
  // and would take longer to compress than to compute.
  constexpr hsize_t worth_compressing = 4096;
  if (type != Type::real && count >= worth_compressing && H5Zfilter_avail(H5Z_FILTER_DEFLATE) > 0) {
    check(H5Pset_deflate(properties, 1));
  }
  check(H5Pset_fletcher32(properties));
  return properties;
}

void write_values(hid_t dataset, Type type, hsize_t first, hsize_t count, const std::byte* values,
                  std::size_t size) {
  hdf5::for_each_block(dataset, first, count, [&](hid_t memory, hid_t file, hsize_t done) {
    check(H5Dwrite(dataset, hdf5::native_type(type), memory, file, H5P_DEFAULT,
                   values + done * size));
  });
}

/// A variable that is being appended to.
struct Stream {
  hid_t dataset;
  Type type;
  Bytes buffer = {};
  hsize_t written = 0;

  void flush() {
    const hsize_t count = buffer.size() / size_of(type);
    write_values(dataset, type, written, count, buffer.data(), size_of(type));
    written += count;
    buffer.clear();
  }

  void append(std::span<const std::byte> values) {
    put_bytes(buffer, values);
    if (buffer.size() >= buffer_bytes) {
      flush();
    }
  }
};

}  // namespace

const char* program_version() {
  return CHAOSWEEP_VERSION;
}

struct ResultWriter::State {
  /// Adds the result's path to the message of any failure.
  template <class Action>
  void guarded(Action action) const {
    try {
      action();
    } catch (const RunError& error) {
      throw RunError("cannot write " + target.string() + ": " + error.what());
    }
  }

  hid_t create(const Variable& variable) {
    std::vector<hsize_t> shape;
    std::ranges::transform(variable.extents, std::back_inserter(shape), &Extent::size);
    const Handle names(H5Pcreate(H5P_LINK_CREATE));
    check(H5Pset_char_encoding(names, H5T_CSET_UTF8));
    // Chunks are filled one after another, so a larger cache would only take memory.
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    check(H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, chunk_bytes, 1));
    const hid_t dataset = datasets[variable.name] = Handle(H5Dcreate2(
        file, variable.name.c_str(), hdf5::native_type(variable.type), hdf5::make_space(shape),
        names, dataset_properties(variable.type, shape), access));
    for (const Attribute& attribute : variable.attributes) {
      write_attribute(dataset, attribute);
    }
    if (shape.size() == 1 && variable.extents[0].name == variable.name) {
      check(H5DSset_scale(dataset, variable.name.c_str()));
      return dataset;
    }
    for (unsigned d = 0; d < shape.size(); ++d) {
      check(H5DSattach_scale(dataset, datasets.at(variable.extents[d].name), d));
    }
    // Only on reals: xarray converts an integer variable with a _FillValue to floating point.
    if (const double fill = std::numeric_limits<double>::quiet_NaN(); variable.type == Type::real) {
      write_attribute(dataset, "_FillValue", Type::real, {1}, &fill);
    }
    return dataset;
  }

  /// Writes a coordinate in batches, since an axis may be too long to hold in memory.
  void add_computed(const Variable& variable, const std::function<double(std::int64_t)>& value) {
    Stream stream{create(variable), Type::real};
    const std::int64_t size = variable.width();
    constexpr std::int64_t block = buffer_bytes / sizeof(double);
    std::vector<double> numbers;
    for (std::int64_t first = 0; first < size; first += block) {
      if (stop != nullptr && *stop) {
        throw Cancelled();
      }
      numbers.resize(std::min(block, size - first));
      std::ranges::generate(numbers, [&, i = first]() mutable { return value(i++); });
      append(stream, std::as_bytes(std::span(numbers)));
    }
    stream.flush();
  }

  void append(Stream& stream, std::span<const std::byte> values) {
    stream.append(values);
    // Start writing back to the disk during the merge, so that the final sync is short.
    if ((unsynced += values.size()) > 16 * buffer_bytes) {
      temporary.start_sync();
      unsynced = 0;
    }
  }

  fs::path target;
  File temporary;
  const std::atomic<bool>* stop;
  Handle file = {};
  std::map<std::string, Handle> datasets = {};
  std::vector<Stream> streams = {};
  std::size_t unsynced = 0;
};

ResultWriter::ResultWriter(const fs::path& target, fs::path scratch,
                           const std::atomic<bool>* stop) {
  const fs::path real = behind_links(target);
  if (real != target || scratch.empty()) {
    scratch = fs::absolute(real).parent_path();
  }
  state_ = std::make_unique<State>(State{real, File::create_temporary(scratch), stop});
  try {
    state_->guarded([&] {
      const Handle access = hdf5::file_access();
      check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
      const Handle creation(H5Pcreate(H5P_FILE_CREATE));
      check(H5Pset_link_creation_order(creation, creation_order));
      check(H5Pset_attr_creation_order(creation, creation_order));
      check(H5Pset_obj_track_times(creation, false));
      state_->file =
          Handle(H5Fcreate(state_->temporary.path().c_str(), H5F_ACC_TRUNC, creation, access));
    });
    add(Attribute{"format_version", result_format});
    add(Attribute{"chaosweep_version", program_version()});
  } catch (const RunError&) {
    std::error_code ignored;
    fs::remove(state_->temporary.path(), ignored);
    throw;
  }
}

ResultWriter::~ResultWriter() {
  std::error_code ignored;
  fs::remove(state_->temporary.path(), ignored);
}

void ResultWriter::add(const Attribute& attribute) {
  state_->guarded([&] { write_attribute(state_->file, attribute); });
}

void ResultWriter::add(const Table& table) {
  state_->guarded([&] {
    const hid_t dataset = state_->create(table.variable);
    std::vector<const char*> words;
    std::ranges::transform(table.words, std::back_inserter(words), &std::string::c_str);
    if (table.variable.type == Type::text) {
      write_values(dataset, Type::text, 0, words.size(), std::as_bytes(std::span(words)).data(),
                   sizeof(const char*));
    } else {
      write_values(dataset, Type::real, 0, table.numbers.size(),
                   std::as_bytes(std::span(table.numbers)).data(), sizeof(double));
    }
  });
}

void ResultWriter::add(const Problem& problem, const Layout& layout) {
  for (const Attribute& attribute : layout.attributes) {
    add(attribute);
  }
  for (const Table& table : layout.indices) {
    add(table);
  }
  state_->guarded([&] {
    for (const Dimension& dimension : problem.grid.dimensions()) {
      if (!dimension.is_axis() && dimension.words.empty()) {
        const Type type =
            dimension.size > std::numeric_limits<std::int32_t>::max() ? Type::real : Type::integer;
        state_->add_computed(make_variable(dimension.name, type, "number of the point", "",
                                           {{dimension.name, dimension.size}}),
                             [](std::int64_t i) { return static_cast<double>(i); });
      }
      for (const Family& family : coordinate_families(problem, dimension)) {
        state_->add_computed(coordinate_variable(problem, dimension, family), [&](std::int64_t i) {
          return coordinate_value(dimension, family, i);
        });
      }
    }
  });
  for (const Table& table : layout.tables) {
    add(table);
  }
  for (Variable variable : layout.variables) {
    variable.extents.insert(variable.extents.begin(), layout.dimensions.begin(),
                            layout.dimensions.end());
    state_->guarded([&] { state_->streams.push_back({state_->create(variable), variable.type}); });
  }
}

void ResultWriter::append(std::size_t variable, std::span<const std::byte> values) {
  state_->guarded([&] { state_->append(state_->streams[variable], values); });
}

void ResultWriter::finish(const std::function<void()>& check_target) {
  state_->guarded([&] {
    std::ranges::for_each(state_->streams, &Stream::flush);
    for (auto& [name, dataset] : state_->datasets) {
      dataset.close();
    }
    check(H5Fflush(state_->file, H5F_SCOPE_GLOBAL));
    state_->file.close();
  });
  if (check_target) {
    state_->temporary.sync();
    check_target();
  }
  replace_file(state_->temporary, state_->target);
}

}  // namespace chaosweep
