// SARIF 2.1.0, with all that GitHub code scanning requires and within its limits.

#include "reports/escape.h"
#include "reports/files.h"
#include "reports/json_document.h"
#include "reports/line_hash.h"
#include "reports/names.h"
#include "reports/phrases.h"
#include "reports/writers.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace warplint::reports {
namespace {

constexpr const char* schemaUri =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr const char* rootId = "%SRCROOT%";

// What GitHub keeps of a log.
constexpr std::size_t maxResults = 5000;
constexpr std::size_t maxRelatedLocations = 100;
constexpr std::size_t maxFlowSteps = 1000;
constexpr std::size_t maxDescriptionBytes = 1024;
/// GitHub takes 10 MB after gzip, which shrinks results to far less than half.
constexpr std::size_t maxResultBytes = std::size_t{20} << 20;

/// Braces would start a placeholder, and "](" would end a link's text.
std::string escapeMessage(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '{' || text[i] == '}')
      result += text[i];
    else if (text.substr(i).starts_with("]("))
      result += '\\';
    result += text[i];
  }
  return result;
}

std::string linkTo(std::size_t relatedId, std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '{' || c == '}')
      escaped += c;
    else if (c == '[' || c == ']' || c == '\\')
      escaped += '\\';
    escaped += c;
  }
  return "[" + escaped + "](" + std::to_string(relatedId) + ")";
}

Json message(std::string_view text) {
  return {{"text", escapeMessage(text)}};
}

Json describeRule(const RuleInfo& rule, const RenderContext& context) {
  const auto description = [&](std::string_view text) -> Json {
    return {{"text", shorten(text.empty() ? rule.name : text, maxDescriptionBytes)}};
  };
  const std::string_view why = rule.whyItHurts.substr(0, rule.whyItHurts.find("\n\n"));
  const std::string help = context.explain ? context.explain(rule) : std::string(rule.name);
  const bool isAdvice = rule.severity == Severity::Note;
  return {{"id", rule.name},
          {"shortDescription", description(rule.summary)},
          {"fullDescription", description(why.empty() ? rule.summary : why)},
          {"help", {{"text", help}, {"markdown", help}}},
          {"defaultConfiguration", {{"level", nameOf(rule.severity)}}},
          {"properties",
           {{"tags", Json::array({isAdvice ? "maintainability" : "correctness", "gpu"})},
            {"precision", "high"},
            {"problem.severity", isAdvice ? "recommendation" : nameOf(rule.severity)}}}};
}

class SarifWriter {
public:
  SarifWriter(const Report& report, const RenderContext& context)
      : report_(report), context_(context), files_(context) {
    for (const RuleInfo& rule : context.rules)
      addRule(rule);
  }

  Json log() {
    Json results = resultsWithinLimits();
    const std::size_t omitted = report_.findings.size() - results.size();
    const std::string root = files_.root() + (files_.root().ends_with('/') ? "" : "/");
    Json run{{"tool",
              {{"driver",
                {{"name", "warplint"},
                 {"version", toolVersion()},
                 {"semanticVersion", toolVersion()},
                 {"rules", rules_}}}}},
             {"originalUriBaseIds", {{rootId, {{"uri", "file://" + escapeUriPath(root)}}}}},
             {"columnKind", "unicodeCodePoints"},
             {"invocations", Json::array({invocation(omitted)})},
             {"results", std::move(results)},
             {"properties", {{"summary", closingLine(report_)}, {"omittedResults", omitted}}}};
    return {{"$schema", schemaUri}, {"version", "2.1.0"}, {"runs", Json::array({std::move(run)})}};
  }

private:
  void addRule(const RuleInfo& rule) {
    if (ruleIndices_.try_emplace(std::string(rule.name), rules_.size()).second)
      rules_.push_back(describeRule(rule, context_));
  }

