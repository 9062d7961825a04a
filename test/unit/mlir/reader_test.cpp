#include "analyzer/mlir/model/layout.h"
#include "analyzer/mlir/model/operations.h"
#include "analyzer/mlir/reader/reader.h"

#include <gtest/gtest.h>

namespace warplint::ir {
namespace {

/// A text, and its first chunk as read.
struct Read {
  SourceText source;
  Module module;

  explicit Read(std::string text)
      : source("k.mlir", std::move(text)), module(readModule(source, splitInput(source).at(0))) {}

  mlir::Operation* find(llvm::StringRef name) const {
    mlir::Operation* found = nullptr;
    module.root.get()->walk([&](mlir::Operation* op) {
      if (!found && op->getName().getStringRef() == name)
        found = op;
    });
    return found;
  }
};

/// "LINE: CAUSE" for a text that is refused.
std::string refusal(const std::string& text) {
  const SourceText source("k.mlir", text);
  try {
    for (const Chunk& chunk : splitInput(source))
      readModule(source, chunk);
  } catch (const exec::ReadError& error) {
    return std::to_string(source.lineOf(error.offset())) + ": " + error.what();
  }
  return "accepted";
}

std::string repeated(std::string_view text, unsigned times) {
  std::string result;
  for (unsigned count = 0; count < times; ++count)
    result += text;
  return result;
}

TEST(TritonReader, GivesOldOperationsAndTypesTodaysNames) {
  const Read read(R"(
#shared = #triton_gpu.shared<{vec = 1, order = [1, 0]}>
tt.func @k() {
  %ring = triton_gpu.local_alloc : () -> !tt.memdesc<3x64x32xf16, #shared, mutable>
  tt.return
})");
  const std::optional<MemDesc> type = memDescOf(read.find("ttg.local_alloc")->getResultTypes()[0]);
  ASSERT_TRUE(type);
  EXPECT_EQ(type->shape, (Shape{3, 64, 32}));
  EXPECT_TRUE(type->isMutable);
  EXPECT_EQ(layoutOf(type->encoding)->list("order"), (Shape{1, 0}));
}

TEST(TritonReader, NamesTheRolesOfAnMma) {
  const Read read(R"(
!smem = !ttg.memdesc<128x64xf16, #ttg.nvmma_shared<{}>, #ttg.shared_memory>
!tmem = !ttg.memdesc<128x64xf32, #ttng.tensor_memory_encoding<blockM = 128>, #ttng.tensor_memory>
tt.func @k(%a: !smem, %b: !smem, %d: !tmem, %bar: !smem, %use: i1, %p: i1, %q: i1) {
  %t = ttng.tc_gen5_mma %a, %b, %d[], %use, %p,
       %bar[%q] {is_async} : !smem, !smem, !tmem, !smem
  tt.return
})");
  mlir::Operation* mma = read.find("ttng.tc_gen5_mma");
  const Roles roles = rolesOf(read.module, mma);
  EXPECT_EQ(read.module.nameOf(roles.destination), "%d");
  EXPECT_EQ(read.module.nameOf(roles.predicate), "%p");
  ASSERT_EQ(roles.barriers.size(), 1U);
  EXPECT_EQ(read.module.nameOf(roles.barriers[0].predicate), "%q");
  EXPECT_TRUE(isToken(mma->getResultTypes()[0]));
  EXPECT_EQ(read.source.slice(read.module.textOf(mma)->dictionary), "{is_async}");
}

TEST(TritonReader, FollowsLocationsThatAreDefinedLater) {
  const Read read(R"(tt.func @k() {
  gpu.barrier loc(#call)
  tt.return
}
#inner = loc("helper.py":3:4)
#call = loc(callsite("x"(#inner) at "kernel.py":20:8))
)");
  const exec::Site site = read.module.siteOf(read.find("gpu.barrier"));
  EXPECT_EQ(read.source.slice(site.range), "gpu.barrier");
  EXPECT_EQ(site.frames, (std::vector<SourcePosition>{{"helper.py", 3, 5}, {"kernel.py", 20, 9}}));
}

TEST(TritonReader, ResolvesAValueThatALaterBlockDefines) {
  const Read read(R"(tt.func @k() {
  cf.br ^define
^use:
  "test.use"(%pair#1) : (i32) -> ()
  tt.return
^define:
  %pair:2 = "test.pair"() : () -> (i1, i32)
  cf.br ^use
})");
  EXPECT_EQ(read.module.nameOf(read.find("test.use")->getOperand(0)), "%pair#1");
}

TEST(Readers, RefuseBadTextAtItsLine) {
  EXPECT_EQ(refusal("tt.func @k() {\n  tt.store %p, %p : i32\n}"), "2: '%p' is not defined");
  EXPECT_EQ(refusal("tt.func @k() {\n  gpu.barrier\n"), "1: this '{' is never closed");
  EXPECT_EQ(refusal("tt.func @k() {\n  gpu.barrier\n  stray words\n}"),
            "3: expected an operation, found 'stray'");
  EXPECT_EQ(refusal("tt.func @k() {\n  ttng.wait_barrier\n}"),
            "2: 'ttng.wait_barrier' has too few operands");
  EXPECT_EQ(refusal("module {}\n// -----\nfunc.func @k() {\n  return %x : i32\n}"),
            "4: use of undeclared SSA value name");
}

TEST(Readers, RefuseEndlessNesting) {
  const std::string nest = repeated("scf.if %c {", 100'000) + repeated("}", 100'000);
  for (const char* function : {"tt.func", "func.func"})
    EXPECT_EQ(refusal(std::string(function) + " @k(%c: i1) {" + nest + "}"),
              "1: nested more than 256 deep, which is past warplint's limit");
}

TEST(Readers, RefuseAliasesThatDouble) {
  std::string text = "#a0 = [1]\n";
  for (unsigned level = 1; level < 64; ++level) {
    const std::string previous = "#a" + std::to_string(level - 1);
    text += "#a" + std::to_string(level) + " = [" + previous + ", " + previous + "]\n";
  }
  EXPECT_NE(refusal(text + "tt.func @k() {}").find("past warplint's limit"), std::string::npos);
}

TEST(UpstreamReader, KeepsPositionsAndNames) {
  const Read read("func.func @k(%n: index) {\n  %twice = arith.addi %n, %n : index\n  return\n}");
  mlir::Operation* add = read.find("arith.addi");
  EXPECT_EQ(read.source.slice(read.module.siteOf(add).range), "%twice = arith.addi %n, %n : index");
  EXPECT_TRUE(read.module.siteOf(add).frames.empty());
  EXPECT_EQ(read.module.nameOf(add->getOperand(0)), "%n");
}

TEST(Chunks, TakePassesAndStagesFromBanners) {
  std::string log = "Autotuning kernel {64}\n";
  for (const char* pass :
       {"inline", "tritongpu-pipeline", "triton-nvidia-gpu-fence-insertion", "cse"})
    log += std::string("// -----// IR Dump Before Name (") + pass + ") //----- //\n" +
           "module {\n  tt.func @k() {\n  }\n}\nprinted by the program\n";
  const SourceText source("dump.log", log);
  const std::vector<Chunk> chunks = splitInput(source);
  ASSERT_EQ(chunks.size(), 4U);
  EXPECT_EQ(source.slice(chunks[0].range), "module {\n  tt.func @k() {\n  }\n}\n");
  EXPECT_EQ(chunks[0].stage, IrStage::Scheduled);
  EXPECT_EQ(chunks[2].afterPass, "tritongpu-pipeline");
  EXPECT_EQ(chunks[2].stage, IrStage::Scheduled);
  EXPECT_EQ(chunks[3].stage, IrStage::Final);
}

TEST(Layouts, GiveEachBitOfABlockedTensorAnOwner) {
  const Read read(R"(
#b = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
tt.func @k(%x: tensor<8x32xf32, #b>) {})");
  const auto layout = distributionOf(read.find("tt.func")->getRegion(0).getArgument(0).getType());
  ASSERT_TRUE(layout);
  EXPECT_EQ(layout->registers, (std::vector<Shape>{{0, 1}, {0, 16}}));
  EXPECT_EQ(layout->lanes, (std::vector<Shape>{{0, 2}, {0, 4}, {0, 8}, {1, 0}, {2, 0}}));
  EXPECT_EQ(layout->warps, (std::vector<Shape>{{4, 0}, {0, 0}}));
}

} // namespace
} // namespace warplint::ir
