#include "reports/baseline.h"

#include "core/paths.h"
#include "reports/files.h"
#include "reports/json_document.h"
#include "reports/occurrences.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace warplint::reports {
namespace {

using llvm::StringRef;

constexpr unsigned baselineVersion = 1;
constexpr std::size_t contextSize = 3;
constexpr unsigned surroundingLines = 3;

/// A line of the user's source if that is on disk, and else of the input.
struct Line {
  std::string file;
  unsigned number = 0;
  bool isSource = false;

  auto operator<=>(const Line&) const = default;
};

Line lineOf(const auto& place, Files& files) {
  const std::optional<Location> inSource = files.findSource(place.source, place.location);
  const Location& location = inSource ? *inSource : place.location;
  return {location.file, location.line, inSource.has_value()};
}

/// Leaves out white space, and in the input the digits that a recompile renumbers.
std::string hashText(StringRef text, bool isSource) {
  std::string kept;
  for (const char c : text)
    if (!llvm::isSpace(c) && (isSource || !llvm::isDigit(c)))
      kept += c;
  return llvm::utohexstr(llvm::xxh3_64bits(kept), /*LowerCase=*/true, 8);
}

std::string hashLines(const Line& line, unsigned reach, Files& files) {
  const SourceText* text = files.text(line.file);
  const unsigned first = std::max(line.number, reach + 1) - reach;
  return hashText(
      text ? text->slice({text->lineStart(first), text->lineStart(line.number + reach + 1)}) : "",
      line.isSource);
}

/// Without the line's comment, or a byte order mark.
std::string hashCode(const Line& line, Files& files) {
  const SourceText* text = files.text(line.file);
  StringRef code = text ? text->line(line.number) : "";
  code.consume_front("\xEF\xBB\xBF");
  return hashText(code.split(extensionOf(line.file) == ".py" ? "#" : "//").first, line.isSource);
}

/// The notes that share an access's place in the input are the calls that lead to it.
std::vector<std::string> hashAccesses(std::span<const Finding> occurrences, Files& files) {
  std::set<Line> lines;
  for (const Finding& occurrence : occurrences) {
    lines.insert(lineOf(occurrence, files));
    const std::vector<WitnessAccess>& accesses = occurrence.witness.accesses;
    for (const Related& related : occurrence.related)
      if (std::ranges::count(accesses, related.location, &WitnessAccess::location) > 0 &&
          !files.isLibraryStep(occurrence, related) &&
          (&related == occurrence.related.data() ||
           files.findSource(related.source, related.location)))
        lines.insert(lineOf(related, files));
  }
  std::vector<std::string> hashes;
  hashes.reserve(lines.size());
  for (const Line& line : lines)
    hashes.push_back(hashCode(line, files));
  llvm::sort(hashes);
  return hashes;
}

std::string pathInRepository(const std::string& file, Files& files) {
  return Files::isOnDisk(file) ? files.repositoryPath(file).value_or("") : "";
}

BaselineEntry entryFor(const Finding& finding, Files& files) {
  const Line line = lineOf(finding, files);
  const Line other = lineOf(finding.related.empty() ? Related{} : finding.related.front(), files);
  return {.rule = finding.rule,
          .pattern = finding.pattern,
          // A compiled file moves with its cache or its build folder.
          .file = line.isSource || !finding.source ? pathInRepository(line.file, files) : "",
          .fingerprint = finding.fingerprint,
          .context = {hashLines(line, 0, files), hashLines(other, 0, files),
                      hashLines(line, surroundingLines, files)},
          .accesses = hashAccesses(occurrencesOf(finding), files)};
}

/// The fingerprint without its number.
std::string kindOf(const std::string& fingerprint) {
  return fingerprint.substr(0, fingerprint.find('-'));
}

/// What an entry and a finding must share in one round of matching.
struct Likeness {
  std::size_t contextHashes = 0;
  bool sameNumber = false;

  std::string keyOf(const BaselineEntry& entry) const {
    return (sameNumber ? entry.fingerprint : kindOf(entry.fingerprint)) + " " +
           llvm::join(llvm::ArrayRef(entry.context).take_front(contextHashes), " ");
  }
};

class Matching {
public:
  Matching(const Baseline& baseline, std::vector<Finding>& findings, Files& files) : files_(files) {
    // The baseline of a whole project is also matched against each single input.
    std::set<std::string> kinds;
    for (Finding& finding : findings)
      if (!finding.suppression) {
        candidates_.push_back({&finding, entryFor(finding, files)});
        kinds.insert(kindOf(finding.fingerprint));
      }
    for (const BaselineEntry& entry : baseline.entries)
      if (kinds.contains(kindOf(entry.fingerprint)))
        unspent_.push_back(&entry);
  }

  void run() {
    for (std::size_t hashes = contextSize + 1; hashes-- > 0;)
      for (const bool sameNumber : {true, false})
        matchRound({hashes, sameNumber});
    const Index index = indexBy({});
    for (const Candidate& candidate : candidates_)
      showNewAccesses(candidate, index);
  }

private:
  struct Candidate {
    Finding* finding = nullptr;
    BaselineEntry entry;
  };
  using Index = std::multimap<std::string, const BaselineEntry*>;

