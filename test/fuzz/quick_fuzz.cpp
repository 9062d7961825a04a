// Lints each file, then a number of seeded mutants of them.
#include "test/fuzz/check_input.h"
#include "test/fuzz/mutate.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/PrettyStackTrace.h>
#include <llvm/Support/raw_ostream.h>

namespace {

/// A crash prints the input that caused it.
void check(const std::string& text) {
  const llvm::PrettyStackTraceString note(text.c_str());
  warplint::fuzz::checkInput(text, warplint::Language::Auto);
}

} // namespace

int main(int argc, char** argv) {
  unsigned mutants = 0;
  if (argc < 3 || llvm::StringRef(argv[1]).getAsInteger(10, mutants)) {
    llvm::errs() << "usage: quick_fuzz MUTANTS FILE...\n";
    return 2;
  }
  llvm::EnablePrettyStackTrace();

  std::vector<std::string> seeds;
  for (int index = 2; index < argc; ++index) {
    const auto buffer = llvm::MemoryBuffer::getFile(argv[index]);
    if (!buffer) {
      llvm::errs() << argv[index] << ": " << buffer.getError().message() << "\n";
      return 2;
    }
    check(seeds.emplace_back((*buffer)->getBuffer()));
  }
  for (unsigned mutant = 0; mutant < mutants; ++mutant) {
    std::mt19937 random(mutant);
    std::string text = seeds[mutant % seeds.size()];
    for (auto edits = 1 + random() % 3; edits > 0; --edits)
      warplint::fuzz::mutate(text, random);
    check(text);
  }
  llvm::outs() << seeds.size() << " files and " << mutants << " mutants passed\n";
  return 0;
}
