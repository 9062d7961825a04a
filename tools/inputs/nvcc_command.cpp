#include "tools/inputs/nvcc_command.h"

#include "core/paths.h"
#include "tools/common/failure.h"
#include "tools/common/text_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <cstdlib>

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
                                           "-x",
                                           "--x"};

/// Their value is another program's flag, which may look like one of those above.
constexpr StringRef forwardingFlags[] = {
    "-Xcompiler", "--compiler-options", "-Xlinker", "--linker-options",
    "-Xptxas",    "--ptxas-options",    "-Xnvlink", "--nvlink-options",
    "-Xfatbin",   "-Xcudafe",           "-Xcicc"};

constexpr StringRef architectureFlags[] = {"-arch", "--gpu-architecture", "-gencode",
                                           "--generate-code"};
constexpr StringRef macroFlags[] = {"-D", "--define-macro", "-U", "--undefine-macro"};
constexpr StringRef responseFileFlags[] = {"-optf", "--options-file"};
constexpr StringRef includeFlags[][2] = {
    {"-I", "--include-path"}, {"-isystem", "--system-include"}, {"-include", "--pre-include"}};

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

struct IncludeFlag {
  /// In its short spelling.
  std::string name;
  /// With commas between them.
  StringRef paths;
};

std::optional<IncludeFlag> takeInclude(Cursor& cursor) {
  for (const auto& names : includeFlags)
    if (const std::optional<StringRef> paths = cursor.takeValue(names))
      return IncludeFlag{names[0].str(), *paths};
  if (cursor.peek().starts_with("-I"))
    return IncludeFlag{"-I", StringRef(cursor.take()).drop_front(2)};
  return std::nullopt;
}

void expand(const Words& words, const std::string& folder,
            const std::function<void(const std::string&)>& beforeReading, unsigned depth,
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
      if (beforeReading)
        beforeReading(file);
      expand(splitWords(readText(file)), folder, beforeReading, depth + 1, expanded);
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

/// Takes a flag whose value is the next word and may look like a flag or a file, with that value.
bool takeFlagWithValue(Cursor& cursor, Words& taken) {
  const StringRef flag = cursor.peek();
  const auto isInclude = [&](const auto& names) { return llvm::is_contained(names, flag); };
  if (!llvm::is_contained(forwardingFlags, flag) && !llvm::is_contained(macroFlags, flag) &&
      llvm::none_of(includeFlags, isInclude))
    return false;
  taken.push_back(cursor.take());
  if (!cursor.atEnd())
    taken.push_back(cursor.take());
  return true;
}

bool isInputFile(const std::string& word) {
  constexpr StringRef extensions[] = {".cu", ".c", ".cc", ".cpp", ".cxx", ".o", ".a", ".so"};
  return !word.starts_with('-') && llvm::is_contained(extensions, extensionOf(word));
}

void addArchitecture(NvccCommand& command, const std::string& architecture) {
  if (!architecture.empty() && !llvm::is_contained(command.architectures, architecture))
    command.architectures.push_back(architecture);
}

/// nvcc hands some of these values to a shell, and no true one holds any other character.
void addTargetFlag(NvccCommand& command, const std::string& name, StringRef value) {
  if (llvm::all_of(value,
                   [](char c) { return llvm::isAlnum(c) || StringRef("_-=,[]\"").contains(c); }))
    command.targetFlags.push_back(name + "=" + value.str());
}

Words takeVariable(const char* name) {
  const char* value = std::getenv(name);
  Words words = splitWords(value ? value : "");
  ::unsetenv(name);
  return words;
}

struct EnvironmentFlags {
  // nvcc must not see them too: it refuses `-ptx` for several architectures.
  Words first = takeVariable("NVCC_PREPEND_FLAGS");
  Words last = takeVariable("NVCC_APPEND_FLAGS");

  EnvironmentFlags() {
    // nvcc joins its own folder to this list with a colon. Were the list empty, its programs would
    // load libraries from the working folder, which is the checkout.
    if (const char* folders = std::getenv("LD_LIBRARY_PATH"); !folders || !*folders)
      ::setenv("LD_LIBRARY_PATH", "/dev/null", /*replace=*/1);
  }
};

} // namespace

Words expandResponseFiles(const Words& words, const std::string& folder,
                          const std::function<void(const std::string&)>& beforeReading) {
  Words expanded;
  expand(words, realPath(folder), beforeReading, 0, expanded);
  return expanded;
}

Words inputFilesOf(const Words& words) {
  Words files;
  Words flags;
  for (Cursor cursor(words); !cursor.atEnd();)
    if (!cursor.takeValue(droppedValueFlags) && !takeFlagWithValue(cursor, flags))
      if (const std::string& word = cursor.take(); isInputFile(word))
        files.push_back(word);
  return files;
}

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
  const Words expanded = expandResponseFiles(words, folder);
  for (Cursor cursor(expanded); !cursor.atEnd();) {
    const std::string name = cursor.peek().split('=').first.str();
    if (const std::optional<StringRef> value = cursor.takeValue({"-code", "--gpu-code"})) {
      addTargetFlag(command, name, *value);
      continue;
    }
    if (cursor.takeValue(droppedValueFlags) || takeFlagWithValue(cursor, command.flags))
      continue;
    if (const std::optional<StringRef> value = cursor.takeValue(architectureFlags)) {
      addArchitecture(command, architectureOf(*value));
      addTargetFlag(command, name, *value);
      continue;
    }
    const std::string& word = cursor.take();
    if (word == "-dc" || word == "--device-c")
      command.flags.emplace_back("-rdc=true");
    else if (!llvm::is_contained(droppedSwitches, word) && !isInputFile(word) &&
             (word.starts_with('-') ||
              realPath(absolutePath(word, command.folder)) != realPath(command.source)))
      command.flags.push_back(word);
  }
  return command;
}

void addUsersFlags(NvccCommand& command, const Words& afterDashes) {
  static const EnvironmentFlags environment;
  const auto add = [&](const Words& words, bool isFirst) {
    const NvccCommand more = parseNvccCommand(command.source, command.folder, words);
    command.flags.insert(isFirst ? command.flags.begin() : command.flags.end(), more.flags.begin(),
                         more.flags.end());
    llvm::append_range(command.targetFlags, more.targetFlags);
    for (const std::string& architecture : more.architectures)
      addArchitecture(command, architecture);
  };
  add(environment.first, /*isFirst=*/true);
  add(afterDashes, /*isFirst=*/false);
  add(environment.last, /*isFirst=*/false);
}

std::vector<IncludePath> includesOf(const NvccCommand& command) {
  std::vector<IncludePath> includes;
  for (Cursor cursor(command.flags); !cursor.atEnd();) {
    const std::optional<IncludeFlag> include = takeInclude(cursor);
    if (!include)
      cursor.take();
    else if (include->name != "-include")
      for (const StringRef path : llvm::split(include->paths, ','))
        includes.push_back({absolutePath(path.str(), command.folder), include->name == "-isystem"});
  }
  return includes;
}

Words flagsUnder(const std::string& root, const NvccCommand& command) {
  Words flags;
  for (Cursor cursor(command.flags); !cursor.atEnd();) {
    if (const std::optional<IncludeFlag> include = takeInclude(cursor))
      for (const StringRef path : llvm::split(include->paths, ','))
        llvm::append_values(flags, include->name, (path.starts_with("/") ? root : "") + path.str());
    else
      flags.push_back(cursor.take());
  }
  return flags;
}

} // namespace warplint::tools