  /// The worst findings come first and the suppressed ones last, so those are the first to be cut.
  Json resultsWithinLimits() {
    std::vector<const Finding*> findings = worstFirst(report_);
    const bool anySuppressed = findings.size() < report_.findings.size();
    for (const Finding& finding : report_.findings)
      if (finding.suppression)
        findings.push_back(&finding);

    Json results = Json::array();
    std::size_t bytes = 0;
    for (const Finding* finding : findings) {
      Json entry = result(*finding);
      // SARIF wants this property on every result, or on none.
      if (anySuppressed)
        entry["suppressions"] = suppressions(*finding);
      bytes += printJson(entry).size();
      if (results.size() == maxResults || bytes > maxResultBytes)
        break;
      results.push_back(std::move(entry));
    }
    return results;
  }

  Json result(const Finding& finding) {
    addRule({finding.rule, finding.severity});
    const Location primary = files_.reviewLocation(finding);
    Json entry{{"ruleId", finding.rule},
               {"ruleIndex", ruleIndices_.at(finding.rule)},
               {"level", nameOf(finding.severity)},
               {"message", resultMessage(finding)},
               {"locations", Json::array({primaryLocation(finding, primary)})},
               {"partialFingerprints", fingerprints(finding, primary)},
               {"properties", {{"pattern", finding.pattern}}}};
    const auto addUnlessEmpty = [&](const char* key, Json array) {
      if (!array.empty())
        entry[key] = std::move(array);
    };
    addUnlessEmpty("relatedLocations", relatedLocations(finding, primary));
    addUnlessEmpty("codeFlows", codeFlows(finding));
    addUnlessEmpty("fixes", fixes(finding));
    return entry;
  }

  /// A cramped view shows only the first sentence, so that is the finding's own message.
  Json resultMessage(const Finding& finding) const {
    std::string text = escapeMessage(finding.message) + (finding.message.ends_with('.') ? "" : ".");
    if (!finding.related.empty())
      text += "\nSee also: " + linkTo(1, finding.related.front().message) + ".";
    for (const std::string& line : detailLines(report_, finding))
      text += "\n" + escapeMessage(line);
    return {{"text", text}};
  }

  Json primaryLocation(const Finding& finding, const Location& primary) {
    Json entry = location(primary);
    if (!finding.kernels.empty()) {
      const Kernel& kernel = report_.kernels[finding.kernels.front()];
      entry["logicalLocations"] = Json::array(
          {{{"name", kernel.name}, {"decoratedName", kernel.symbol}, {"kind", "function"}}});
    }
    return entry;
  }

  Json fingerprints(const Finding& finding, const Location& primary) {
    Json entry{{"warplint/v1", finding.fingerprint}};
    const auto [hashes, isNew] = lineHashes_.try_emplace(primary.file);
    if (const SourceText* source = files_.text(primary.file); source && isNew)
      hashes->second = githubLineHashes(source->text());
    if (primary.line >= 1 && primary.line <= hashes->second.size())
      entry["primaryLocationLineHash"] = hashes->second[primary.line - 1];
    return entry;
  }

  /// Numbered from 1: the finding's related places, then its line of the input if that is a file.
  Json relatedLocations(const Finding& finding, const Location& primary) {
    Json entries = Json::array();
    const auto add = [&](const Location& at, const std::string& text) {
      if (entries.size() == maxRelatedLocations)
        return;
      Json entry = location(at, text);
      entry["id"] = entries.size() + 1;
      entries.push_back(std::move(entry));
    };
    for (const Related& related : finding.related)
      add(files_.reviewLocation(related.location, related.source), related.message);
    if (primary != finding.location && Files::isOnDisk(finding.location.file))
      add(finding.location, "compiled to this");
    return entries;
  }

  /// One flow for all lanes: viewers show each thread flow apart, which would hide their order.
  Json codeFlows(const Finding& finding) {
    const std::vector<WitnessStep> timeline = timelineOf(finding);
    Json steps = Json::array();
    for (const WitnessStep& step : llvm::ArrayRef(timeline).take_back(maxFlowSteps))
      steps.push_back({{"location", location(files_.reviewLocation(step.location, step.source),
                                             step.lane + ": " + step.label)},
                       {"executionOrder", steps.size() + 1},
                       {"importance", step.conflicting ? "essential" : "important"}});
    if (steps.empty())
      return Json::array();
    const Json threadFlow{{"locations", std::move(steps)}};
    return Json::array({{{"threadFlows", Json::array({threadFlow})}}});
  }

