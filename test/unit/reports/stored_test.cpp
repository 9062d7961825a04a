// The formats that are read back: the JSON report and baselines.

#include "reports/baseline.h"
#include "reports/json.h"
#include "test/unit/reports/sample.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace warplint::reports {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

template <class T> std::string errorOf(llvm::Expected<T> result) {
  return result ? "no error" : llvm::toString(result.takeError());
}

std::string reportError(const std::string& text) {
  return errorOf(readJson({"r.json", text}));
}

TEST(JsonReport, SurvivesARoundTrip) {
  Sample sample;
  sample.report.inputs.push_back({"bad.ptx", "", InputError{"empty", {"bad.ptx"}}});
  sample.report.kernels.push_back({.status = KernelStatus::Skipped, .reason = Reason{"c", "m"}});
  sample.report.findings.push_back(sample.finding());
  sample.report.findings.back().suppression = {Suppression::Kind::Baseline, "old"};

  const std::string text = writeJson(sample.report);
  const Report read = llvm::cantFail(readJson({"r.json", text}));
  EXPECT_EQ(writeJson(read), text);
  RenderContext context = sample.context();
  context.verbose = true;
  for (const Format format : {Format::Text, Format::Sarif, Format::Html})
    EXPECT_EQ(render(read, format, context), render(sample.report, format, context));
}

TEST(JsonReport, FollowsIdsWhenAScriptHasRemovedFixes) {
  Sample sample;
  sample.finding().fixes = {0, 7};
  const std::string text = replaced(writeJson(sample.report), "\"id\": 0,\n      \"title\"",
                                    "\"id\": 7,\n      \"title\"");
  EXPECT_THAT(llvm::cantFail(readJson({"r.json", text})).findings[0].fixes, ElementsAre(0));
}

TEST(JsonReport, NamesTheLineAndTheCauseOfAnError) {
  const std::string good = writeJson(Sample().report);
  EXPECT_THAT(reportError(""), StartsWith("r.json:1:1: not a valid report: unexpected end"));
  EXPECT_THAT(reportError("{\n\"version\": 1,\n]"), StartsWith("r.json:3:1: "));
  EXPECT_THAT(reportError("[]"), HasSubstr("the document must be an object"));
  EXPECT_THAT(reportError("{\"version\": 1e999}"), HasSubstr("overflow"));
  EXPECT_THAT(reportError(std::string(100000, '[')), HasSubstr("nests deeper"));
  EXPECT_EQ(reportError(replaced(good, "\"version\": 1", "\"version\": 2")),
            "r.json:2:11: not a valid report: version is 2, and this warplint reads version 1");
  EXPECT_THAT(reportError(replaced(good, "\"rule\"", "\"role\"")),
              HasSubstr("findings[0] has no \"rule\""));
  EXPECT_THAT(reportError(replaced(good, "\"offset\": 38", "\"offset\": -1")),
              HasSubstr("fixes[0].edits[0].offset must be a whole number, 0 or more"));
  EXPECT_THAT(reportError(replaced(good, "\"id\": 0", "\"id\": 5")),
              HasSubstr("names kernel 0, which is missing"));

  const std::string line = std::to_string(SourceText("", good).lineOf(good.find("\"safe\"")));
  const std::string error = reportError(replaced(good, "\"safe\"", "\"bold\""));
  EXPECT_THAT(error, StartsWith("r.json:" + line + ":"));
  EXPECT_THAT(error, HasSubstr("fixes[0].safety must be one of safe, unsafe"));
}

Baseline baselineOf(const Sample& sample) {
  return llvm::cantFail(readBaseline({"b.json", writeBaseline(sample.report, sample.context())}));
}

std::vector<bool> suppressedBy(const Baseline& baseline, Sample sample) {
  applyBaseline(baseline, sample.report, sample.context());
  std::vector<bool> suppressed;
  suppressed.reserve(sample.report.findings.size());
  for (const Finding& finding : sample.report.findings)
    suppressed.push_back(finding.suppression.has_value());
  return suppressed;
}

TEST(Baseline, AcceptsAFindingWhoseLinesHaveMoved) {
  Sample later;
  later.files["k.cu"] = "\n  tile[x] = 1;\n\n\n\tout[x]=tile[x^1]; // swap\n";
  later.finding().source->line = 5;
  EXPECT_THAT(suppressedBy(baselineOf(Sample()), later), ElementsAre(true));
}

TEST(Baseline, AcceptsAChangedLineOnlyIfItListsNoAccesses) {
  Sample later;
  later.files["k.cu"] = "\n  tile[x] = 1;\n  out[x] = tile[0];\n";
  Baseline baseline = baselineOf(Sample());
  EXPECT_THAT(suppressedBy(baseline, later), ElementsAre(false));
  baseline.entries.front().accesses.clear();
  EXPECT_THAT(suppressedBy(baseline, later), ElementsAre(true));
}

TEST(Baseline, DoesNotAcceptAnotherKindOfFinding) {
  Sample later;
  later.finding().fingerprint = "def-1";
  EXPECT_THAT(suppressedBy(baselineOf(Sample()), later), ElementsAre(false));
}

TEST(Baseline, KnowsTheOldFaultWhenANewOneAboveTakesItsNumber) {
  Sample later;
  later.files["k.cu"] = "  sum = tile[0];\n  tile[x] = 1;\n  out[x] = tile[x ^ 1];\n";
  later.report.findings.push_back(later.finding());
  later.report.findings[0].source->line = 1;
  later.report.findings[1].fingerprint = "abc-2";
  EXPECT_THAT(suppressedBy(baselineOf(Sample()), later), ElementsAre(false, true));
}

TEST(Baseline, AcceptsOneFindingForEachEntry) {
  Sample later;
  later.report.findings.push_back(later.finding());
  later.report.findings[1].fingerprint = "abc-2";
  EXPECT_THAT(suppressedBy(baselineOf(Sample()), later), ElementsAre(true, false));
}

TEST(Baseline, LeavesOutWhatACommentSilences) {
  Sample sample;
  sample.finding().suppression = {Suppression::Kind::InSource, "benign"};
  EXPECT_TRUE(baselineOf(sample).entries.empty());
}

TEST(Baseline, NamesTheLineOfAnError) {
  EXPECT_EQ(errorOf(readBaseline({"b.json", "{\"version\": 1, \"accepted\": [\n"
                                            "{\"fingerprint\": \"a\"},\n"
                                            "{\"fingerprint\": 3}]}"})),
            "b.json:3:14: not a valid baseline: accepted[1].fingerprint must be a string");
}

} // namespace
} // namespace warplint::reports
