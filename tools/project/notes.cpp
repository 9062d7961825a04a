#include "tools/project/notes.h"

#include "reports/escape.h"

#include <llvm/Support/raw_ostream.h>

namespace warplint::tools {

void printNote(const std::string& text) {
  llvm::errs() << "warplint: note: " + reports::printable(text) + "\n";
}

void noteUnusedPins(const Launch& flags, const std::set<std::string>& pinnable) {
  std::set<std::string> unused;
  for (const PinnedParam& pin : flags.params)
    if (!pinnable.contains(pin.name))
      unused.insert(pin.name);
  for (const std::string& name : unused)
    printNote("--param " + name +
              " has no effect, since no kernel has such a parameter; "
              "give its name in the PTX or MLIR, or its position from 0");
}

} // namespace warplint::tools
