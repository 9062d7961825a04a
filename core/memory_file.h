// Bytes to exchange with another program. Making and deleting files on a disk takes longer than
// checking a small kernel.
#pragma once

#include <string>
#include <string_view>

namespace warplint {

/// A file that has no name on any disk. Every function throws `ProcessError`.
class MemoryFile {
public:
  explicit MemoryFile(std::string_view bytes = {});
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int descriptor() const { return descriptor_; }
  /// Another process of this user can open it by this name.
  std::string path() const;
  std::string read() const;

private:
  int descriptor_;
};

} // namespace warplint