  Json fixes(const Finding& finding) {
    Json entries = Json::array();
    for (const std::size_t index : finding.fixes) {
      const Fix& fix = report_.fixes[index];
      std::map<std::string, Json> replacementsByFile;
      for (const Edit& edit : fix.edits)
        replacementsByFile[edit.file].push_back(
            {{"deletedRegion", editedRegion(edit)}, {"insertedContent", {{"text", edit.text}}}});
      Json changes = Json::array();
      for (auto& [file, replacements] : replacementsByFile)
        changes.push_back(
            {{"artifactLocation", artifact(file)}, {"replacements", std::move(replacements)}});
      if (!changes.empty())
        entries.push_back({{"description", message(fix.title)},
                           {"artifactChanges", std::move(changes)},
                           {"properties", {{"safety", nameOf(fix.safety)}}}});
    }
    return entries;
  }

  Json editedRegion(const Edit& edit) {
    if (const SourceText* source = files_.text(edit.file))
      return region(source->locate({edit.offset, edit.offset + edit.length}));
    return {{"byteOffset", edit.offset}, {"byteLength", edit.length}};
  }

  static Json suppressions(const Finding& finding) {
    if (!finding.suppression)
      return Json::array();
    const bool inSource = finding.suppression->kind == Suppression::Kind::InSource;
    Json entry{{"kind", inSource ? "inSource" : "external"}};
    if (!finding.suppression->reason.empty())
      entry["justification"] = finding.suppression->reason;
    return Json::array({std::move(entry)});
  }

  /// What was not checked is news about the run, not a result.
  Json invocation(std::size_t omitted) {
    Json notifications = Json::array();
    const auto notify = [&](const char* level, const std::string& id, const std::string& text,
                            const std::optional<Location>& at) {
      Json entry{{"level", level}, {"descriptor", {{"id", id}}}, {"message", message(text)}};
      if (at)
        entry["locations"] = Json::array({location(*at)});
      notifications.push_back(std::move(entry));
    };
    for (const Input& input : report_.inputs)
      if (input.error)
        notify("error", "unreadable-input", input.error->message, locationOfError(input));
    const bool allRead = notifications.empty();
    for (const Unchecked& unchecked : uncheckedOf(report_))
      notify("warning", unchecked.code, unchecked.message, unchecked.location);
    if (omitted > 0)
      notify("warning", "results-omitted",
             "left out the " + counted(omitted, "least severe finding") +
                 " to stay within GitHub's limits; --format json has them all",
             std::nullopt);
    return {{"executionSuccessful", allRead},
            {"toolExecutionNotifications", std::move(notifications)}};
  }

  Json location(const Location& at, const std::string& text = "") {
    Json entry{
        {"physicalLocation", {{"artifactLocation", artifact(at.file)}, {"region", region(at)}}}};
    if (!text.empty())
      entry["message"] = message(text);
    return entry;
  }

  Json artifact(const std::string& file) {
    if (const std::optional<std::string> path = files_.repositoryPath(file))
      return {{"uri", escapeUriPath(*path)}, {"uriBaseId", rootId}};
    return {{"uri", "file://" + escapeUriPath(files_.realPath(file))}};
  }

  Json region(const Location& location) {
    const Location at = files_.inCharacters(location);
    return {{"startLine", at.line},
            {"startColumn", at.column},
            {"endLine", at.endLine},
            {"endColumn", at.endColumn}};
  }

  const Report& report_;
  const RenderContext& context_;
  Files files_;
  Json rules_ = Json::array();
  std::map<std::string, std::size_t> ruleIndices_;
  std::map<std::string, std::vector<std::string>> lineHashes_;
};

} // namespace

std::string writeSarif(const Report& report, const RenderContext& context) {
  return printJson(SarifWriter(report, context).log());
}

} // namespace warplint::reports
