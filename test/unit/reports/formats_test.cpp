#include "reports/escape.h"
#include "reports/line_hash.h"
#include "test/unit/reports/sample.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <llvm/Support/JSON.h>

#include <algorithm>

namespace warplint::reports {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr Format allFormats[] = {Format::Text,   Format::Json,   Format::Sarif,
                                 Format::Github, Format::Gitlab, Format::Html};

constexpr const char* awkward = "\"q\" {b} 5% ::x::\n::error::y </script> \x1b[31m é \xff";

/// The JSON text without its layout, and with sorted keys.
std::string compact(const std::string& text) {
  std::string result;
  llvm::raw_string_ostream(result) << llvm::cantFail(llvm::json::parse(text));
  return result;
}

std::size_t occurrences(const std::string& text, const std::string& part) {
  return llvm::StringRef(text).count(part);
}

TEST(Text, ShowsTheSourceThenTheWitnessAndTheFix) {
  EXPECT_EQ(Sample().as(Format::Text),
            R"(k.cu:3:12: error: a read races with a write [smem-raw-race]
    3 |   out[x] = tile[x ^ 1];
      |            ^~~~~~~~~~~~
k.cu:2:3: note: the write
    2 |   tile[x] = 1;
      |   ^~~~~~~~~~~~
      = kernel: k
      = first: write by thread 32 in loop trips 1, 2, at st.shared
      = then: read by TMA, issued by thread 0, at ld.shared
      = memory: bytes 128 to 131 of 'tile' in shared memory of CTA 1
      = arguments: n = -3
      = assumed: 64 threads
      = edge: warp 0 -> barrier 1 (32 of 64)
      = pattern: smem-raw-race/unordered
      = fix: add a barrier
k.ptx:3:1: note: insert before this line
  +++ |+    bar.sync 0;
    3 |     ld.shared.u32 %r2, [%r3];

1 error, 0 warnings, 0 notes; 1 kernel checked, 0 partly checked, 0 skipped
)");
}

TEST(Text, ShowsTheInputUnderTheSourceOnlyIfVerbose) {
  const Sample sample;
  RenderContext context = sample.context();
  context.verbose = true;
  EXPECT_THAT(render(sample.report, Format::Text, context),
              HasSubstr("k.cu:3:12: note: compiled to this, in k.ptx\n    3 |     ld.shared.u32"));
}

TEST(Text, FallsBackOnTheInputWhenTheSourceIsMissingOrTooShort) {
  Sample sample;
  sample.files["k.cu"] = "one line\n";
  EXPECT_THAT(sample.as(Format::Text), StartsWith("k.ptx:3:2: error: "));
  sample.files.erase("k.cu");
  EXPECT_THAT(sample.as(Format::Text), StartsWith("k.ptx:3:2: error: "));
  EXPECT_THAT(sample.as(Format::Text), HasSubstr("= source: k.cu, line 3\n"));
}

TEST(Text, FindsTheSourceBesideTheInput) {
  Sample sample;
  sample.files = {{"out/k.cu", sample.files["k.cu"]}};
  sample.finding().location.file = "out/k.ptx";
  EXPECT_THAT(sample.as(Format::Text), StartsWith("out/k.cu:3:12: error: "));
}

TEST(Text, NamesAStepThroughALibraryWithoutItsText) {
  Sample sample;
  sample.files["/toolkit/include/header.h"] = "asm(\"ld.shared\");\n";
  sample.finding().related.push_back({"inlined from here", sample.finding().location,
                                      SourcePosition{"/toolkit/include/header.h"}});
  EXPECT_THAT(sample.as(Format::Text),
              HasSubstr("/toolkit/include/header.h:1:1: note: inlined from here\n      = "));
}

TEST(Text, GivesAdviceOnlyWithoutAFix) {
  Sample sample;
  EXPECT_THAT(sample.as(Format::Text), Not(HasSubstr("add __syncthreads()")));
  sample.finding().fixes.clear();
  EXPECT_THAT(sample.as(Format::Text), HasSubstr("= help: add __syncthreads()\n"));
}

TEST(Text, ShowsEditsOfOneLineAsOneChange) {
  Sample sample;
  sample.report.fixes[0] = {"t", Safety::Unsafe, {{"k.cu", 24, 4, "a"}, {"k.cu", 34, 1, "2"}}};
  EXPECT_THAT(sample.as(Format::Text), HasSubstr("= unsafe fix: t\n"
                                                 "k.cu:2:1: note: change this\n"
                                                 "    2 |-  tile[x] = 1;\n"
                                                 "  +++ |+  a[x] = 2;\n"));
}

TEST(Text, PutsTheCaretUnderTheRightCellOfALongOrWideLine) {
  Sample sample;
  sample.files["k.cu"] = "\n\n/*漢é*/ x;\n";
  sample.finding().source->column = 11;
  EXPECT_THAT(sample.as(Format::Text), HasSubstr("| /*漢é*/ x;\n      |         ^~\n"));

  sample.files["k.cu"] = "\n\n" + std::string(5000, 'a') + "X" + std::string(5000, 'b');
  sample.finding().source->column = 5001;
  const SourceText text("", sample.as(Format::Text));
  EXPECT_LT(text.line(2).size(), 230U);
  EXPECT_EQ(text.line(2).find('X'), text.line(3).find('^'));
}

TEST(Text, UsesColourOnlyWhenAsked) {
  const Sample sample;
  RenderContext context = sample.context();
  EXPECT_THAT(render(sample.report, Format::Text, context), Not(HasSubstr("\x1b")));
  context.colour = true;
  EXPECT_THAT(render(sample.report, Format::Text, context), HasSubstr("\x1b[1;31merror:\x1b[0m"));
}

TEST(Text, VerboseShowsWhatWasExplored) {
  const Sample sample;
  RenderContext context = sample.context();
  context.verbose = true;
  const std::string text = render(sample.report, Format::Text, context);
  EXPECT_THAT(text, HasSubstr("= launch: 64x1x1 threads\n      = run: n = -3\n"));
  EXPECT_THAT(text, HasSubstr("k.ptx:4:1: note: no run reached this\n"));
}

TEST(Text, KeepsTheLinesOfACompilersError) {
  Sample sample;
  sample.report.inputs[0].error = {"nvcc failed\nk.cu(3): error: bad\n", {}};
  EXPECT_EQ(renderInputErrors(sample.report, sample.context()),
            "k.ptx:1:1: error: nvcc failed [unreadable-input]\nk.cu(3): error: bad\n");
}

TEST(EveryFormat, ShowsKernelsThatWereNotFullyChecked) {
  Sample sample;
  sample.report.findings.clear();
  sample.report.kernels[0].status = KernelStatus::Partial;
  sample.report.kernels[0].reason = {"budget", "ran out of steps", {"k.ptx", 2, 2, 2, 5}};
  for (const Format format : allFormats)
    EXPECT_THAT(sample.as(format), HasSubstr("ran out of steps"));
}

TEST(EveryFormat, ShowsInputsThatCouldNotBeRead) {
  Sample sample;
  sample.report.inputs[0].error = {"cut off here", {"k.ptx", 2, 1, 2, 1}};
  for (const Format format : allFormats)
    EXPECT_THAT(sample.as(format),
                HasSubstr(format == Format::Text ? "1 input could not be read" : "cut off here"));
}

TEST(EveryFormat, KeepsAwkwardTextInert) {
  Sample sample;
  const std::string file = awkward + std::string(".cu");
  sample.files[file] = std::string("\n\n") + awkward;
  sample.report.kernels[0].name = sample.report.fixes[0].title = awkward;
  Finding& finding = sample.finding();
  finding.source->file = file;
  finding.message = finding.related[0].message = awkward;
  finding.witness.timeline[0].lane = finding.witness.edges[0].label = awkward;

  for (const Format format : allFormats) {
    const std::string output = sample.as(format);
    EXPECT_TRUE(llvm::json::isUTF8(output));
    EXPECT_THAT(output, HasSubstr("é"));
    EXPECT_THAT(output, Not(HasSubstr("\x1b")));
    EXPECT_THAT(output, Not(HasSubstr("\n::error::y")));
  }
  EXPECT_EQ(occurrences(sample.as(Format::Html), "</script>"), 1U);
  EXPECT_THAT(compact(sample.as(Format::Sarif)), HasSubstr("{{b}} 5%"));
  EXPECT_THAT(sample.as(Format::Sarif), HasSubstr(R"("uri": "%22q%22%20%7Bb%7D%205%25%20%3A%3A)"));
  EXPECT_THAT(sample.as(Format::Github),
              StartsWith("::error file=\"q\" {b} 5%25 %3A%3Ax%3A%3A%0A%3A%3Aerror"));
}

TEST(EveryFormat, SurvivesPositionsOutsideTheFiles) {
  Sample sample;
  sample.finding().source.reset();
  sample.finding().location = {"k.ptx", 900, 900, 0, 0};
  sample.finding().related[0] = {"nowhere", {"gone.ptx", 0, 0, 0, 0}};
  sample.report.fixes[0].edits = {{"k.ptx", 9000, 9000, "x"}, {"gone.ptx", 0, 1, "y"}};
  for (const Format format : allFormats)
    EXPECT_THAT(sample.as(format), HasSubstr("a read races with a write"));
}

TEST(EveryFormat, MarksOrOmitsASuppressedFinding) {
  Sample sample;
  sample.finding().suppression = {Suppression::Kind::InSource, "benign"};
  for (const Format format : {Format::Text, Format::Github, Format::Gitlab})
    EXPECT_THAT(sample.as(format), Not(HasSubstr("a read races")));
  EXPECT_THAT(sample.as(Format::Text), HasSubstr("0 errors, 0 warnings, 0 notes, 1 suppressed"));
  EXPECT_THAT(compact(sample.as(Format::Json)), HasSubstr(R"("findings":[])"));
  EXPECT_THAT(compact(sample.as(Format::Sarif)),
              HasSubstr(R"("suppressions":[{"justification":"benign","kind":"inSource"}])"));
}

TEST(Sarif, CountsColumnsInCharacters) {
  Sample sample;
  sample.files["k.cu"] = "\n\n/*漢é*/ x;\n";
  sample.finding().source->column = 11;
  EXPECT_THAT(compact(sample.as(Format::Sarif)),
              HasSubstr(R"({"endColumn":10,"endLine":3,"startColumn":8,"startLine":3})"));
}

TEST(Sarif, CutsTheLeastSevereFindingsAndSaysSo) {
  Sample sample;
  const Finding note{.rule = "r", .severity = Severity::Note, .location = {"k.ptx"}};
  sample.report.findings.insert(sample.report.findings.begin(), 5002, note);
  const std::string sarif = sample.as(Format::Sarif);
  EXPECT_EQ(occurrences(sarif, "\"ruleId\""), 5000U);
  EXPECT_THAT(sarif, HasSubstr("a read races with a write"));
  EXPECT_THAT(sarif, HasSubstr("left out the 3 least severe findings"));
}

TEST(Sarif, LineHashesAreThoseOfGithubsUploadAction) {
  EXPECT_THAT(githubLineHashes(""), ElementsAre("c129715d7a2bc9a3:1"));
  EXPECT_THAT(githubLineHashes(" a\nb\r\n  \t\tc\n d"),
              ElementsAre("271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1",
                          "a23a3dc5e078b07b:1"));
}

TEST(Github, PrintsTheWorstFirstAndDropsColumnsAcrossLines) {
  Sample sample;
  const Finding warning{
      .rule = "r", .severity = Severity::Warning, .location = {"k.ptx", 1, 1, 2, 3}};
  sample.report.findings.insert(sample.report.findings.begin(), warning);
  const SourceText output("", sample.as(Format::Github));
  EXPECT_TRUE(output.line(1).starts_with(
      "::error file=k.cu,line=3,endLine=3,col=12,endColumn=24,title=smem-raw-race::a read"));
  EXPECT_TRUE(output.line(2).starts_with("::warning file=k.ptx,line=1,endLine=2,title=r::"));
}

TEST(Gitlab, GivesRepeatsFingerprintsOfTheirOwn) {
  Sample sample;
  sample.report.findings.push_back(sample.finding());
  const llvm::json::Value issues = llvm::cantFail(llvm::json::parse(sample.as(Format::Gitlab)));
  const auto fingerprint = [&](std::size_t index) {
    return (*issues.getAsArray())[index].getAsObject()->getString("fingerprint")->str();
  };
  EXPECT_NE(fingerprint(0), fingerprint(1));
  EXPECT_THAT(compact(sample.as(Format::Gitlab)),
              HasSubstr(R"("location":{"lines":{"begin":3},"path":"k.cu"},"severity":"critical")"));
}

TEST(Escape, SpellsOutWhatWouldActOnATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\r\n\xc2\x9b\xff é"), R"(a\x1B[2J\x0D\n\u009B\xFF é)");
  EXPECT_EQ(shorten("ééééé", 8), "éé...");
}

} // namespace
} // namespace warplint::reports
