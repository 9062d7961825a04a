// Splits an input into independent pieces of IR, and reads a log's banners.
#include "analyzer/mlir/reader/markup.h"
#include "analyzer/mlir/reader/reader.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace warplint::ir {
namespace {

using llvm::StringRef;

/// `// -----// IR Dump Before Name (flag) ... //----- //`.
struct Banner {
  /// The pass's flag, or its name if the banner has no flag.
  StringRef pass;
  bool isAfter = false;
};

/// The lines [first, end) between two separators.
struct Section {
  unsigned first = 1;
  unsigned end = 1;
  std::optional<Banner> banner;
  bool isTriton = false;
  /// Triton's own output in the LLVM dialect, where no buffer is left to follow.
  bool isLowered = false;
  /// Dumped from within a pass that has moved a partition's body out into a module of its own.
  /// Such IR is not valid, and the next whole dump shows what the pass made of it.
  bool isTakenApart = false;
  /// It shares its banner with the section before.
  bool isContinuation = false;
};

StringRef lineAt(const SourceText& source, unsigned number) {
  return StringRef(trimMarkup(source.line(number))).ltrim();
}

std::optional<Banner> bannerOf(StringRef line) {
  if (!line.contains("// -----//") && !line.starts_with("// *** IR Dump"))
    return std::nullopt;
  StringRef rest = line.split("IR Dump ").second;
  const bool isAfter = rest.consume_front("After");
  if (!isAfter && !rest.consume_front("Before"))
    return std::nullopt;
  const auto [name, details] = rest.ltrim(": ").split(' ');
  const bool hasFlag = details.starts_with("(") && !details.starts_with("('");
  return Banner{hasFlag ? details.drop_front().split(')').first : name.rtrim(':'), isAfter};
}

bool isComment(StringRef line) {
  return line.trim().empty() || line.ltrim().starts_with("//");
}

bool isAlias(StringRef line) {
  const auto [name, value] = line.split('=');
  return (line.starts_with("#") || line.starts_with("!")) && !value.empty() &&
         !name.rtrim().contains(' ');
}

/// Tells the first line of IR from a line of a log.
bool startsIr(StringRef line) {
  line = line.ltrim();
  line.consume_front("\"");
  static constexpr StringRef starts[] = {"module",  "builtin.", "tt.",    "func.", "gpu.",
                                         "memref.", "llvm.",    "arith.", "{-#",   "%"};
  return isAlias(line) || llvm::any_of(starts, [&](StringRef s) { return line.starts_with(s); });
}

bool startsTopLevel(StringRef line) {
  static constexpr StringRef starts[] = {"module {",           "module @", "module attributes",
                                         "\"builtin.module\"", "tt.func ", "func.func ",
                                         "gpu.module "};
  return llvm::any_of(starts, [&](StringRef start) { return line.starts_with(start); });
}

/// How many more braces the line opens than it closes, outside strings and comments.
int bracesOpened(StringRef line) {
  int opened = 0;
  bool inString = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"')
      inString = !inString;
    else if (inString)
      at += line[at] == '\\' ? 1 : 0;
    else if (line.substr(at).starts_with("//"))
      break;
    else
      opened += (line[at] == '{' ? 1 : 0) - (line[at] == '}' ? 1 : 0);
  }
  return opened;
}

/// The line after the dump that starts at `first`: its aliases, one operation, and the locations
/// that this refers to.
unsigned endOfDump(const SourceText& source, unsigned first, unsigned end) {
  llvm::StringSet<> aliases;
  const auto isNewAlias = [&](StringRef line) {
    return isAlias(line) && aliases.insert(line.split('=').first.rtrim()).second;
  };
  unsigned number = first;
  bool refersToLocations = false;
  for (int depth = 0; number < end;) {
    const StringRef line = lineAt(source, number++);
    if (depth == 0 && isNewAlias(line))
      continue;
    refersToLocations |= line.contains("loc(#");
    depth += bracesOpened(line);
    if (depth <= 0 && line.contains('}'))
      break;
  }
  for (; number < end; ++number) {
    const StringRef line = lineAt(source, number);
    if (!isComment(line) && !(refersToLocations && line.contains("= loc(") && isNewAlias(line)))
      break;
  }
  return number;
}

