// A view of the file system in which a few files hold other text, so that a repair can be compiled
// before anything of the user's is touched. nvcc has no overlay of its own.
#pragma once

#include "core/process.h"
#include "warplint/repair.h"

#include <set>
#include <string>

namespace warplint::tools {

/// A scratch tree that repeats absolute paths. The folders on the way to an edited file are real
/// folders, and all else in them is a symbolic link to the original.
class Mirror {
public:
  /// All paths are absolute. `folders` become real folders too, so that ".." from them stays in the
  /// mirror.
  Mirror(const EditedFiles& edited, std::set<std::string> folders);

  /// The place of an absolute path in the mirror.
  std::string pathOf(const std::string& path) const { return root_ + path; }

  /// `text`, with the mirror's paths turned back into the original ones.
  std::string restorePaths(std::string_view text) const;

private:
  ScratchFolder scratch_;
  std::string root_;
};

} // namespace warplint::tools
