#include "rewriter/cuda/seams.h"
#include "warplint/repair.h"

#include <gtest/gtest.h>

namespace warplint::rewriter::cuda {
namespace {

/// Puts `X;` next to the statement that holds the word HERE, or the one `outwards` steps round it.
std::string insert(const std::string& text, Side side, unsigned outwards = 0) {
  const SourceFile file(SourceText("k.cu", text));
  Spot spot{&file, pathInFunction(file.statements, text.find("HERE"))};
  if (spot.path.size() < 2 + outwards)
    return "no statement";
  spot.path.resize(spot.path.size() - outwards);
  return applyEdits(text, insertAt({spot, side}, {{"X;"}}));
}

TEST(CudaSource, FindsTheEndsOfAStatementOfSeveralLines) {
  const std::string text = "void f() {\n  float2 v = {a,\n    HERE};\n}\n";
  EXPECT_EQ(insert(text, Side::Before), "void f() {\n  X;\n  float2 v = {a,\n    HERE};\n}\n");
  EXPECT_EQ(insert(text, Side::After), "void f() {\n  float2 v = {a,\n    HERE};\n  X;\n}\n");
}

TEST(CudaSource, AddsBracesToABodyOnItsOwnLine) {
  EXPECT_EQ(insert("void f() {\n  for (;;)\n    if (a) HERE;\n}\n", Side::After, 1),
            "void f() {\n  for (;;) {\n    if (a) HERE;\n    X;\n  }\n}\n");
}

TEST(CudaSource, AddsBracesToABodyOnTheLineOfItsHead) {
  const std::string text = "void f() {\n  if (a) HERE; // why\n  else b;\n}\n";
  EXPECT_EQ(insert(text, Side::After), "void f() {\n  if (a) { HERE; X; } // why\n  else b;\n}\n");
  EXPECT_EQ(insert(text, Side::Before), "void f() {\n  if (a) { X; HERE; } // why\n  else b;\n}\n");
}

TEST(CudaSource, KeepsAnElseWithItsIf) {
  EXPECT_EQ(insert("void f() { if (a) HERE; else b; c; }", Side::After, 1),
            "void f() { if (a) HERE; else b; X; c; }");
}

TEST(CudaSource, KeepsAPragmaWithItsLoop) {
  EXPECT_EQ(insert("void f() {\n#pragma unroll\n  for (;;) HERE;\n}", Side::Before, 1),
            "void f() {\n  X;\n#pragma unroll\n  for (;;) HERE;\n}");
  EXPECT_EQ(insert("void f() { UNROLL for (;;) HERE; }", Side::Before, 1),
            "void f() { X; UNROLL for (;;) HERE; }");
}

TEST(CudaSource, IsNotMisledByLiteralsCommentsAndMacros) {
  const std::string head =
      "#define OPEN \\\n {\nvoid f() { g(\"};\\\"\", '{', R\"x()\"})x\", 1'0); /* } */";
  EXPECT_EQ(insert(head + " HERE; }", Side::Before), head + " X; HERE; }");
}

TEST(CudaSource, StaysInsideALambdaAndAMethod) {
  EXPECT_EQ(insert("void f() { auto g = [&] { HERE; }; }", Side::After, 1), "no statement");
  EXPECT_EQ(insert("struct S { int a() { b; } void f() const { HERE; } };", Side::After),
            "struct S { int a() { b; } void f() const { HERE; X; } };");
}

TEST(CudaSource, InsertsAfterACaseLabel) {
  EXPECT_EQ(insert("void f() { switch (a) { case A::b: HERE; } }", Side::Before),
            "void f() { switch (a) { case A::b: X; HERE; } }");
}

TEST(CudaSource, EndsAStatementAtAMacroCallWithNoSemicolon) {
  EXPECT_EQ(insert("void f() {\n  for (;;)\n    STEP(HERE)\n  next();\n}\n", Side::After),
            "void f() {\n  for (;;) {\n    STEP(HERE)\n    X;\n  }\n  next();\n}\n");
  EXPECT_EQ(insert("void f() {\n  EACH(i)\n    HERE;\n}\n", Side::After),
            "void f() {\n  EACH(i) {\n    HERE;\n    X;\n  }\n}\n");
}

TEST(CudaSource, RefusesAGapThatAnotherArmOfAnIfWouldSpoil) {
  for (const char* text : {"void f() {\nfor (;;)\n#if A\nHERE;\n#else\nb;\n#endif\n}",
                           "void f() {\nfor (;;)\n#if A\na;\n#else\nHERE;\n#endif\n}",
                           "void f() {\n#if A\nif (a)\n#endif\nHERE;\n}",
                           "void f() {\n#if A\nif (a)\n#else\nb;\n#endif\nHERE;\n}"})
    EXPECT_EQ(insert(text, Side::Before), text);
  EXPECT_EQ(insert("void f() {\n#if A\na;\n#endif\nHERE;\n}", Side::Before),
            "void f() {\n#if A\na;\n#endif\nX;\nHERE;\n}");
}

TEST(CudaSource, SurvivesUnbalancedAndDeepText) {
  EXPECT_EQ(insert("} } ) HERE (", Side::After), "no statement");
  EXPECT_EQ(insert(std::string(100'000, '{') + "HERE", Side::After), "no statement");
}

} // namespace
} // namespace warplint::rewriter::cuda
