#include "tools/project/baseline_file.h"

#include "tools/common/failure.h"
#include "tools/common/text_file.h"

#include <llvm/Support/FileSystem.h>

namespace warplint::tools {

reports::Baseline loadBaseline(const std::string& path) {
  if (path.empty())
    return {};
  if (!llvm::sys::fs::exists(path))
    throw Failure(path, "there is no such baseline; --write-baseline makes one");
  llvm::Expected<reports::Baseline> baseline = reports::readBaseline({path, readText(path)});
  if (!baseline)
    throw Failure(llvm::toString(baseline.takeError()));
  return std::move(*baseline);
}

} // namespace warplint::tools
