#include "core/read_log.h"

#include <llvm/Support/FileSystem.h>

#include <mutex>
#include <set>

namespace warplint {
namespace {

std::mutex mutex;
std::set<llvm::sys::fs::UniqueID> files;

} // namespace

void noteRead(const std::string& path) {
  if (llvm::sys::fs::UniqueID id{}; !llvm::sys::fs::getUniqueID(path, id)) {
    const std::scoped_lock lock(mutex);
    files.insert(id);
  }
}

bool wasRead(const std::string& path) {
  const std::scoped_lock lock(mutex);
  llvm::sys::fs::UniqueID id{};
  return !llvm::sys::fs::getUniqueID(path, id) && files.contains(id);
}

} // namespace warplint
