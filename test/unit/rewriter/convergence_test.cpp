#include "rewriter/ptx/convergence.h"

#include <gtest/gtest.h>

#include <string>

namespace warplint::rewriter::ptx {
namespace {

/// The instructions on lines that end in `// new` are the added ones. `t` is the thread's index,
/// `n` an argument, and `own` a value that each thread has loaded for itself.
bool converges(const std::string& body, Dim3 threads = {256}, const std::string& functions = "") {
  const SourceText source("k.ptx", ".version 8.0\n.target sm_90a\n" + functions + R"(
.entry k(.param .u32 data, .param .u32 count) {
  .reg .pred p, q;
  .reg .b32 t, n, g, own, a, b, i;
  mov.u32 t, %tid.x;
  ld.param.u32 n, [count];
  ld.param.u32 g, [data];
  ld.global.u32 own, [t];
)" + body + "\nend:\n st.global.u32 [g], t;\nout:\n ret;\n}\n");
  const auto isNew = [&](const Instruction& instruction) {
    return source.line(source.lineOf(instruction.range.begin)).ends_with("// new");
  };
  return convergesAtAll(Code(source), {{"k", threads}}, {isNew});
}

const std::string blockBarrier = "\nbar.sync 0; // new\n";
const std::string warpBarrier = "\nbar.warp.sync -1; // new\n";
const std::string roleBarrier = "\nbar.sync 1, 128; // new\n";

TEST(Convergence, HoldsUnderArgumentsAndWhatAllLoadAlike) {
  EXPECT_TRUE(converges("setp.eq.u32 p, n, 0; @p bra end;" + blockBarrier));
  EXPECT_TRUE(converges("ld.global.u32 a, [g]; setp.eq.u32 p, a, 0; @p bra end;" + blockBarrier));
  EXPECT_FALSE(
      converges("ld.volatile.global.u32 a, [g]; setp.eq.u32 p, a, 0; @p bra end;" + blockBarrier));
  EXPECT_FALSE(converges("setp.eq.u32 p, own, 0; @p bra end;" + blockBarrier));
}

TEST(Convergence, AsksOnlyOfThoseWhoMeet) {
  const auto loadedBy = [](const std::string& bits) {
    return "shr.u32 a, t, " + bits + "; ld.global.u32 b, [a]; setp.eq.u32 p, b, 0; @p bra end;";
  };
  EXPECT_FALSE(converges(loadedBy("4") + warpBarrier));
  EXPECT_TRUE(converges(loadedBy("5") + warpBarrier));
  EXPECT_FALSE(converges(loadedBy("6") + roleBarrier));
  EXPECT_TRUE(converges(loadedBy("7") + roleBarrier));
  EXPECT_FALSE(converges(loadedBy("7") + blockBarrier));
  EXPECT_TRUE(converges(loadedBy("7") + blockBarrier, {128}));
}

TEST(Convergence, LetsTheThreadsIndexPartRolesButNotABlock) {
  const std::string role = "setp.ge.u32 p, t, 128; @p bra end;";
  EXPECT_TRUE(converges(role + roleBarrier));
  EXPECT_FALSE(converges(role + blockBarrier));
  EXPECT_FALSE(converges("setp.ge.u32 p, t, 48; @p bra end;" + warpBarrier));
  EXPECT_FALSE(converges("setp.ge.u32 p, t, n; @p bra end;" + roleBarrier));
}

TEST(Convergence, KnowsWhereRowsAreWholeWarps) {
  const std::string row = "mov.u32 a, %tid.y; setp.ge.u32 p, a, n; @p bra end;" + warpBarrier;
  EXPECT_TRUE(converges(row, {32, 8}));
  EXPECT_FALSE(converges(row, {16, 16}));
}

TEST(Convergence, FollowsAValueThatABranchChose) {
  EXPECT_FALSE(converges("mov.u32 a, 0; setp.eq.u32 p, own, 0; @p bra join; mov.u32 a, 1;"
                         "join: setp.eq.u32 q, a, 0; @q bra end;" +
                         blockBarrier));
  EXPECT_FALSE(converges("mov.u32 i, 0; top: add.u32 i, i, 1; setp.lt.u32 p, i, own; @p bra top;"
                         "setp.eq.u32 q, i, 1; @q bra end;" +
                         blockBarrier));
}

TEST(Convergence, NeedsEqualTripsOfALoop) {
  const auto loop = [](const std::string& start, const std::string& body) {
    return "mov.u32 i, " + start + "; top:" + body +
           "next: add.u32 i, i, 1; setp.lt.u32 p, i, n; @p bra top;";
  };
  EXPECT_TRUE(converges(loop("0", blockBarrier)));
  EXPECT_FALSE(converges(loop("t", blockBarrier)));
  EXPECT_FALSE(converges(loop("0", "setp.eq.u32 q, own, 0; @q bra next;" + blockBarrier)));
  EXPECT_TRUE(converges("setp.ge.u32 q, t, 128; @q bra end;" + loop("0", roleBarrier)));
}

TEST(Convergence, ExcusesThreadsThatHaveExitedUnlessTheyAreCounted) {
  const std::string earlyReturn = "setp.ge.u32 p, t, n; @p bra out;";
  EXPECT_TRUE(converges(earlyReturn + blockBarrier));
  EXPECT_FALSE(converges(earlyReturn + roleBarrier));
}

TEST(Convergence, TrustsABranchThatAnOlderBarrierReliesOn) {
  const std::string branch = "setp.eq.u32 p, own, 0; @p bra end;";
  EXPECT_TRUE(converges(branch + "bar.sync 0;" + blockBarrier));
  EXPECT_FALSE(converges(branch + "bar.warp.sync -1;" + blockBarrier));
  // All who stay come to the older barrier, whichever way they take.
  EXPECT_FALSE(converges("setp.eq.u32 p, own, 0; @p bra join; setp.eq.u32 q, n, 0; @q bra out;" +
                         blockBarrier + "join: bar.sync 0;"));
}

TEST(Convergence, LooksAtEveryCallOfAFunction) {
  const std::string helper = ".func helper() {" + blockBarrier + "ret; }";
  EXPECT_TRUE(converges("call helper;", {256}, helper));
  EXPECT_FALSE(
      converges("call helper; setp.ge.u32 p, t, 32; @p bra end; call helper;", {256}, helper));
}

} // namespace
} // namespace warplint::rewriter::ptx
