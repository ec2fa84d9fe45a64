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
  return {"g++", "c++", "clang++"};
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
  const std::vector<std::string> compilers = compilers_to_try();
  for (const std::string& compiler : compilers) {
    std::vector<std::string> command{compiler};
    command.insert(command.end(), kernel_flags().begin(), kernel_flags().end());
    command.insert(command.end(), isa_flags.begin(), isa_flags.end());
    command.insert(command.end(), {"-I", folder, folder / "kernel.cpp", "-o", library});
    const std::optional<Finished> result =
        run_program(command, true, {"TMPDIR=" + folder.string()}, stop);
    if (!result) {
      continue;
    }
    if ((stop != nullptr && *stop) || result->status == 128 + SIGINT ||
        result->status == 128 + SIGTERM) {
      throw Cancelled();
    }
    if (result->status != 0 || !fs::exists(library)) {
      constexpr std::size_t shown = 2000;
      throw RunError(
          fmt::format("the compiler {} could not build the kernel (status {}). It must be GCC 11, "
                      "Clang 14 or later; CHAOSWEEP_CXX names another.\n{}",
                      quote(compiler), result->status, result->output.substr(0, shown)));
    }
    return library;
  }
  throw NoNativeKernels(
      "no C++ compiler was found (tried " + excerpt(join(compilers)) +
      "). Install g++ or clang++ (`apt install g++`, or `conda install cxx-compiler`), "
      "or name one in CHAOSWEEP_CXX");
}

}  // namespace chaosweep
