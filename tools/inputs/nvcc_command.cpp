#include "tools/inputs/nvcc_command.h"

#include "tools/common/failure.h"
#include "tools/common/paths.h"
#include "tools/common/text_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace warplint::tools {
namespace {

using llvm::StringRef;
using Words = std::vector<std::string>;

/// They choose another output, write beside it, or take the line information's place.
constexpr StringRef droppedSwitches[] = {"-c",
                                         "--compile",
                                         "-dw",
                                         "--device-w",
                                         "-dlink",
                                         "--device-link",
                                         "-link",
                                         "--link",
                                         "-lib",
                                         "--lib",
                                         "-run",
                                         "--run",
                                         "-shared",
                                         "--shared",
                                         "-cubin",
                                         "--cubin",
                                         "-fatbin",
                                         "--fatbin",
                                         "-ptx",
                                         "--ptx",
                                         "-cuda",
                                         "--cuda",
                                         "-E",
                                         "--preprocess",
                                         "-M",
                                         "-MM",
                                         "-MD",
                                         "-MMD",
                                         "-MP",
                                         "--generate-dependencies",
                                         "--generate-dependencies-with-compile",
                                         "--generate-nonsystem-dependencies",
                                         "--generate-nonsystem-dependencies-with-compile",
                                         "--generate-dependency-targets",
                                         "-keep",
                                         "--keep",
                                         "-save-temps",
                                         "--save-temps",
                                         "-dlto",
                                         "--dlink-time-opt",
                                         "-lto",
                                         "--lto",
                                         "-G",
                                         "--device-debug",
                                         "-lineinfo",
                                         "--generate-line-info",
                                         "-dryrun",
                                         "--dryrun"};

constexpr StringRef droppedValueFlags[] = {"-o",
                                           "--output-file",
                                           "-odir",
                                           "--output-directory",
                                           "-MF",
                                           "--dependency-output",
                                           "-MT",
                                           "--dependency-target-name",
                                           "-keep-dir",
                                           "--keep-dir",
                                           "-time",
                                           "--time",
                                           "-fdevice-time-trace",
                                           "--fdevice-time-trace",
                                           "-code",
                                           "--gpu-code",
                                           "-x",
                                           "--x"};

/// Their value is another program's flag, which may look like one of those above.
constexpr StringRef forwardingFlags[] = {
    "-Xcompiler", "--compiler-options", "-Xlinker", "--linker-options",
    "-Xptxas",    "--ptxas-options",    "-Xnvlink", "--nvlink-options",
    "-Xfatbin",   "-Xcudafe",           "-Xcicc"};

constexpr StringRef architectureFlags[] = {"-arch", "--gpu-architecture", "-gencode",
                                           "--generate-code"};
constexpr StringRef responseFileFlags[] = {"-optf", "--options-file"};
constexpr StringRef includeFlags[] = {"-I", "--include-path"};
constexpr StringRef systemIncludeFlags[] = {"-isystem", "--system-include"};
constexpr StringRef preIncludeFlags[] = {"-include", "--pre-include"};

/// Walks over words, where a flag's value follows "=" or is the next word.
class Cursor {
public:
  explicit Cursor(const Words& words) : rest_(words) {}

  bool atEnd() const { return rest_.empty(); }
  StringRef peek() const { return rest_.front(); }
  const std::string& take() { return rest_.consume_front(); }

  /// Takes one of these flags, if it is next, and gives its value.
  std::optional<StringRef> takeValue(llvm::ArrayRef<StringRef> names) {
    const auto [name, value] = peek().split('=');
    if (!llvm::is_contained(names, name))
      return std::nullopt;
    const bool joined = take().size() > name.size();
    return joined || atEnd() ? value : StringRef(take());
  }

private:
  llvm::ArrayRef<std::string> rest_;
};

void expandResponseFiles(const Words& words, const std::string& folder, unsigned depth,
                         Words& expanded) {
  constexpr unsigned deepest = 15;
  for (Cursor cursor(words); !cursor.atEnd();) {
    const std::optional<StringRef> files = cursor.peek().starts_with("@")
                                               ? StringRef(cursor.take()).drop_front()
                                               : cursor.takeValue(responseFileFlags);
    if (!files) {
      expanded.push_back(cursor.take());
      continue;
    }
    for (const StringRef name : llvm::split(*files, ',')) {
      const std::string file = shortPath(absolutePath(name.str(), folder));
      if (depth == deepest)
        throw Failure(file, "response files include each other without end");
      expandResponseFiles(splitWords(readText(file)), folder, depth + 1, expanded);
    }
  }
}

/// "90a" from "sm_90a" or "arch=compute_90a,code=sm_90a"; empty for "native" and "all".
std::string architectureOf(StringRef value) {
  if (value.contains("arch="))
    value = value.split("arch=").second;
  value = value.ltrim("\"'");
  if (!value.consume_front("sm_") && !value.consume_front("compute_") &&
      !value.consume_front("lto_"))
    return "";
  return value.take_while(llvm::isAlnum).str();
}

} // namespace

Words splitWords(const std::string& line) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(line, saver, words);
  return {words.begin(), words.end()};
}

NvccCommand parseNvccCommand(const std::string& source, const std::string& folder,
                             const Words& words) {
  NvccCommand command{.folder = realPath(folder), .source = absolutePath(source)};
  Words expanded;
  expandResponseFiles(words, command.folder, 0, expanded);
  for (Cursor cursor(expanded); !cursor.atEnd();) {
    if (cursor.takeValue(droppedValueFlags))
      continue;
    if (const std::optional<StringRef> value = cursor.takeValue(architectureFlags)) {
      const std::string architecture = architectureOf(*value);
      if (!architecture.empty() && !llvm::is_contained(command.architectures, architecture))
        command.architectures.push_back(architecture);
      continue;
    }
    const std::string& word = cursor.take();
    if (llvm::is_contained(forwardingFlags, word) && !cursor.atEnd())
      llvm::append_values(command.flags, word, cursor.take());
    else if (word == "-dc" || word == "--device-c")
      command.flags.emplace_back("-rdc=true");
    else if (!llvm::is_contained(droppedSwitches, word) &&
             (word.starts_with('-') ||
              realPath(absolutePath(word, command.folder)) != realPath(command.source)))
      command.flags.push_back(word);
  }
  return command;
}

Words mapIncludes(const NvccCommand& command,
                  const std::function<std::string(const IncludePath&)>& change) {
  Words flags;
  const auto add = [&](const char* flag, StringRef paths, bool system) {
    for (const StringRef path : llvm::split(paths, ','))
      llvm::append_values(flags, std::string(flag),
                          change({absolutePath(path.str(), command.folder), system}));
  };
  for (Cursor cursor(command.flags); !cursor.atEnd();) {
    if (const auto paths = cursor.takeValue(includeFlags))
      add("-I", *paths, false);
    else if (const auto systemPaths = cursor.takeValue(systemIncludeFlags))
      add("-isystem", *systemPaths, true);
    else if (cursor.peek().starts_with("-I"))
      add("-I", StringRef(cursor.take()).drop_front(2), false);
    else if (const auto file = cursor.takeValue(preIncludeFlags))
      // A relative name is sought along the include path.
      llvm::append_values(flags, std::string("-include"),
                          file->starts_with("/") ? change({file->str()}) : file->str());
    else
      flags.push_back(cursor.take());
  }
  return flags;
}

} // namespace warplint::tools
