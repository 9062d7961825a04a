#include "tools/common/modules.h"

#include "tools/common/log_prefix.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace warplint::tools {
namespace {

/// "Fatbin ptx code:", "Fatbin elf code:", or "member libx.a:y.o:" from an archive.
bool startsBanner(std::string_view line) {
  return (line.starts_with("Fatbin ") && line.ends_with(" code:")) ||
         (line.starts_with("member ") && line.ends_with(':'));
}

/// Each module runs from its `.version` line to the next banner.
std::vector<ModulePlace> modulesOfListing(const SourceText& source, ByteRange content) {
  std::vector<ModulePlace> modules;
  bool inModule = false;
  for (unsigned number = 1; number <= source.lineCount(); ++number) {
    std::string_view line = source.line(number);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (inModule && startsBanner(line)) {
      modules.back().range.end = source.lineStart(number);
      inModule = false;
    } else if (!inModule && line.starts_with(".version")) {
      modules.push_back({{source.lineStart(number), content.end}});
      inModule = true;
    }
  }
  return modules;
}

bool startsModule(llvm::StringRef line) {
  constexpr llvm::StringRef starts[] = {"// -----//",         "// *** IR Dump", "module ",
                                        "\"builtin.module\"", "tt.func ",       "gpu.module ",
                                        ".version "};
  return llvm::any_of(starts,
                      [&](llvm::StringRef start) { return line.ltrim().starts_with(start); });
}

/// One for each process that wrote a module into the log; none if no module has a prefix.
std::vector<ModulePlace> modulesOfLog(const SourceText& source, ByteRange content) {
  std::vector<ModulePlace> modules;
  bool hasPrefix = false;
  std::string_view writer;
  for (const llvm::StringRef line : llvm::split(source.slice(content), '\n')) {
    const LogPrefix prefix = logPrefixOf(line);
    if (prefix.length > 0)
      writer = prefix.writer;
    if (!startsModule(line.substr(prefix.length)))
      continue;
    hasPrefix |= prefix.length > 0;
    if (llvm::none_of(modules, [&](const ModulePlace& place) { return *place.writer == writer; }))
      modules.push_back({content, std::string(writer)});
  }
  return hasPrefix ? modules : std::vector<ModulePlace>();
}

/// `log` with spaces in place of its prefixes and of what others than `chosen` wrote. A line with
/// no prefix continues the message before it.
std::string linesOfWriter(std::string_view log, std::string_view chosen) {
  std::string text(log);
  std::string_view writer;
  for (const llvm::StringRef line : llvm::split(log, '\n')) {
    const LogPrefix prefix = logPrefixOf(line);
    if (prefix.length > 0)
      writer = prefix.writer;
    std::fill_n(text.begin() + (line.data() - log.data()),
                writer == chosen ? prefix.length : line.size(), ' ');
  }
  return text;
}

} // namespace

bool isListing(const TextFile& file) {
  constexpr std::size_t longestPreamble = 4096;
  const llvm::StringRef start = file.source().text().substr(0, longestPreamble);
  return start.contains("Fatbin ptx code:") || start.contains("Fatbin elf code:") ||
         start.contains("Fatbin nvvm code:");
}

std::vector<ModulePlace> findModules(const TextFile& file) {
  if (isListing(file))
    return modulesOfListing(file.source(), file.content());
  if (std::vector<ModulePlace> modules = modulesOfLog(file.source(), file.content());
      !modules.empty())
    return modules;
  return {{file.content()}};
}

Module loadModule(const TextFile& file, const ModulePlace& place) {
  const SourceText& whole = file.source();
  const ByteRange range = place.range;
  if (range == ByteRange{0, whole.text().size()} && !place.writer)
    return {range, 0, whole};
  const Location start = whole.locate({range.begin, range.begin});
  const std::size_t padding = start.column - 1;
  std::string text(padding, ' ');
  if (place.writer)
    text += linesOfWriter(whole.slice(range), *place.writer);
  else
    text += whole.slice(range);
  return {range, padding, SourceText(whole.name(), std::move(text), start.line),
          place.writer.has_value()};
}

std::string rewriteModules(const TextFile& file,
                           const std::function<std::string(const SourceText&)>& rewrite) {
  const SourceText& whole = file.source();
  std::string text;
  std::size_t copied = 0;
  for (const ModulePlace& place : findModules(file)) {
    if (place.writer)
      continue;
    const Module module = loadModule(file, place);
    const ByteRange range = place.range;
    text += whole.slice({copied, range.begin});
    text += std::string_view(rewrite(module.source)).substr(module.padding);
    copied = range.end;
  }
  return text += whole.text().substr(copied);
}

} // namespace warplint::tools
