#include "tools/common/failure.h"
#include "tools/launch/cute_dump.h"
#include "tools/launch/kernel_source.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace warplint::tools {
namespace {

using Names = std::vector<std::string>;

TEST(KernelSource, ReadsNamesFromDeclarations) {
  const SourceText cuda("a.cu", "__global__ void __launch_bounds__(128, 2) gemm(\n"
                                "  const Tile<float, 4>* __restrict__ a, // in, out\n"
                                "  int /* rows */ m, int, int k = f(1, 2)) {}\n");
  EXPECT_EQ(declaredNames(cuda, 1, "gemm"), (Names{"a", "m", "", "k"}));
  const SourceText python("a.py", "@jit\ndef f(x,  # a, b\n  n: i32 = g(1, 2),\n):\n");
  EXPECT_EQ(declaredNames(python, 2, "f"), (Names{"x", "n"}));
  EXPECT_EQ(
      tritonArgumentNames("tt.func public @f(%x: !tt.ptr<f16, 1> {a = 1, b = 2} loc(\"x\"(#l)), "
                          "%K: i32) {"),
      (Names{"x", "K"}));
}

TEST(KernelSource, AttachesACommentToTheKernelRoundOrBelowIt) {
  const SourceText source("a.cu", "// warplint: assume(a > (1))\n"
                                  "\n"
                                  "/* warplint: assume(b) */\n"
                                  "template <int N>\n"
                                  "__global__ void k(int b, int c) {\n"
                                  "  f(); // warplint: assume(c) the host pads it\n"
                                  "}\n"
                                  "// warplint: assume(d)\n"
                                  "const char* s = \"warplint: assume(e)\";\n");
  Names attached;
  for (const AssumeComment& comment : findAssumeComments(source))
    attached.push_back(comment.expression + (isAttached(comment, source, 5, 7) ? " in" : " out"));
  EXPECT_EQ(attached, (Names{"a > (1) out", "b in", "c in", "d out"}));
}

TEST(KernelSource, RefusesAMalformedComment) {
  try {
    findAssumeComments(SourceText("a.py", "\n# warplint: assume(K = 4)\n"));
    FAIL();
  } catch (const Failure& failure) {
    EXPECT_EQ(failure.line(), 2U);
    EXPECT_TRUE(std::string(failure.what()).starts_with("column 22 "));
  }
  EXPECT_THROW(findAssumeComments(SourceText("a.py", "# warplint: assume K > 4")), Failure);
}

TEST(CuteDump, GivesALaunchForEachCluster) {
  const std::vector<LaunchSite> sites = readCuteLaunches(R"(
  func.func @host(%arg0: i32) {
    %one = arith.constant 1 : i32
    %two = arith.constant 2 : i32 loc(#loc5)
    %n = arith.constant 128 : i32
    %bytes = arith.extsi %n : i32 to i64
    %3 = cuda.launch_cfg.create<max_attrs = 16 : i32> (blockDim = (%n, %one, %one), dynamicSmemBytes = %bytes, gridDim = (%arg0, %one, %one), stream = %2) : i32
    cuda.launch_cfg.programmatic_stream_serialization_allowed[%3] %one : i32
    cuda.launch_cfg.cluster_dim[%3] (%two, %one, %one) : i32
    cuda.launch_cfg.preferred_cluster_dim[%3] (%two, %two, %one) : i32
    %4 = cuda.launch_ex @kernels::@first<%3> (%arg0) : i32
    %5 = cuda.launch_cfg.create<max_attrs = 16 : i32> (blockDim = (%arg0, %one, %one), dynamicSmemBytes = %0, gridDim = (%two, %one, %one), stream = %2) : i32
    %6 = cuda.launch_ex @kernels::@second<%5> (%arg0) : i32
  })");
  ASSERT_EQ(sites.size(), 3U);
  EXPECT_EQ(sites[0].symbol, "first");
  EXPECT_EQ(sites[0].launch.threads, Dim3{128});
  EXPECT_EQ(sites[0].launch.sharedBytes, 128U);
  EXPECT_EQ(sites[0].launch.cluster, Dim3{2});
  EXPECT_TRUE(sites[0].launch.dependent);
  EXPECT_EQ(sites[1].launch.cluster, (Dim3{2, 2}));
  EXPECT_EQ(sites[2].launch.threads, std::nullopt);
  EXPECT_EQ(sites[2].launch.cluster, Dim3{});
  EXPECT_EQ(sites[2].launch.grid, Dim3{2});
}

} // namespace
} // namespace warplint::tools
