#include "tools/common/modules.h"

namespace warplint::tools {
namespace {

/// "Fatbin ptx code:", "Fatbin elf code:", or "member libx.a:y.o:" from an archive.
bool startsBanner(std::string_view line) {
  return (line.starts_with("Fatbin ") && line.ends_with(" code:")) ||
         (line.starts_with("member ") && line.ends_with(':'));
}

bool isListing(std::string_view text) {
  constexpr std::size_t longestPreamble = 4096;
  const std::string_view start = text.substr(0, longestPreamble);
  return start.find("Fatbin ptx code:") != std::string_view::npos ||
         start.find("Fatbin elf code:") != std::string_view::npos;
}

/// Each module runs from its `.version` line to the next banner.
std::vector<ByteRange> modulesOfListing(const SourceText& source, ByteRange content) {
  std::vector<ByteRange> modules;
  bool inModule = false;
  for (unsigned number = 1; number <= source.lineCount(); ++number) {
    std::string_view line = source.line(number);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (inModule && startsBanner(line)) {
      modules.back().end = source.lineStart(number);
      inModule = false;
    } else if (!inModule && line.starts_with(".version")) {
      modules.push_back({source.lineStart(number), content.end});
      inModule = true;
    }
  }
  return modules;
}

} // namespace

std::vector<ByteRange> findModules(const TextFile& file) {
  if (isListing(file.source().text()))
    return modulesOfListing(file.source(), file.content());
  return {file.content()};
}

Module loadModule(const TextFile& file, ByteRange range) {
  const SourceText& whole = file.source();
  if (range == ByteRange{0, whole.text().size()})
    return {range, 0, whole};
  const Location start = whole.locate({range.begin, range.begin});
  std::string text = std::string(start.line - 1, '\n') + std::string(start.column - 1, ' ');
  const std::size_t padding = text.size();
  text += whole.slice(range);
  return {range, padding, SourceText(whole.name(), std::move(text))};
}

std::string rewriteModules(const TextFile& file,
                           const std::function<std::string(const SourceText&)>& rewrite) {
  const SourceText& whole = file.source();
  std::string text;
  std::size_t copied = 0;
  for (const ByteRange range : findModules(file)) {
    const Module module = loadModule(file, range);
    text += whole.slice({copied, range.begin});
    text += std::string_view(rewrite(module.source)).substr(module.padding);
    copied = range.end;
  }
  return text += whole.text().substr(copied);
}

} // namespace warplint::tools
