#include "core/read_log.h"

#include <llvm/Support/FileSystem.h>

#include <mutex>
#include <set>

namespace warplint {
namespace {

namespace fs = llvm::sys::fs;

std::mutex mutex;
std::set<fs::UniqueID> files;

} // namespace

void noteRead(const std::string& path) {
  if (fs::UniqueID id{}; !fs::getUniqueID(path, id)) {
    const std::scoped_lock lock(mutex);
    files.insert(id);
  }
}

bool wasRead(const std::string& path) {
  const std::scoped_lock lock(mutex);
  fs::UniqueID id{};
  return !fs::getUniqueID(path, id) && files.contains(id);
}

} // namespace warplint