/// Sections are found by their lines, so IR after a lone CR could be lost. A progress bar's are
/// harmless.
void refuseLoneReturns(const SourceText& source) {
  const StringRef text = source.text();
  for (std::size_t at = text.find('\r'); at != StringRef::npos; at = text.find('\r', at + 1))
    if (startsIr(text.slice(at + 1, text.find_first_of("\r\n", at + 1))))
      throw exec::ReadError(at, "this line ends in a lone CR; save the file with LF or CRLF");
}

void classify(const SourceText& source, Section& section) {
  for (unsigned number = section.first; number < section.end && !section.isTriton; ++number) {
    const StringRef line = lineAt(source, number);
    if (isComment(line))
      continue;
    section.isLowered |= section.banner && line.contains("llvm.func");
    section.isTriton = line.contains("tt.func") || line.contains("!tt.") || line.contains("!ttg.");
  }
  const StringRef text =
      source.slice({source.lineStart(section.first), source.lineStart(section.end)});
  const bool fromTriton = text.contains("ttg.num-warps") || text.contains("triton_gpu.num-warps");
  section.isLowered &= fromTriton && !text.contains("tt.func");
  section.isTriton |= !text.contains("llvm.func") && !text.contains("gpu.func") &&
                      (text.contains("#ttg.") || text.contains("#triton_gpu."));
  section.isTakenApart =
      section.banner && text.split("\"ttg.warp_specialize\"").second.contains("\"builtin.module\"");
}

/// Gives each further module under the last section's banner a section of its own.
void splitDumps(const SourceText& source, std::vector<Section>& sections) {
  const auto find = [&](unsigned number, bool (*matches)(StringRef)) {
    while (number < sections.back().end && !matches(lineAt(source, number)))
      ++number;
    return number;
  };
  while (sections.back().banner) {
    Section next = sections.back();
    const unsigned dumpEnd = endOfDump(source, find(next.first, startsIr), next.end);
    next.first = find(dumpEnd, startsTopLevel);
    if (next.first == next.end)
      return;
    while (next.first > dumpEnd &&
           (isAlias(lineAt(source, next.first - 1)) || isComment(lineAt(source, next.first - 1))))
      --next.first;
    next.isContinuation = true;
    sections.back().end = next.first;
    sections.push_back(next);
  }
}

std::vector<Section> sectionsOf(const SourceText& source) {
  std::vector<Section> sections{{source.firstLine(), source.firstLine()}};
  for (unsigned number = source.firstLine(); number <= source.lineCount(); ++number) {
    const StringRef line = lineAt(source, number);
    const std::optional<Banner> banner = bannerOf(line);
    if (banner || line.trim() == "// -----") {
      splitDumps(source, sections);
      sections.push_back({number + 1, number + 1, banner});
    } else {
      sections.back().end = number + 1;
    }
  }
  splitDumps(source, sections);
  for (Section& section : sections)
    classify(source, section);
  return sections;
}

/// Moves the ends of `section` in, past whatever else the log holds.
void trimLogLines(const SourceText& source, Section& section) {
  while (section.first < section.end && !startsIr(lineAt(source, section.first)))
    ++section.first;
  if (section.banner)
    section.end = endOfDump(source, section.first, section.end);
}

/// False if the section holds nothing to read.
bool narrowToIr(const SourceText& source, Section& section, bool isFirst, bool precedesDump) {
  Section trimmed = section;
  if (section.banner || isFirst)
    trimLogLines(source, trimmed);
  // Text in which no line starts IR is the log's, or else it is left for the parser to refuse.
  if (trimmed.first < trimmed.end || (section.banner && !section.isTriton) || precedesDump)
    section = trimmed;
  while (section.first < section.end && isComment(lineAt(source, section.first)))
    ++section.first;
  return section.first < section.end && (section.isTriton || !precedesDump);
}

