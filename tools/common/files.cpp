#include "tools/common/files.h"

#include "core/interrupt.h"
#include "core/read_log.h"
#include "tools/common/failure.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SHA256.h>

#include <cerrno>
#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace warplint::tools {
namespace {

namespace fs = llvm::sys::fs;

Failure systemFailure(const std::string& path, const std::string& action) {
  return {path, "cannot " + action + ": " + std::generic_category().message(errno)};
}

Failure tooLarge(const std::string& path) {
  return {path, "the file is larger than the limit of " + std::to_string(largestFile >> 20) +
                    " MiB; split it, or compile fewer kernels into it"};
}

class OpenFile {
public:
  OpenFile(const std::string& path, int access) {
    const bool reading = access == O_RDONLY;
    descriptor_ = path == standardStream ? ::dup(reading ? STDIN_FILENO : STDOUT_FILENO)
                                         : ::open(path.c_str(), access | O_CLOEXEC);
    if (descriptor_ < 0)
      throw systemFailure(path, reading ? "read the file" : "write the file");
    if (reading)
      noteRead(path == standardStream ? "/dev/stdin" : path);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() { ::close(descriptor_); }

  int descriptor() const { return descriptor_; }

private:
  int descriptor_;
};

/// Reads to the end of the file, or up to `limit` bytes.
std::string readUpTo(const OpenFile& file, const std::string& path, std::size_t expected,
                     std::size_t limit) {
  constexpr std::size_t leastBuffer = 4096;
  // One byte more than expected shows the end without growing the buffer.
  std::string bytes(std::min(std::max(expected + 1, leastBuffer), limit), '\0');
  std::size_t size = 0;
  while (size < limit) {
    if (size == bytes.size())
      bytes.resize(std::min(2 * size, limit));
    const ssize_t count = ::read(file.descriptor(), &bytes[size], bytes.size() - size);
    if (count == 0)
      break;
    if (count > 0)
      size += count;
    else if (errno != EINTR)
      throw systemFailure(path, "read the file");
  }
  bytes.resize(size);
  return bytes;
}

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count >= 0)
      bytes.remove_prefix(count);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

/// Where a write to `path` would land. The last link may point at a file that does not exist yet.
std::filesystem::path followLinks(const std::string& path) {
  constexpr int mostLinks = 40;
  std::filesystem::path target = path;
  for (int links = 0; links < mostLinks; ++links) {
    std::error_code notALink;
    const std::filesystem::path next = std::filesystem::read_symlink(target, notALink);
    if (notALink)
      return target;
    target = target.parent_path() / next;
  }
  throw Failure(path, "cannot write the file: its symbolic links form a loop");
}

bool copyPermissions(int descriptor, const struct stat& old) {
  // Only a privileged user may give a file away; any member of its group may keep that.
  if (::fchown(descriptor, old.st_uid, old.st_gid) != 0)
    std::ignore = ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid);
  return ::fchmod(descriptor, old.st_mode & ALLPERMS) == 0;
}

/// Writes a sibling of the file, and renames it into place once it is on the disk.
void writeAtomically(const std::string& path, std::string_view bytes, const struct stat* old) {
  const std::filesystem::path target = followLinks(path);
  std::string sibling = target.parent_path() / ".warplint-";
  llvm::SmallString<16> unique;
  fs::createUniquePath("%%%%%%%%%%%%.tmp", unique, /*MakeAbsolute=*/false);
  sibling += unique.str();

  const CleanUpList holdsOffSignals;
  const int descriptor = ::open(sibling.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                old ? old->st_mode & ACCESSPERMS : DEFFILEMODE);
  if (descriptor < 0)
    throw systemFailure(path, "write the file");
  const bool written = writeAll(descriptor, bytes) && (!old || copyPermissions(descriptor, *old)) &&
                       (!old || ::fsync(descriptor) == 0);
  if (::close(descriptor) == 0 && written && ::rename(sibling.c_str(), target.c_str()) == 0)
    return;
  const int cause = errno;
  ::unlink(sibling.c_str());
  errno = cause;
  throw systemFailure(path, "write the file");
}

} // namespace

std::string readFile(const std::string& path) {
  const OpenFile file(path, O_RDONLY);
  struct stat status{};
  if (::fstat(file.descriptor(), &status) != 0)
    throw systemFailure(path, "read the file");
  const auto expected = static_cast<std::size_t>(status.st_size);
  if (expected > largestFile)
    throw tooLarge(path);
  std::string bytes = readUpTo(file, path, expected, largestFile + 1);
  if (bytes.size() > largestFile)
    throw tooLarge(path);
  return bytes;
}

std::string readFileStart(const std::string& path, std::size_t count) {
  return readUpTo(OpenFile(path, O_RDONLY), path, count, count);
}

void writeFile(const std::string& path, std::string_view bytes) {
  struct stat old{};
  const bool exists = path != standardStream && ::stat(path.c_str(), &old) == 0;
  if (path == standardStream || (exists && !S_ISREG(old.st_mode))) {
    const OpenFile stream(path, O_WRONLY);
    if (!writeAll(stream.descriptor(), bytes))
      throw systemFailure(path == standardStream ? "" : path, "write the output");
    return;
  }
  // Renaming would get round the file's mode, and so would the superuser.
  constexpr mode_t anyoneMayWrite = S_IWUSR | S_IWGRP | S_IWOTH;
  if (exists && ((old.st_mode & anyoneMayWrite) == 0 || ::access(path.c_str(), W_OK) != 0))
    throw Failure(path, "cannot write the file: it is read-only");
  writeAtomically(path, bytes, exists ? &old : nullptr);
}

void replaceFile(const std::string& path, std::string_view oldBytes, std::string_view newBytes) {
  if (!fs::is_regular_file(path))
    throw Failure(path, "only a regular file can be repaired in place");
  if (readFile(path) != oldBytes)
    throw Failure(path, "the file changed while it was being checked, and was left as it is");
  writeFile(path, newBytes);
}

void refuseToOverwrite(const std::string& output) {
  if (output != standardStream && fs::is_regular_file(output) && wasRead(output))
    throw Failure(output, "this run reads the file, and will not write its output over it");
}

std::string sha256OfFile(const std::string& path) {
  constexpr std::size_t chunkSize = std::size_t{1} << 20;
  const OpenFile file(path, O_RDONLY);
  llvm::SHA256 hash;
  for (std::string chunk; !(chunk = readUpTo(file, path, chunkSize, chunkSize)).empty();)
    hash.update(chunk);
  return llvm::toHex(hash.final(), /*LowerCase=*/true);
}

} // namespace warplint::tools
