#include "backends/native/compiler.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>

#include <fmt/format.h>

#include "backends/native/process.hpp"
#include "flow/flow.hpp"
#include "input/text.hpp"

namespace chaosweep {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> compilers_to_try() {
  const std::string chosen = environment_value("CHAOSWEEP_CXX");
  if (!chosen.empty()) {
    return {chosen};
  }
  // In a binary wheel the program is in the Python package, and Zig's package lies beside that.
  std::vector<std::string> compilers{"g++", "c++", "clang++", CHAOSWEEP_BUILT_BY,
                                     beside_program("../../ziglang/zig")};
  std::erase(compilers, "");
  return compilers;
}

/// Returns nothing if the compiler cannot be started.
std::optional<Finished> compile_file(const std::string& compiler,
                                     const std::vector<std::string>& isa_flags,
                                     const fs::path& source, const std::atomic<bool>* stop) {
  const fs::path folder = source.parent_path();
  std::vector<std::string> command{compiler};
  if (fs::path(compiler).filename() == "zig") {
    // Zig's Clang would add the features of this CPU to those of the instruction set.
    command.insert(command.end(), {"cc", "-mcpu=baseline", "-g0"});
  }
  command.insert(command.end(), kernel_flags().begin(), kernel_flags().end());
  command.insert(command.end(), isa_flags.begin(), isa_flags.end());
  command.insert(command.end(),
                 {"-I", folder, source, "-o", fs::path(source).replace_extension(".so")});
  std::optional<Finished> result =
      run_program(command, true,
                  {"TMPDIR=" + folder.string(), "ZIG_GLOBAL_CACHE_DIR=" + folder.string(),
                   "ZIG_LOCAL_CACHE_DIR=" + folder.string()},
                  stop);
  if (result && ((stop != nullptr && *stop) || result->status == 128 + SIGINT ||
                 result->status == 128 + SIGTERM)) {
    throw Cancelled();
  }
  return result;
}

/// Whether the compiler is recent enough, and can build an empty library with a kernel's flags.
bool is_usable(const std::string& compiler, const std::vector<std::string>& isa_flags,
               const fs::path& folder, const std::atomic<bool>* stop) {
  write_file(folder / "trial.cpp", R"(
#if defined(__clang__) ? __clang_major__ < 14 : __GNUC__ < 11
#error too old
#endif
)");
  const std::optional<Finished> trial =
      compile_file(compiler, isa_flags, folder / "trial.cpp", stop);
  return trial && trial->status == 0;
}

}  // namespace

void write_file(const fs::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) {
    throw NoNativeKernels("cannot write " + path.string() + ": " +
                          std::generic_category().message(errno));
  }
}

const std::vector<std::string>& kernel_flags() {
  static const std::vector<std::string> flags{"-std=c++20",
                                              "-O2",
                                              "-ffp-contract=off",
                                              "-fno-math-errno",
                                              "-fno-exceptions",
                                              "-fno-rtti",
                                              "-fno-stack-protector",
                                              "-fno-tree-vectorize",
                                              "-fno-tree-slp-vectorize",
                                              "-fPIC",
                                              "-shared",
                                              "-nostdlib",
                                              "-pipe",
                                              "-w"};
  return flags;
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string name = (parent / "chaosweep-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    throw NoNativeKernels("cannot make a folder in " + parent.string() + ": " +
                          std::generic_category().message(errno));
  }
  path_ = fs::absolute(name);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path compile_kernel(const std::string& source, const std::vector<std::string>& isa_flags,
                        const fs::path& folder, const std::atomic<bool>* stop) {
  for (const EmbeddedFile& header : kernel_headers()) {
    const fs::path path = folder / "kernels" / (std::string(header.name) + ".hpp");
    std::error_code reported_on_writing;
    fs::create_directories(path.parent_path(), reported_on_writing);
    write_file(path, header.text);
  }
  write_file(folder / "kernel.cpp", source);
  fs::path library = folder / "kernel.so";
  const bool named = !environment_value("CHAOSWEEP_CXX").empty();
  const std::vector<std::string> compilers = compilers_to_try();
  std::string cause = "no C++ compiler was found (tried " + excerpt(join(compilers)) + ")";
  for (const std::string& compiler : compilers) {
    const std::optional<Finished> result =
        compile_file(compiler, isa_flags, folder / "kernel.cpp", stop);
    if (!result) {
      continue;
    }
    if (result->status == 0 && fs::exists(library)) {
      return library;
    }
    // An unusable compiler gives way to the next, unless the user has named it.
    if (named || is_usable(compiler, isa_flags, folder, stop)) {
      constexpr std::size_t shown = 2000;
      throw RunError(
          fmt::format("the compiler {} could not build the kernel (status {}). It must be GCC 11, "
                      "Clang 14 or later; CHAOSWEEP_CXX names another.\n{}",
                      quote(compiler), result->status, result->output.substr(0, shown)));
    }
    cause = "the compiler " + quote(compiler) + " is older than GCC 11 and Clang 14, or broken (" +
            excerpt(trim(result->output)) + ")";
  }
  throw NoNativeKernels(
      cause +
      ". Install g++ or clang++ (`apt install g++`, `conda install cxx-compiler`, or "
      "with the binary wheel `pip install ziglang`), or name one in CHAOSWEEP_CXX");
}

}  // namespace chaosweep