  Index indexBy(Likeness likeness) const {
    Index index;
    for (const BaselineEntry* entry : unspent_)
      index.emplace(likeness.keyOf(*entry), entry);
    return index;
  }

  /// An entry whose file is gone follows it to its new folder.
  bool isForFile(const BaselineEntry& entry, const Candidate& candidate) const {
    return entry.file.empty() || entry.file == candidate.entry.file ||
           !Files::isOnDisk(absolutePath(entry.file, files_.root()));
  }

  /// Pairs off candidates and entries that are alike, and removes both.
  void matchRound(Likeness likeness) {
    Index index = indexBy(likeness);
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      const auto [first, end] = index.equal_range(likeness.keyOf(candidate.entry));
      const auto match = std::find_if(first, end, [&](const auto& keyed) {
        const BaselineEntry& entry = *keyed.second;
        return (entry.accesses.empty() ||
                std::ranges::includes(entry.accesses, candidate.entry.accesses)) &&
               isForFile(entry, candidate);
      });
      if (match == end)
        return false;
      index.erase(match);
      candidate.finding->suppression = {Suppression::Kind::Baseline, "accepted in the baseline"};
      return true;
    });
    unspent_ = llvm::to_vector<0>(llvm::make_second_range(index));
  }

  void showNewAccesses(const Candidate& candidate, const Index& index) {
    const auto entries = llvm::make_range(index.equal_range(Likeness().keyOf(candidate.entry)));
    narrow(*candidate.finding, [&](const Finding& occurrence) {
      const std::vector<std::string> accesses = hashAccesses({&occurrence, 1}, files_);
      return llvm::none_of(llvm::make_second_range(entries), [&](const BaselineEntry* entry) {
        return std::ranges::includes(entry->accesses, accesses) && isForFile(*entry, candidate);
      });
    });
  }

  Files& files_;
  std::vector<Candidate> candidates_;
  llvm::SmallVector<const BaselineEntry*, 0> unspent_;
};

/// PTX that was compiled from an input, or taken out of one, has that input's name and a suffix.
std::string inputOf(const Finding& finding) {
  std::string name = finding.location.file;
  while (!Files::isOnDisk(name) && !extensionOf(name).empty())
    name.resize(name.size() - extensionOf(name).size());
  return name;
}

Json toJson(const BaselineEntry& entry) {
  Json object = Json::object();
  const auto add = [&](const char* key, const std::string& value) {
    if (!value.empty())
      object[key] = value;
  };
  add("kernel", entry.kernel);
  add("rule", entry.rule);
  add("pattern", entry.pattern);
  add("input", entry.input);
  add("file", entry.file);
  object["fingerprint"] = entry.fingerprint;
  add("context", llvm::join(entry.context, " "));
  add("accesses", llvm::join(entry.accesses, " "));
  return object;
}

BaselineEntry readEntry(const JsonNode& node) {
  const auto text = [&](const char* key) {
    const std::optional<JsonNode> member = node.optionalMember(key);
    return member ? member->asString() : "";
  };
  const auto words = [&](const char* key) {
    const std::string joined = text(key);
    llvm::SmallVector<StringRef> parts;
    llvm::SplitString(joined, parts);
    return std::vector<std::string>(parts.begin(), parts.end());
  };
  BaselineEntry entry{.kernel = text("kernel"),
                      .rule = text("rule"),
                      .pattern = text("pattern"),
                      .input = text("input"),
                      .file = text("file"),
                      .fingerprint = node.member("fingerprint").asString(),
                      .context = words("context"),
                      .accesses = words("accesses")};
  llvm::sort(entry.accesses);
  return entry;
}

} // namespace

std::string writeBaseline(const Report& report, const RenderContext& context,
                          const Baseline& kept) {
  Files files(context);
  std::vector<Finding> matched = report.findings;
  for (Finding& finding : matched)
    if (finding.suppression && finding.suppression->kind == Suppression::Kind::Baseline)
      finding.suppression.reset();
  Matching(kept, matched, files).run();

  std::vector<BaselineEntry> entries = kept.entries;
  for (const auto& [finding, outcome] : llvm::zip(report.findings, matched)) {
    if (outcome.suppression)
      continue;
    BaselineEntry& entry = entries.emplace_back(entryFor(finding, files));
    entry.kernel = finding.kernels.empty() ? "" : report.kernels[finding.kernels.front()].name;
    entry.input = pathInRepository(inputOf(finding), files);
  }
  llvm::sort(entries);

  Json accepted = Json::array();
  for (const BaselineEntry& entry : entries)
    accepted.push_back(toJson(entry));
  return printJson({{"version", baselineVersion}, {"accepted", std::move(accepted)}});
}

llvm::Expected<Baseline> readBaseline(const SourceText& source) {
  Baseline baseline;
  const auto read = [&](const JsonNode& root) {
    for (const JsonNode& node : root.member("accepted").elements())
      baseline.entries.push_back(readEntry(node));
  };
  if (llvm::Error error = readDocument(source, "baseline", baselineVersion, read))
    return error;
  return baseline;
}

void applyBaseline(const Baseline& baseline, Report& report, const RenderContext& context) {
  Files files(context);
  Matching(baseline, report.findings, files).run();
}

} // namespace warplint::reports
