// Compiles one CUDA file to PTX with line information, outside the user's tree.
#pragma once

#include "core/process.h"
#include "tools/common/failure.h"
#include "tools/inputs/nvcc_command.h"
#include "warplint/repair.h"

#include <chrono>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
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

struct Compilation {
  std::string ptx;
  /// The C that nvcc's front end made of the device code.
  std::string deviceCode;
  /// The host functions through which its kernels are launched.
  std::string stubs;
  std::vector<std::string> filesRead;
  std::chrono::steady_clock::duration time{};
};

/// The files that a rule for Make depends on. Relative ones start from `folder`.
std::vector<std::string> prerequisitesOf(std::string_view rule, const std::string& folder);

class CudaCompiler {
public:
  /// `architecture` is such as "90a". Throws `Failure` if there is no nvcc.
  CudaCompiler(NvccCommand command, std::string architecture);

  /// The PTX, with `edited` standing in for those files. Throws `CompileFailure`.
  std::string compile(const EditedFiles& edited, std::vector<std::string> flags = {});

  /// The PTX of the file as it is, with what the compile tells besides. Throws `CompileFailure`.
  Compilation compileAndDescribe();

  /// Runs nvcc on the file, with the user's flags between `before` and `after`. With `isHostOnly`,
  /// the device's pass sees an empty file.
  ProgramResult runWith(std::vector<std::string> before, const std::vector<std::string>& after,
                        bool isHostOnly, const std::stop_token& stop) const;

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
