#include "core/process.h"

#include "llvm/Support/FileSystem.h"

#include <gtest/gtest.h>

namespace warplint {
namespace {

TEST(Process, PassesArgumentsWithoutAShell) {
  const ProgramResult result = runProgram(*findProgram("printf"), {"%s|", "a b", "$HOME;*"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.output, "a b|$HOME;*|");
}

TEST(Process, KeepsStatusAndErrorsApart) {
  const ProgramResult result = runProgram(*findProgram("cat"), {"/no/such/file"});
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.output, "");
  EXPECT_NE(result.errors.find("/no/such/file"), std::string::npos);
}

TEST(Process, MissingProgramIsAnError) {
  EXPECT_FALSE(findProgram("/no/such/program"));
  EXPECT_THROW(runProgram("/no/such/program", {}), ProcessError);
}

TEST(Process, ScratchFolderGoesWithItsFiles) {
  std::string path;
  {
    const ScratchFolder folder;
    path = folder.path();
    folder.write("name", "bytes");
    EXPECT_EQ(folder.read("name"), "bytes");
  }
  EXPECT_FALSE(llvm::sys::fs::exists(path));
}

} // namespace
} // namespace warplint
