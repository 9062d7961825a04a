#include "reports/baseline.h"

#include "reports/json_document.h"

namespace warplint::reports {
namespace {

constexpr unsigned baselineVersion = 1;

/// Only the fingerprint is matched. The rest tells a reviewer what an entry accepts.
struct Entry {
  std::string kernel;
  std::string rule;
  std::string fingerprint;

  auto operator<=>(const Entry&) const = default;
};

bool isSilencedByComment(const Finding& finding) {
  return finding.suppression && finding.suppression->kind == Suppression::Kind::InSource;
}

} // namespace

std::string writeBaseline(const Report& report) {
  std::map<Entry, std::size_t> counts;
  for (const Finding& finding : report.findings) {
    if (isSilencedByComment(finding))
      continue;
    const std::string kernel =
        finding.kernels.empty() ? "" : report.kernels[finding.kernels.front()].name;
    ++counts[{kernel, finding.rule, finding.fingerprint}];
  }

  Json accepted = Json::array();
  for (const auto& [entry, count] : counts)
    accepted.push_back({{"kernel", entry.kernel},
                        {"rule", entry.rule},
                        {"fingerprint", entry.fingerprint},
                        {"count", count}});
  return printJson({{"version", baselineVersion}, {"accepted", std::move(accepted)}});
}

llvm::Expected<Baseline> readBaseline(const SourceText& source) {
  Baseline baseline;
  const auto read = [&](const JsonNode& root) {
    for (const JsonNode& entry : root.member("accepted").elements()) {
      const std::optional<JsonNode> count = entry.optionalMember("count");
      baseline.counts[entry.member("fingerprint").asString()] +=
          count ? count->asUnsigned(UINT32_MAX) : 1;
    }
  };
  if (llvm::Error error = readDocument(source, "baseline", baselineVersion, read))
    return error;
  return baseline;
}

void applyBaseline(const Baseline& baseline, Report& report) {
  std::map<std::string, std::size_t> unspent = baseline.counts;
  for (Finding& finding : report.findings) {
    const auto entry = unspent.find(finding.fingerprint);
    if (finding.suppression || entry == unspent.end() || entry->second == 0)
      continue;
    --entry->second;
    finding.suppression = Suppression{Suppression::Kind::Baseline, "accepted in the baseline"};
  }
}

} // namespace warplint::reports
