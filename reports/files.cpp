#include "reports/files.h"

#include "core/paths.h"
#include "core/read_log.h"
#include "reports/escape.h"
#include "reports/quoting.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <tuple>

namespace warplint::reports {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// An input names its source files, so it could name a huge one.
constexpr std::uint64_t maxFileBytes = std::uint64_t{256} << 20;

std::string joinPaths(llvm::StringRef folder, llvm::StringRef file) {
  llvm::SmallString<256> joined(folder);
  path::append(joined, file);
  path::remove_dots(joined);
  return joined.str().str();
}

unsigned characterColumn(std::string_view line, unsigned byteColumn) {
  const std::string_view before = line.substr(0, std::max(byteColumn, 1U) - 1);
  const bool startsWithByteOrderMark = before.starts_with("\xEF\xBB\xBF");
  const auto characters = before.size() - std::ranges::count_if(before, isContinuationByte);
  return characters + (startsWithByteOrderMark ? 0 : 1);
}

} // namespace

std::optional<std::string> readFileFromDisk(const std::string& file) {
  fs::file_status status;
  if (fs::status(file, status) || !fs::is_regular_file(status) || status.getSize() > maxFileBytes)
    return std::nullopt;
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  if (!buffer)
    return std::nullopt;
  noteRead(file);
  return (*buffer)->getBuffer().str();
}

std::vector<std::string> sourceCandidates(const std::string& file, const std::string& input,
                                          const std::string& root) {
  if (!path::is_relative(file))
    return {file};
  return {file, joinPaths(path::parent_path(input), file), joinPaths(root, file)};
}

Files::Files(const RenderContext& context)
    : readFile_(context.readFile), trustedPaths_(context.trustedPaths) {
  workingFolder_ = realPath(".");
  root_ = context.repositoryRoot.empty() ? workingFolder_ : realPath(context.repositoryRoot);
}

const SourceText* Files::text(const std::string& file) {
  const auto [entry, isNew] = texts_.try_emplace(file);
  if (isNew)
    if (std::optional<std::string> content = readFile_(file))
      entry->second.emplace(file, std::move(*content));
  return entry->second ? &*entry->second : nullptr;
}

std::optional<Location> Files::findSource(const std::optional<SourcePosition>& source,
                                          const Location& input) {
  if (!source || source->line == 0)
    return std::nullopt;
  for (const std::string& candidate : sourceCandidates(source->file, input.file, root_)) {
    const SourceText* found = mayQuote(candidate, input.file) ? text(candidate) : nullptr;
    if (!found || found->lineStart(source->line) >= found->text().size())
      continue;
    // Line information often has no column; the statement's start is then the best answer.
    const std::string_view line = found->line(source->line);
    const std::size_t end = line.find_last_not_of(" \t") + 1;
    const std::size_t indent = std::min(line.find_first_not_of(" \t"), end);
    const bool hasColumn = source->column > indent && source->column <= end;
    const unsigned column = hasColumn ? source->column : indent + 1;

    const std::string shorter = pathBelow(workingFolder_, candidate).value_or(candidate);
    return Location{text(shorter) ? shorter : candidate, source->line, column, source->line,
                    static_cast<unsigned>(end + 1)};
  }
  return std::nullopt;
}

Location Files::reviewLocation(const Location& input, const std::optional<SourcePosition>& source) {
  const std::optional<Location> inSource = findSource(source, input);
  if (inSource && (isInRepository(inSource->file) || !isInRepository(input.file)))
    return *inSource;
  return input;
}

Location Files::reviewLocation(const Finding& finding) {
  Location location = reviewLocation(finding.location, finding.source);
  if (isInRepository(location.file))
    return location;
  for (const Related& related : finding.related) {
    const std::optional<Location> frame = findSource(related.source, related.location);
    if (related.location == finding.location && frame && isInRepository(frame->file))
      return *frame;
  }
  return location;
}

bool Files::isLibraryStep(const Finding& finding, const Related& related) {
  const bool isOtherAccess =
      &related == finding.related.data() && finding.witness.accesses.size() > 1;
  if (isOtherAccess || !related.source || !finding.source ||
      related.source->file == finding.source->file)
    return false;
  const std::optional<Location> source = findSource(related.source, related.location);
  return source && !repositoryPath(source->file);
}

Location Files::inCharacters(Location location) {
  location.line = std::max(location.line, 1U);
  location.column = std::max(location.column, 1U);
  if (std::tie(location.endLine, location.endColumn) < std::tie(location.line, location.column)) {
    location.endLine = location.line;
    location.endColumn = location.column;
  }
  if (const SourceText* source = text(location.file)) {
    location.column = characterColumn(source->line(location.line), location.column);
    location.endColumn = characterColumn(source->line(location.endLine), location.endColumn);
  }
  return location;
}

std::optional<std::string> Files::repositoryPath(const std::string& file) {
  return pathBelow(root_, realPath(file));
}

std::string Files::displayPath(const std::string& file) {
  return repositoryPath(file).value_or(file);
}

const std::string& Files::realPath(const std::string& file) {
  const auto [entry, isNew] = realPaths_.try_emplace(file);
  if (isNew) {
    llvm::SmallString<256> real;
    if (fs::real_path(file, real)) {
      real = path::is_relative(file) ? joinPaths(workingFolder_, file) : file;
      path::remove_dots(real, /*remove_dot_dot=*/true);
    }
    entry->second = real.str();
  }
  return entry->second;
}

bool Files::isOnDisk(const std::string& file) {
  return fs::is_regular_file(file);
}

bool Files::mayQuote(const std::string& source, const std::string& input) {
  const std::string& real = realPath(source);
  const auto holdsIt = [&](const std::string& place) { return pathBelow(place, real).has_value(); };
  if (llvm::is_contained(trustedPaths_, real))
    return true;
  if (!isSourceFile(real))
    return false;
  const auto [entry, isNew] = repositories_.try_emplace(input);
  if (isNew)
    entry->second = repositoryOf(parentOf(absolutePath(input)));
  // The input may lie in a submodule of the repository that is being checked.
  return !entry->second || holdsIt(*entry->second) ||
         (pathBelow(root_, *entry->second) && holdsIt(root_) && repositoryOf(root_)) ||
         isInstalledSource(real) || llvm::any_of(trustedPaths_, holdsIt);
}

bool Files::isInRepository(const std::string& file) {
  return repositoryPath(file) && isOnDisk(file);
}

} // namespace warplint::reports
