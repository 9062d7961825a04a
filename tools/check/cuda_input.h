// CUDA files: compiled for each of their architectures, and repaired in their source.
#pragma once

#include "tools/check/session.h"

#include <map>
#include <string>

namespace warplint::tools {

/// Changes no file. Under `--fix` and `--diff` it only says whether a repair is due, since files
/// may share a header and must be repaired one after another. Throws `Failure`.
void checkCuda(const PlannedInput& input, Session& session, Outcome& outcome);

/// Repairs CUDA files in turn, each on top of the edits of those before it.
class CudaRepairs {
public:
  explicit CudaRepairs(Session& session) : session_(session) {}

  /// Under `--fix`, writes the edited files and says so in the outcome. Throws `Failure`.
  void repair(const PlannedInput& input, Outcome& outcome);

  bool hasWritten() const { return hasWritten_; }

  /// Under `--diff`, the edits of all inputs.
  std::vector<FileDiff> diffs() const;

private:
  void repairFor(const std::string& architecture, const PlannedInput& input, Outcome& outcome);
  void write(const Report& report, Outcome& outcome);

  Session& session_;
  /// The edits that have not been written, by absolute path.
  EditedFiles pending_;
  /// What those files held when they were first read.
  std::map<std::string, std::string> originals_;
  bool hasWritten_ = false;
};

} // namespace warplint::tools