bool insertsFences(StringRef pass) {
  return pass == "triton-nvidia-gpu-fence-insertion";
}

/// Passes that run only before Triton inserts its fences. Gluon runs none of them.
bool precedesFences(StringRef pass) {
  static constexpr StringRef passes[] = {"convert-triton-to-tritongpu",
                                         "tritongpu-coalesce",
                                         "tritongpu-accelerate-matmul",
                                         "tritongpu-remove-layout-conversions",
                                         "tritongpu-assign-latencies",
                                         "tritongpu-schedule-loops",
                                         "tritongpu-automatic-warp-specialization",
                                         "tritongpu-partition-scheduling",
                                         "tritongpu-pipeline",
                                         "tritongpu-prefetch",
                                         "tritongpu-reorder-instructions",
                                         "LowerLoops",
                                         "ExpandLoops"};
  return insertsFences(pass) || llvm::is_contained(passes, pass);
}

/// Passes of the way from the cached TTGIR to LLVM.
bool lowers(StringRef pass) {
  return pass == "convert-scf-to-cf" || pass.starts_with("allocate-shared-memory") ||
         pass == "tritongpu-allocate-warp-groups" || pass == "convert-triton-gpu-to-llvm";
}

/// Names the passes round each dump, and its stage. A log may hold many compilations.
class PassTracker {
public:
  void describe(const Section& section, std::vector<Chunk>& chunks) {
    if (section.isContinuation && chunks.size() > firstOfCompilation_ + 1) {
      // A second module under one banner has had the same passes as the first.
      Chunk chunk = chunks[chunks.size() - 2];
      chunk.range = chunks.back().range;
      chunk.flavour = chunks.back().flavour;
      chunks.back() = chunk;
      return;
    }
    const auto& [pass, isAfter] = *section.banner;
    if (precedesFences(pass)) {
      for (std::size_t index = undecided_; index < chunks.size(); ++index)
        chunks[index].stage = IrStage::Scheduled;
      stage_ = IrStage::Scheduled;
    }
    if (lowers(pass) || (isAfter && insertsFences(pass)))
      stage_ = IrStage::Final;

    Chunk& chunk = chunks.back();
    chunk.isDump = true;
    chunk.compilation = compilation_;
    chunk.stage = stage_;
    chunk.afterPass = isAfter ? pass : running_;
    chunk.beforePass = isAfter ? "" : pass;
    if (!isAfter)
      running_ = pass;
    if (insertsFences(pass))
      stage_ = IrStage::Final;
    if (stage_ != IrStage::Auto)
      undecided_ = chunks.size();
  }

  void endCompilation(const std::vector<Chunk>& chunks) {
    ++compilation_;
    running_ = "";
    stage_ = IrStage::Auto;
    undecided_ = firstOfCompilation_ = chunks.size();
  }

private:
  /// The pass of the last "Dump Before".
  StringRef running_;
  unsigned compilation_ = 0;
  std::size_t firstOfCompilation_ = 0;
  IrStage stage_ = IrStage::Auto;
  /// The first chunk whose stage a later banner may yet settle.
  std::size_t undecided_ = 0;
};

} // namespace

std::vector<Chunk> splitInput(const SourceText& source) {
  refuseLoneReturns(source);
  std::vector<Section> sections = sectionsOf(source);
  std::vector<Chunk> chunks;
  PassTracker passes;
  for (Section& section : sections) {
    if (section.isLowered) {
      passes.endCompilation(chunks);
      continue;
    }
    const bool isFirst = &section == &sections.front();
    const bool precedesDump = isFirst && sections.size() > 1 && sections[1].banner;
    if (section.isTakenApart || !narrowToIr(source, section, isFirst, precedesDump))
      continue;
    chunks.push_back({{source.lineStart(section.first), source.lineStart(section.end)},
                      section.isTriton ? Flavour::Triton : Flavour::Upstream});
    if (section.banner)
      passes.describe(section, chunks);
  }
  return chunks;
}

} // namespace warplint::ir
