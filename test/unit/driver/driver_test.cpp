// The driver and the rules, over hand-made records: no front end takes part.
#include "analyzer/exec/kernel_selection.h"
#include "driver/diagnose.h"
#include "driver/frames.h"
#include "driver/kernel_names.h"
#include "driver/language.h"
#include "warplint/lint.h"

#include <gtest/gtest.h>

#include <set>

namespace warplint::driver {
namespace {

using Frames = std::vector<SourcePosition>;
using sync::Action;

constexpr unsigned lineWidth = 10;

/// An input whose lines are all as long, so that a line number gives an offset.
const SourceText& input() {
  static const SourceText text = [] {
    std::string lines;
    for (unsigned line = 0; line < 200; ++line)
      lines += std::string(lineWidth - 1, 'x') + "\n";
    return SourceText("k.ptx", lines);
  }();
  return text;
}

/// An instruction: its line in the input, and its frames.
struct At {
  unsigned line;
  Frames frames = {};
};

Frames in(unsigned line, const std::string& file = "src/k.cu") {
  return {{file, line, 3}};
}

Frames inlined(unsigned line, unsigned call) {
  return {{"src/k.cu", line, 3}, {"src/k.cu", call, 3}};
}

struct Builder {
  exec::KernelAnalysis kernel{
      .symbol = "k", .buffers = {{"tile", 0, 512}, {"other", 512, 512}}, .threads = {128}};

  sync::Party party(const At& at, Action action, unsigned warp) {
    const std::size_t begin = (at.line - 1) * lineWidth;
    const char* operation = action == Action::Read ? "ld.shared.u32" : "st.shared.u32";
    kernel.sites[at.line] = {{begin, begin + 5}, operation, at.frames};
    return {.site = at.line, .action = action, .warp = warp};
  }

  Builder& race(const At& write, const At& read, sync::Address address = 16) {
    kernel.hazards.push_back({{.at = party(read, Action::Read, 1),
                               .other = party(write, Action::Write, 0),
                               .extent = sync::Extent{.address = address, .size = 4}}});
    return *this;
  }

  Builder& named(std::string symbol) {
    kernel.symbol = std::move(symbol);
    return *this;
  }

