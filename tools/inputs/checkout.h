// Settings that warplint finds in a checkout may be a stranger's, as in a pull request. nvcc pastes
// its flags into shell commands, and several name programs or plug-ins, so such flags are vetted.
#pragma once

#include "tools/inputs/nvcc_command.h"

#include <string>
#include <vector>

namespace warplint::tools {

class Checkout {
public:
  /// The checkout that holds the configuration or compile database `file`.
  explicit Checkout(std::string file);

  /// As `parseNvccCommand`, for words from that file. Throws `Failure` for one that could run a
  /// program of the checkout's choice, or write a file.
  NvccCommand parse(const std::string& source, const std::string& folder,
                    const std::vector<std::string>& words) const;

  bool holds(const std::string& path) const;

private:
  [[noreturn]] void refuse(const std::string& word, const std::string& why) const;
  void vet(NvccCommand& command) const;
  std::string vetCompiler(const std::string& compiler, const std::string& folder) const;

  std::string file_;
  /// Real paths.
  std::vector<std::string> roots_;
};

} // namespace warplint::tools
