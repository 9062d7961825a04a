#include "core/memory_file.h"

#include "core/process.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <cerrno>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

namespace warplint {

MemoryFile::MemoryFile(std::string_view bytes)
    : descriptor_(::memfd_create("warplint", MFD_CLOEXEC)) {
  if (descriptor_ < 0)
    throw ProcessError("cannot make a temporary file: " + std::generic_category().message(errno));
  llvm::raw_fd_ostream stream(descriptor_, /*shouldClose=*/false, /*unbuffered=*/true);
  stream << bytes;
  if (const std::error_code error = stream.error()) {
    stream.clear_error();
    ::close(descriptor_);
    throw ProcessError("cannot write a temporary file: " + error.message());
  }
}

MemoryFile::~MemoryFile() {
  ::close(descriptor_);
}

std::string MemoryFile::path() const {
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(descriptor_);
}

std::string MemoryFile::read() const {
  const auto buffer = llvm::MemoryBuffer::getOpenFile(descriptor_, "", /*FileSize=*/-1,
                                                      /*RequiresNullTerminator=*/false);
  if (!buffer)
    throw ProcessError("cannot read a temporary file: " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

} // namespace warplint