  sync::Hazard& last() { return kernel.hazards.back().hazard; }
  Report report() const { return diagnose({kernel}, input(), Language::Ptx).report; }
  std::size_t count() const { return report().findings.size(); }
  Finding finding() const { return report().findings.at(0); }
};

TEST(Wording, NamesTheBytesAndTheOtherLineAndLeavesTheRestToTheWitness) {
  Builder builder;
  builder.race({3}, {7}).last().at.trips = {.counts = {2}, .depth = 1};
  const Finding finding = builder.finding();
  EXPECT_EQ(
      finding.message,
      "bytes 16..19 of `tile` are read while another warp may still be writing them (line 3)");
  EXPECT_EQ(finding.severity, Severity::Error);
  EXPECT_EQ(finding.location.line, 7U);
  EXPECT_EQ(finding.related.at(0).location.line, 3U);
  EXPECT_FALSE(finding.source);
  ASSERT_EQ(finding.witness.accesses.size(), 2U);
  EXPECT_EQ(finding.witness.accesses[0].location.line, 3U);
  EXPECT_EQ(finding.witness.accesses[1].agent, "thread 32 (warp 1)");
  ASSERT_EQ(finding.witness.timeline.size(), 2U);
  EXPECT_TRUE(finding.witness.timeline[0].conflicting);
}

TEST(Wording, NamesElementsAndMbarriersWhereTheSourceDeclaresThem) {
  Builder builder;
  builder.kernel.buffers[0].elements = {{"tile[].rows[]", 0, 4, {{2, 256}, {60, 4}}},
                                        {"tile[].full[]", 240, 8, {{2, 256}, {2, 8}}}};
  builder.race({3, in(11, "src/tile.cuh")}, {7, in(20)}, 256 + 12);
  builder.last().detail = "at the mbarrier at offset 248, all is quiet";
  EXPECT_EQ(builder.finding().message,
            "`tile[1].rows[3]` is read while another warp may still be writing it (line 11 of "
            "tile.cuh): at `tile[0].full[1]`, all is quiet");
}

TEST(Wording, NamesARelaxedBarrierBetweenTheAccesses) {
  Builder builder;
  builder.race({3}, {7});
  const sync::Party barrier = builder.party({5}, Action::Arrive, 0);
  builder.kernel.sites[5].operation = "barrier.cluster.arrive.relaxed.aligned";
  builder.last().timeline = {*builder.last().other, barrier, builder.last().at};
  EXPECT_TRUE(builder.finding().message.ends_with(": the cluster barrier on line 5 is relaxed"));
  builder.last().timeline = {barrier, *builder.last().other, builder.last().at};
  EXPECT_TRUE(builder.finding().message.ends_with("(line 3)"));
}

TEST(Wording, AdviceIsInTheAuthorsLanguage) {
  const auto advice = [](const std::string& symbol, const std::string& file) {
    return Builder().named(symbol).race({3, in(11, file)}, {7, in(20, file)}).finding().advice;
  };
  EXPECT_NE(advice("k", "k.cu").find("__syncthreads()"), std::string::npos);
  EXPECT_NE(advice("k", "k.py").find("gl.barrier()"), std::string::npos);
  EXPECT_NE(advice("kernel_cutlass_k_0", "k.py").find("cute.arch.sync_threads()"),
            std::string::npos);
  EXPECT_NE(advice("k", "src/tl_templates/copy.h").find("T.sync_threads()"), std::string::npos);
}

TEST(Wording, KernelsKeepWhatTellsThemApart) {
  EXPECT_EQ(exec::readableName("kernel_cutlass_fill_rows_ptri32gmemalign16__False_0"), "fill_rows");
  EXPECT_EQ(exec::readableName("kernel_cutlass_kernel_opsnormRowNorm_object_at__tensor0o1_0"),
            "RowNorm.kernel");
  const auto instance = [](const std::string& stages) {
    const std::string padding = "80" + std::string(80, 'P');
    const std::string symbol = "_Z4gemmI" + padding + "4RingIfLi" + stages + "EEEvv";
    return Kernel{.name = exec::readableName(symbol), .symbol = symbol};
  };
  std::vector<Kernel> kernels{instance("2"), instance("4")};
  tellNamesApart(kernels);
  EXPECT_EQ(kernels[0].name, "gemm<..., Ring<..., 2>>");
  EXPECT_EQ(kernels[1].name, "gemm<..., Ring<..., 4>>");
}

TEST(Wording, VariablesLoseTheirMangling) {
  EXPECT_EQ(exec::readableName("_ZZ4gemmILi64EEvPfE4tile"), "tile");
  EXPECT_EQ(exec::readableName("global_smem"), "global_smem");
}

TEST(Wording, GivesThreadsTheCoordinatesOfTheirBlock) {
  Builder builder;
  builder.race({3}, {7}).kernel.threads = {16, 8};
  builder.kernel.cluster = {2};
  EXPECT_NE(builder.finding().witness.accesses.at(1).agent.find("thread (0,2) of CTA 0"),
            std::string::npos);
}

TEST(Wording, AGuessMakesAWarningAndIsNamed) {
  Builder builder;
  builder.race({3}, {7}).last().guesses = {"the block has 128 threads"};
  EXPECT_EQ(builder.finding().severity, Severity::Warning);
  EXPECT_TRUE(builder.finding().message.ends_with("(a guess: the block has 128 threads)"));
}

TEST(Wording, WarpsStuckTogetherShareAnEdge) {
  Builder builder;
  sync::Hazard hang{.fault = sync::Fault::Deadlock, .pattern = sync::Pattern::Hang};
  for (unsigned warp = 0; warp < 4; ++warp)
    hang.waits.push_back({builder.party({warp < 3 ? 5U : 9U}, Action::Wait, warp),
                          warp < 3 ? "barrier 1" : "barrier 2", "not all have arrived"});
  hang.at = hang.waits[0].waiter;
  builder.kernel.hazards.push_back({hang});
  const std::vector<WitnessEdge> edges = builder.finding().witness.edges;
  ASSERT_EQ(edges.size(), 2U);
  EXPECT_EQ(edges[0].from, "warp 0 and 2 more");
  EXPECT_EQ(edges[1].to, "barrier 2");
}

TEST(Rules, EveryPatternOfTheMachineHasAName) {
  std::set<std::string> names;
  for (const RuleInfo& rule : allRules())
    for (const PatternInfo& pattern : rule.patterns) {
      EXPECT_TRUE(names.insert(std::string(rule.name) + "/" + std::string(pattern.name)).second);
      EXPECT_EQ(pattern.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-"),
                std::string::npos);
    }
  // A pattern with no row falls back to its rule's first, and then two patterns share a name.
  std::set<std::string> used;
  const auto patterns = static_cast<unsigned>(sync::Pattern::OutsideTensorMemory) + 1;
  for (unsigned pattern = 0; pattern < patterns; ++pattern)
    for (unsigned fault = 0; fault <= static_cast<unsigned>(sync::Fault::OutOfBounds); ++fault) {
      Builder builder;
      builder.race({3}, {7}).last().pattern = static_cast<sync::Pattern>(pattern);
      builder.last().fault = static_cast<sync::Fault>(fault);
      used.insert(builder.finding().pattern);
    }
  EXPECT_EQ(used.size(), patterns);
}

TEST(Frames, LeavesLibrariesAndWrappers) {
  const SourcePosition cub{"/usr/local/cuda/include/cccl/cub/block/block_scan.cuh", 90};
  const SourcePosition helper{"src/ops.cuh", 5};
  const SourcePosition kernel{"src/k.cu", 20};
  EXPECT_EQ(userSource({.frames = {cub, helper, kernel}}), helper);
  EXPECT_EQ(userSource({.frames = {helper, kernel}, .wrapperFrames = 1}), kernel);
  EXPECT_EQ(userSource({.frames = {helper, cub}, .wrapperFrames = 1}), helper);
  EXPECT_EQ(userSource({.frames = {kernel}, .wrapperFrames = 1}), kernel);
  EXPECT_FALSE(isLibraryFile("/home/ada/cuda/kernels/cutlass_gemm.cu"));
}

TEST(Frames, InsideALibraryTakesTheInnermostFrameThatIsNoPrimitive) {
  const Frames frames{{"cutlass/include/cute/arch/copy_sm90_tma.hpp", 185},
                      {"cutlass/include/cute/algorithm/copy.hpp", 545},
                      {"cutlass/include/cutlass/gemm/collective/mainloop.hpp", 384},
                      {"cutlass/include/cutlass/device_kernel.h", 123}};
  EXPECT_EQ(userSource({.frames = frames}), frames[2]);
}

TEST(Frames, TheOtherAccessComesBeforeTheInliningSteps) {
  const Finding finding = Builder().race({3, inlined(6, 19)}, {7, inlined(8, 17)}).finding();
  EXPECT_EQ(finding.source->line, 8U);
  std::vector<unsigned> lines;
  lines.reserve(finding.related.size());
  for (const Related& related : finding.related)
    lines.push_back(related.source->line);
  EXPECT_EQ(lines, (std::vector<unsigned>{6, 17, 19}));
}

TEST(Causes, UnrolledCopiesAreOneFindingWithAllTheirRecords) {
  Builder builder;
  builder.race({3, in(10)}, {7, in(12)}).race({23, in(10)}, {29, in(12)}, 64);
  const Diagnosis diagnosis = diagnose({builder.kernel}, input(), Language::Ptx);
  ASSERT_EQ(diagnosis.records.size(), 1U);
  ASSERT_EQ(diagnosis.records[0].size(), 2U);
  EXPECT_EQ(diagnosis.records[0][1].as<exec::WitnessedHazard>(), &diagnosis.kernels[0].hazards[1]);
}

TEST(Causes, AccessesRoundOneMissingBarrierAreOneFinding) {
  Builder builder;
  builder.race({3, in(10)}, {7, in(12)}).race({4, in(11)}, {7, in(12)}, 600);
  builder.race({4, in(11)}, {8, in(13)}, 600);
  ASSERT_EQ(builder.count(), 1U);
  EXPECT_EQ(builder.finding().related.size(), 3U);
}

TEST(Causes, FaultsThatNeedTwoBarriersStayApart) {
  EXPECT_EQ(Builder().race({3, in(10)}, {4, in(11)}).race({5, in(12)}, {6, in(13)}).count(), 2U);
  Builder chained;
  chained.race({3, in(10)}, {4, in(11)}).race({3, in(10)}, {6, in(13)});
  EXPECT_EQ(chained.race({5, in(12)}, {6, in(13)}, 600).count(), 2U);
}

TEST(Causes, APairThatRacesInBothOrdersIsOneFinding) {
  EXPECT_EQ(Builder().race({3}, {4}).race({4}, {3}, 128).count(), 1U);
}

TEST(Causes, AFaultInsideAFunctionIsOneButOneBetweenItsCallsIsEach) {
  Builder inside;
  inside.race({3, inlined(6, 17)}, {4, inlined(8, 17)});
  EXPECT_EQ(inside.race({5, inlined(6, 19)}, {6, inlined(8, 19)}).count(), 1U);
  Builder between;
  between.race({3, inlined(8, 17)}, {4, inlined(6, 19)});
  EXPECT_EQ(between.race({5, inlined(8, 19)}, {6, inlined(6, 21)}).count(), 2U);
}

TEST(Causes, WithoutLinesCopiesAreKnownByTheirLooks) {
  EXPECT_EQ(Builder().race({3}, {7}).race({23}, {29}).count(), 1U);
  EXPECT_EQ(Builder().race({3}, {9}).race({23}, {29}, 128).count(), 1U);
  EXPECT_EQ(Builder().race({3}, {7}).race({23}, {29}, 128).count(), 2U);
  EXPECT_EQ(Builder().race({3}, {9}).race({23}, {29}, 528).count(), 2U);
}

TEST(Causes, TemplateInstancesShareAFindingAndOtherKernelsDoNot) {
  const Report report =
      diagnose({Builder().named("_Z4gemmILi64EEvv").race({3, in(10)}, {7, in(12)}).kernel,
                Builder().named("_Z4gemmILi32EEvv").race({53, in(10)}, {57, in(12)}).kernel,
                Builder().named("scan").race({103, in(30)}, {107, in(32)}).kernel},
               input(), Language::Ptx)
          .report;
  ASSERT_EQ(report.findings.size(), 2U);
  EXPECT_EQ(report.findings[0].kernels, (std::vector<std::size_t>{0, 1}));
  EXPECT_EQ(report.kernels[0].name, "gemm<64>");
}

TEST(Causes, TheGravestOccurrenceIsShown) {
  Builder builder;
  builder.race({3, in(10)}, {7, in(12)}).last().guesses = {"a size"};
  EXPECT_EQ(builder.race({23, in(10)}, {27, in(12)}).finding().severity, Severity::Error);
}

TEST(Fingerprints, SurviveMovedLinesAndAnotherFolder) {
  const Finding before = Builder().race({3, in(10, "/a/k.cu")}, {7, in(12, "/a/k.cu")}).finding();
  const Finding after = Builder().race({40, in(25, "/b/k.cu")}, {52, in(31, "/b/k.cu")}).finding();
  EXPECT_EQ(before.fingerprint, after.fingerprint);
}

TEST(Fingerprints, ASecondFaultOfTheSameKindIsNew) {
  Builder builder;
  const std::string first = builder.race({3, in(10)}, {4, in(11)}).finding().fingerprint;
  const Report report = builder.race({5, in(12)}, {6, in(13)}).report();
  EXPECT_EQ(report.findings.at(0).fingerprint, first);
  EXPECT_NE(report.findings.at(1).fingerprint, first);
}

TEST(MergeReports, OneBugInTwoInputsIsOneFinding) {
  Report first = Builder().race({3, in(10)}, {7, in(12)}).report();
  Report second = Builder().race({30, in(10)}, {70, in(12)}, 600).report();
  for (Report* report : {&first, &second}) {
    report->fixes.emplace_back();
    report->findings[0].fixes = {0};
  }
  const Report merged = mergeReports({first, second});
  ASSERT_EQ(merged.findings.size(), 1U);
  EXPECT_EQ(merged.inputs.size(), 2U);
  EXPECT_EQ(merged.findings[0].kernels, (std::vector<std::size_t>{0, 1}));
  EXPECT_EQ(merged.findings[0].fixes, (std::vector<std::size_t>{0, 1}));
}

TEST(MergeReports, FindingsWithoutLinesStayApartAndGetTheirOwnFingerprints) {
  const Report report = Builder().race({3}, {7}).report();
  const Report merged = mergeReports({report, report});
  ASSERT_EQ(merged.findings.size(), 2U);
  EXPECT_EQ(merged.findings[0].fingerprint, report.findings[0].fingerprint);
  EXPECT_NE(merged.findings[1].fingerprint, report.findings[0].fingerprint);
}

TEST(Language, ContentWinsOverTheExtension) {
  const auto detect = [](std::string name, std::string text) {
    return detectLanguage({std::move(name), std::move(text)}, Language::Auto);
  };
  EXPECT_EQ(detect("k.mlir", "// module {\n.version 8.0\n"), Language::Ptx);
  EXPECT_EQ(detect("k", "Fatbin ptx code:\r\n====\r\n.version 8.0\r\n"), Language::Ptx);
  EXPECT_EQ(detect("k.ptx", "compiling\n#loc = loc(unknown)\nmodule {\n}\n"), Language::Mlir);
  EXPECT_EQ(detect("K.TTGIR", "#blocked = #ttg.blocked<{"), Language::Mlir);
}

TEST(Language, InputThatIsNoKernelTextIsAnError) {
  const auto error = [](std::string text) {
    return lint({"input", std::move(text)}, {}).inputs.at(0).error.value();
  };
  EXPECT_EQ(error(" \n").message, "the input is empty");
  EXPECT_EQ(error({"a\nb\0c", 5}).location.line, 2U);
  EXPECT_TRUE(error("hello\n").message.starts_with("the input is neither PTX nor MLIR"));
}

} // namespace
} // namespace warplint::driver
