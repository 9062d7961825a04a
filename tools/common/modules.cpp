#include "tools/common/modules.h"

#include "tools/common/log_prefix.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <utility>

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

bool isDumpBanner(llvm::StringRef line) {
  return line.contains("// -----//") || line.contains("// *** IR Dump");
}

bool startsMlir(llvm::StringRef line) {
  constexpr llvm::StringRef starts[] = {"module {",           "module @", "module attributes",
                                        "\"builtin.module\"", "tt.func ", "func.func ",
                                        "gpu.module "};
  return llvm::any_of(starts, [&](llvm::StringRef start) { return line.starts_with(start); });
}

bool startsModule(llvm::StringRef line) {
  line = line.ltrim();
  return (line.starts_with("//") && isDumpBanner(line)) || startsMlir(line) ||
         line.starts_with(".version ");
}

/// MLIR's `// -----` chunks share nothing, so trying a fix in one need not read the others. A chunk
/// that does not show its language stays with its neighbour, and a log of dumps stays whole.
std::vector<ModulePlace> chunksOf(const SourceText& source, ByteRange content) {
  constexpr llvm::StringRef separator = "// -----";
  std::vector<ModulePlace> chunks{{content}};
  const llvm::StringRef text = source.slice(content);
  if (!text.contains(separator) || isDumpBanner(text))
    return chunks;
  bool hasMlir = false;
  std::optional<std::size_t> cut;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (hasMlir && line.trim() == separator) {
      cut = line.data() - source.text().data();
    } else if (startsMlir(line.ltrim())) {
      hasMlir = true;
      if (const std::optional<std::size_t> start = std::exchange(cut, std::nullopt)) {
        chunks.back().range.end = *start;
        chunks.push_back({{*start, content.end}});
      }
    }
  }
  return chunks;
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
  return chunksOf(file.source(), file.content());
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
