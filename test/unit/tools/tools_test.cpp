// What is hard to reach through the command; test/cli has the rest.
#include "core/process.h"
#include "tools/check/unified_diff.h"
#include "tools/common/files.h"
#include "tools/common/launch_values.h"
#include "tools/inputs/mirror.h"
#include "tools/inputs/nvcc_command.h"
#include "tools/inputs/stable_symbols.h"
#include "tools/project/line_information.h"
#include "tools/project/project.h"

#include <gtest/gtest.h>

#include <random>
#include <sys/stat.h>

namespace warplint::tools {
namespace {

using Words = std::vector<std::string>;

TEST(Diff, ShowsOnlyTheChangeAndItsContext) {
  EXPECT_EQ(diffHunks("a\nb\nc\nd\ne\n", "a\nb\nc\nd\nnew\ne\n"),
            "@@ -2,4 +2,5 @@\n b\n c\n d\n+new\n e\n");
  EXPECT_EQ(diffHunks("a\n", "a\n"), "");
}

TEST(Diff, GitTurnsRandomTextsIntoEachOther) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto randomText = [&] {
    std::string text = "first";
    for (unsigned lines = random() % 40; lines > 0; --lines)
      text += random() % 8 == 0 ? "\nb" : "\na";
    return text + (random() % 2 == 0 ? "\n" : "");
  };
  const ScratchFolder folder;
  std::map<std::string, std::string> expected;
  std::string patch;
  for (int index = 0; index < 300; ++index) {
    const std::string name = std::to_string(index);
    const std::string before = randomText();
    folder.write(name, before);
    expected[name] = randomText();
    if (before != expected[name])
      patch += diffHeader(name) + diffHunks(before, expected[name]);
  }
  const ProgramResult git =
      runProgram(*findProgram("git"), {"apply", folder.write("patch", patch)}, folder.path());
  ASSERT_EQ(git.status, 0) << git.errors;
  for (const auto& [name, text] : expected)
    EXPECT_EQ(folder.read(name), text);
}

TEST(Files, RefusesToReplaceAFileThatHasChanged) {
  const ScratchFolder folder;
  const std::string path = folder.write("k.ptx", "the user's newer text");
  EXPECT_THROW(replaceFile(path, "what was checked", "the repair"), std::runtime_error);
  EXPECT_EQ(readFile(path), "the user's newer text");
}

TEST(LaunchValues, ReadsPinnedArguments) {
  const PinnedParam field = parseParam("params+0x10=-3");
  EXPECT_EQ(std::tie(field.name, field.offset, field.value), std::tuple("params", 16, -3));
  EXPECT_EQ(parseParam("n=010").value, 10);
  EXPECT_EQ(parseParam("mask=0xffffffffffffffff").value, -1);
}

TEST(NvccCommand, KeepsOnlyWhatDecidesThePtx) {
  const NvccCommand command = parseNvccCommand(
      "/p/k.cu", "/p/build",
      splitWords(R"(-O3 -MD -MT k.o -MF k.d "--generate-code=arch=compute_90a,code=[sm_90a]" )"
                 R"(-gencode arch=compute_100,code=sm_100 -arch=sm_90a -Xcompiler -c -x cu )"
                 R"(-DNAME=\"x\" -dc ../k.cu -o k.o)"));
  EXPECT_EQ(command.flags, (Words{"-O3", "-Xcompiler", "-c", "-DNAME=\"x\"", "-rdc=true"}));
  EXPECT_EQ(command.architectures, (Words{"90a", "100"}));
}

TEST(NvccCommand, FindsIncludesInEverySpelling) {
  const NvccCommand command{.folder = "/p", .flags = {"-Ia,b", "-I", "/c", "-isystem=d", "-O2"}};
  EXPECT_EQ(flagsUnder("/m", command),
            (Words{"-I", "a", "-I", "b", "-I", "/m/c", "-isystem", "d", "-O2"}));
  const std::vector<IncludePath> includes = includesOf(command);
  ASSERT_EQ(includes.size(), 4U);
  EXPECT_EQ(includes.back().path, "/p/d");
  EXPECT_TRUE(includes.back().system);
}

TEST(StableSymbols, LoseTheHashOfThePathAndTheProcessId) {
  EXPECT_EQ(withStableSymbols("_ZN2v142_GLOBAL__N__9ae1909b_4_r_cu_f34fb452_322573revEPf("),
            "_ZN2v112_GLOBAL__N_13revEPf(");
  EXPECT_EQ(withStableSymbols("_ZN40_INTERNAL_9ae1909b_4_r_cu_f34fb452_322571gEi"),
            "_ZN9_INTERNAL1gEi");
  EXPECT_EQ(withStableSymbols("_Z14MY_INTERNAL_fnv"), "_Z14MY_INTERNAL_fnv");
}

TEST(Mirror, ShowsEditsAndLeavesTheOriginals) {
  const ScratchFolder project;
  ASSERT_EQ(::mkdir(project.pathOf("other").c_str(), S_IRWXU), 0);
  const std::string edited = project.write("edited.h", "old");
  const std::string kept = project.write("other/kept.h", "kept");
  {
    const Mirror mirror({{edited, "new"}}, {});
    EXPECT_EQ(readFile(mirror.pathOf(edited)), "new");
    EXPECT_EQ(readFile(mirror.pathOf(kept)), "kept");
    EXPECT_EQ(mirror.restorePaths("in " + mirror.pathOf(kept)), "in " + kept);
  }
  EXPECT_EQ(readFile(edited), "old");
  EXPECT_EQ(readFile(kept), "kept");
}

TEST(LineInformation, ReadsPtxAndMlir) {
  const std::string ptx = ".loc 2 7 1, function_name $L, inlined_at 1 30 5\n.loc 1 12 3\n"
                          ".file 1 \"caf\\303\\251.cu\", 0, 0\n.file 2 \"lib.h\"\n";
  EXPECT_EQ(sourceFilesOf(ptx), (std::set<std::string>{"café.cu", "lib.h"}));
  const auto lines = sourceLinesOf(ptx, "café.cu");
  EXPECT_TRUE(lines.size() == 2 && lines.contains(12) && lines.contains(30));

  const std::string mlir = R"(#loc1 = loc("x"(#loc2)) #loc2 = loc("caf\C3\A9.py":16:0))";
  EXPECT_EQ(sourceFilesOf(mlir), (std::set<std::string>{"café.py"}));
  EXPECT_TRUE(sourceLinesOf(mlir, "café.py").contains(16));
}

TEST(TritonMetadata, GivesTheLaunchAndTheSizesOfDescriptors) {
  const ScratchFolder entry;
  entry.write("k.json", R"({"num_warps": 8, "num_ctas": 2, "shared": 49184,
    "target": {"arch": 90}, "triton_version": "3.6.0", "tensordesc_meta": [
      {"elem_size": 2, "block_size": [128, 64]},
      {"elem_size": 1, "block_size": [128, 64], "fp4_padded": true}]})");
  const Options options = optionsFor(entry.pathOf("k.ptx"), {}, {});
  ASSERT_EQ(options.kernelLaunches.size(), 1U);
  const Launch& launch = options.kernelLaunches.front().launch;
  EXPECT_EQ(launch.threads, Dim3{256});
  EXPECT_EQ(launch.cluster, Dim3{2});
  EXPECT_EQ(launch.sharedBytes, 49184U);
  EXPECT_EQ(launch.tensorMapBytes, std::vector<std::uint64_t>{16384});
  EXPECT_EQ(options.target, "sm_90a");
  EXPECT_EQ(optionsFor(entry.pathOf("k.ttgir"), {}, {}).tritonVersion, "3.6.0");
}

} // namespace
} // namespace warplint::tools
