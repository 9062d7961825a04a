#include "tools/inputs/compile_commands.h"

#include "core/paths.h"
#include "tools/common/failure.h"
#include "tools/common/json_text.h"
#include "tools/common/text_file.h"
#include "tools/inputs/nvcc_command.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warplint::tools {
namespace {

namespace json = llvm::json;

struct Entry {
  std::string directory;
  std::string file;
  std::string command;
  std::vector<std::string> arguments;
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM finds it by this name.
bool fromJSON(const json::Value& value, Entry& entry, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("directory", entry.directory) && mapper.map("file", entry.file) &&
         (value.getAsObject()->get("arguments") ? mapper.map("arguments", entry.arguments)
                                                : mapper.map("command", entry.command));
}

bool isNvcc(const std::string& word) {
  return llvm::sys::path::filename(word) == "nvcc";
}

/// nvcc hands C and C++ files to the host compiler, unless it is told that they are CUDA.
bool isCuda(const std::string& file, const std::vector<std::string>& words) {
  return extensionOf(file) == ".cu" || llvm::is_contained(words, "cu") ||
         llvm::is_contained(words, "-x=cu") || llvm::is_contained(words, "--x=cu");
}

} // namespace

std::vector<CompileCommand> readCompileCommands(const std::string& path) {
  const std::string file = llvm::sys::fs::is_directory(path)
                               ? shortPath(absolutePath("compile_commands.json", path))
                               : path;
  if (!llvm::sys::fs::exists(file))
    throw Failure(file, "there is no such file; CMake writes it when it is configured with "
                        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  std::vector<Entry> entries;
  json::Path::Root root("entries");
  if (!fromJSON(parseJson(file, readText(file)), entries, root))
    throw Failure(file, "this is no compilation database: " + llvm::toString(root.getError()));

  std::vector<CompileCommand> commands;
  for (const Entry& entry : entries) {
    const std::vector<std::string> words =
        entry.arguments.empty() ? splitWords(entry.command) : entry.arguments;
    if (!isCuda(entry.file, words))
      continue;
    const std::string folder = absolutePath(entry.directory, parentOf(file));
    CompileCommand& command = commands.emplace_back();
    command = {absolutePath(entry.file, folder), folder};
    if (const auto nvcc = llvm::find_if(words, isNvcc); nvcc != words.end()) {
      command.nvcc = nvcc->find('/') == std::string::npos ? *nvcc : absolutePath(*nvcc, folder);
      command.words.assign(nvcc + 1, words.end());
    }
  }
  if (commands.empty())
    throw Failure(file, "no entry compiles a CUDA file");
  return commands;
}

} // namespace warplint::tools
