#include "tools/inputs/includers.h"

#include "core/paths.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <system_error>
#include <vector>

namespace warplint::tools {
namespace {

constexpr llvm::StringRef sourceExtensions[] = {".cu",  ".cuh", ".h",   ".hh",  ".hpp",
                                                ".hxx", ".inc", ".inl", ".ipp", ".tpp"};

std::string nameOf(llvm::StringRef path) {
  return llvm::sys::path::filename(path).str();
}

/// A file next to the includer wins; any other is found through a search path that is not known.
bool mayName(const std::string& spelling, const std::string& includer, const std::string& header) {
  if (const std::string beside = absolutePath(spelling, parentOf(includer));
      llvm::sys::fs::exists(beside))
    return realPath(beside) == header;
  llvm::StringRef tail = spelling;
  while (tail.consume_front("../") || tail.consume_front("./")) {
  }
  return header.ends_with("/" + tail.str());
}

} // namespace

void IncludeGraph::add(const std::string& folder, bool isRecursive) {
  if (!folders_.insert(folder).second)
    return;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error, /*follow_symlinks=*/false), end;
       !error && entry != end; entry.increment(error)) {
    if (entry->type() == llvm::sys::fs::file_type::directory_file) {
      if (isRecursive && !nameOf(entry->path()).starts_with('.'))
        add(entry->path(), isRecursive);
    } else if (entry->type() == llvm::sys::fs::file_type::regular_file &&
               llvm::is_contained(sourceExtensions, extensionOf(entry->path()))) {
      read(entry->path());
    }
  }
}

void IncludeGraph::read(const std::string& file) {
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  if (!buffer)
    return;
  llvm::StringRef text = (*buffer)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    line = line.ltrim();
    if (!line.consume_front("#") || !line.ltrim().starts_with("include"))
      continue;
    const llvm::StringRef quoted = line.substr(line.find_first_of("\"<")).substr(1);
    const llvm::StringRef spelling = quoted.take_front(quoted.find_first_of("\">"));
    includes_.emplace(nameOf(spelling), Include{file, spelling.str()});
  }
}

std::set<std::string> IncludeGraph::unitsIncluding(const std::string& header) const {
  std::set<std::string> seen;
  for (std::vector pending{realPath(header)}; !pending.empty();) {
    const std::string included = pending.back();
    pending.pop_back();
    for (auto [entry, end] = includes_.equal_range(nameOf(included)); entry != end; ++entry) {
      const std::string includer = realPath(entry->second.includer);
      if (mayName(entry->second.spelling, includer, included) && seen.insert(includer).second)
        pending.push_back(includer);
    }
  }
  std::erase_if(seen, [](const std::string& file) { return extensionOf(file) != ".cu"; });
  return seen;
}

} // namespace warplint::tools
