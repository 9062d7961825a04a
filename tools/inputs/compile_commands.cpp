#include "tools/inputs/compile_commands.h"

#include "core/json_text.h"
#include "core/paths.h"
#include "tools/common/failure.h"
#include "tools/common/json_text.h"
#include "tools/common/text_file.h"
#include "tools/inputs/nvcc_command.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warplint::tools {
namespace {

struct Entry {
  std::string directory;
  std::string file;
  std::string command;
  std::vector<std::string> arguments;
};

std::vector<Entry> readEntries(const std::string& file) {
  const std::string refusal = "this is no compilation database: ";
  const nlohmann::json document = parseJson(file, readText(file));
  if (!document.is_array())
    throw Failure(file, refusal + "it must be an array");
  std::vector<Entry> entries;
  try {
    for (const nlohmann::json& value : document) {
      Entry& entry = entries.emplace_back();
      value.at("directory").get_to(entry.directory);
      value.at("file").get_to(entry.file);
      if (value.contains("arguments"))
        value.at("arguments").get_to(entry.arguments);
      else
        value.at("command").get_to(entry.command);
    }
  } catch (const nlohmann::json::exception& error) {
    throw Failure(file, refusal + "in entry " + std::to_string(entries.size()) + ", " +
                            causeOfJsonError(error.what()));
  }
  return entries;
}

bool isNvcc(const std::string& word) {
  return llvm::sys::path::filename(word) == "nvcc";
}

/// Other files are CUDA by a flag, or because Kokkos's wrapper adds one.
bool asksForCuda(const std::vector<std::string>& words) {
  constexpr llvm::StringRef flags[] = {"-x=cu", "--x=cu", "-xcuda", "--language=cuda"};
  llvm::StringRef previous;
  for (const llvm::StringRef word : words) {
    if (((previous == "-x" || previous == "--x") && (word == "cu" || word == "cuda")) ||
        llvm::is_contained(flags, word) || llvm::sys::path::filename(word) == "nvcc_wrapper")
      return true;
    previous = word;
  }
  return false;
}

/// The entry's own file first.
std::vector<std::string> cudaFilesOf(const Entry& entry, std::vector<std::string> words,
                                     const std::string& folder) {
  bool isCuda = false;
  try {
    words = expandResponseFiles(words, folder);
    isCuda = asksForCuda(words);
  } catch (const Failure&) {
    // The missing flags may have asked for CUDA. The entry will fail with this cause.
    isCuda = asksForCuda(words) || llvm::any_of(words, isNvcc);
  }
  std::vector<std::string> files;
  if (isCuda || extensionOf(entry.file) == ".cu")
    files.push_back(absolutePath(entry.file, folder));
  for (const std::string& word : inputFilesOf(words)) {
    const std::string file = absolutePath(word, folder);
    if (extensionOf(file) == ".cu" && realPath(file) != realPath(absolutePath(entry.file, folder)))
      files.push_back(file);
  }
  return files;
}

} // namespace

std::string databaseAt(const std::string& path) {
  return llvm::sys::fs::is_directory(path) ? shortPath(absolutePath("compile_commands.json", path))
                                           : path;
}

std::vector<CompileCommand> readCompileCommands(const std::string& file) {
  if (!llvm::sys::fs::exists(file))
    throw Failure(file, "there is no such file; CMake writes it when it is configured with "
                        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  std::vector<CompileCommand> commands;
  for (const Entry& entry : readEntries(file)) {
    const std::vector<std::string> words =
        entry.arguments.empty() ? splitWords(entry.command) : entry.arguments;
    const std::string folder = absolutePath(entry.directory, parentOf(file));
    CompileCommand command{.folder = folder};
    if (const auto nvcc = llvm::find_if(words, isNvcc); nvcc != words.end()) {
      command.nvcc = nvcc->find('/') == std::string::npos ? *nvcc : absolutePath(*nvcc, folder);
      command.words.assign(nvcc + 1, words.end());
    }
    for (const std::string& source : cudaFilesOf(entry, words, folder))
      commands.emplace_back(command).file = source;
  }
  if (commands.empty())
    throw Failure(file, "no entry compiles a CUDA file");
  return commands;
}

} // namespace warplint::tools
