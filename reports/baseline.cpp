#include "reports/baseline.h"

#include "reports/files.h"
#include "reports/json_document.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <map>
#include <set>

namespace warplint::reports {
namespace {

constexpr unsigned baselineVersion = 1;
constexpr std::size_t contextSize = 3;
constexpr unsigned surroundingLines = 3;

/// Hashes the lines within `reach` of a place: in the user's source if it is on disk, and else in
/// the input, without the digits that a recompile renumbers.
std::string hashLines(const Location& input, const std::optional<SourcePosition>& source,
                      unsigned reach, Files& files) {
  const std::optional<Location> inSource = files.findSource(source, input);
  const Location& place = inSource ? *inSource : input;
  std::string kept;
  if (const SourceText* text = files.text(place.file))
    for (unsigned line = std::max(place.line, reach) - reach; line <= place.line + reach; ++line)
      for (const char c : text->line(line))
        if (!llvm::isSpace(c) && (inSource || !llvm::isDigit(c)))
          kept += c;
  return llvm::utohexstr(llvm::xxh3_64bits(kept), /*LowerCase=*/true, 8);
}

BaselineEntry entryFor(const Finding& finding, Files& files) {
  const Related other = finding.related.empty() ? Related{} : finding.related.front();
  return {finding.fingerprint,
          {hashLines(finding.location, finding.source, 0, files),
           hashLines(other.location, other.source, 0, files),
           hashLines(finding.location, finding.source, surroundingLines, files)}};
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

struct Candidate {
  Finding* finding = nullptr;
  BaselineEntry entry;
};

/// Pairs off candidates and entries that are alike, and removes both.
void matchRound(Likeness likeness, std::vector<Candidate>& candidates,
                std::vector<BaselineEntry>& entries) {
  std::multimap<std::string, BaselineEntry> unspent;
  for (BaselineEntry& entry : entries) {
    std::string key = likeness.keyOf(entry);
    unspent.emplace(std::move(key), std::move(entry));
  }
  for (const Candidate& candidate : candidates) {
    const auto match = unspent.find(likeness.keyOf(candidate.entry));
    if (match == unspent.end())
      continue;
    unspent.erase(match);
    candidate.finding->suppression = {Suppression::Kind::Baseline, "accepted in the baseline"};
  }
  std::erase_if(candidates, [](const Candidate& c) { return c.finding->suppression.has_value(); });
  entries.clear();
  for (auto& [key, entry] : unspent)
    entries.push_back(std::move(entry));
}

bool isSilencedByComment(const Finding& finding) {
  return finding.suppression && finding.suppression->kind == Suppression::Kind::InSource;
}

} // namespace

std::string writeBaseline(const Report& report, const RenderContext& context) {
  // The kernel and the rule are never matched: they tell a reviewer what an entry accepts.
  struct Row {
    std::string kernel;
    std::string rule;
    BaselineEntry entry;

    auto operator<=>(const Row&) const = default;
  };
  Files files(context);
  std::vector<Row> rows;
  for (const Finding& finding : report.findings)
    if (!isSilencedByComment(finding))
      rows.push_back({finding.kernels.empty() ? "" : report.kernels[finding.kernels.front()].name,
                      finding.rule, entryFor(finding, files)});
  llvm::sort(rows);

  Json accepted = Json::array();
  for (const Row& row : rows)
    accepted.push_back({{"kernel", row.kernel},
                        {"rule", row.rule},
                        {"fingerprint", row.entry.fingerprint},
                        {"context", llvm::join(row.entry.context, " ")}});
  return printJson({{"version", baselineVersion}, {"accepted", std::move(accepted)}});
}

llvm::Expected<Baseline> readBaseline(const SourceText& source) {
  Baseline baseline;
  const auto read = [&](const JsonNode& root) {
    for (const JsonNode& node : root.member("accepted").elements()) {
      BaselineEntry entry{node.member("fingerprint").asString()};
      if (const std::optional<JsonNode> context = node.optionalMember("context")) {
        const std::string hashes = context->asString();
        for (const llvm::StringRef hash : llvm::split(hashes, ' '))
          entry.context.push_back(hash.str());
      }
      baseline.entries.push_back(std::move(entry));
    }
  };
  if (llvm::Error error = readDocument(source, "baseline", baselineVersion, read))
    return error;
  return baseline;
}

void applyBaseline(const Baseline& baseline, Report& report, const RenderContext& context) {
  Files files(context);
  std::vector<Candidate> candidates;
  for (Finding& finding : report.findings)
    if (!finding.suppression)
      candidates.push_back({&finding, entryFor(finding, files)});

  // The baseline of a whole project is also matched against each single input.
  std::set<std::string> kinds;
  for (const Candidate& candidate : candidates)
    kinds.insert(kindOf(candidate.entry.fingerprint));
  std::vector<BaselineEntry> entries;
  for (const BaselineEntry& entry : baseline.entries)
    if (kinds.contains(kindOf(entry.fingerprint)))
      entries.push_back(entry);
  for (std::size_t hashes = contextSize + 1; hashes-- > 0;)
    for (const bool sameNumber : {true, false})
      matchRound({hashes, sameNumber}, candidates, entries);
}

} // namespace warplint::reports
