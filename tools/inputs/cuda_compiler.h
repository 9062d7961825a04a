// Compiles one CUDA file to PTX with line information, outside the user's tree.
#pragma once

#include "tools/common/failure.h"
#include "tools/inputs/nvcc_command.h"
#include "warplint/repair.h"

#include <set>
#include <string>
#include <vector>

namespace warplint::tools {

/// nvcc refused the file.
class CompileFailure : public Failure {
public:
  CompileFailure(const std::string& file, std::string diagnostics);
  /// As nvcc wrote them, and so not escaped.
  const std::string& diagnostics() const { return diagnostics_; }

private:
  std::string diagnostics_;
};

class CudaCompiler {
public:
  /// `architecture` is such as "90a". Throws `Failure` if there is no nvcc.
  CudaCompiler(NvccCommand command, std::string architecture);

  /// The PTX, with `edited` standing in for those files. Throws `CompileFailure`.
  std::string compile(const EditedFiles& edited);

  /// Builds the object file as the user's command does: the host's half, and every architecture
  /// through ptxas. Gives the first error, or nothing if there is none.
  std::string buildError(const EditedFiles& edited) const;

  const NvccCommand& command() const { return command_; }
  const std::string& architecture() const { return architecture_; }

  /// Every header that the file includes, at the cost of preprocessing it again.
  std::vector<std::string> includedFiles() const;

  /// Whether a repair may edit this file: it belongs to the source's project and to no library.
  bool isOwnFile(const std::string& file) const;

private:
  /// `goal` are the flags that say what to make. Gives the bytes of that.
  std::string make(const std::vector<std::string>& goal, const EditedFiles& edited) const;
  std::string run(const std::string& source, const std::string& folder,
                  std::vector<std::string> flags, const std::vector<std::string>& goal) const;
  bool isInProject(const std::string& file) const;

  NvccCommand command_;
  std::string architecture_;
  /// What the line information of earlier compiles has named.
  std::set<std::string> files_;
};

} // namespace warplint::tools
