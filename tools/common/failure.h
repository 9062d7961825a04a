// How the commands give up.
#pragma once

#include <stdexcept>
#include <string>

namespace warplint::tools {

enum ExitStatus { ExitClean = 0, ExitFindings = 1, ExitTrouble = 2 };

/// Something that the user can mend: bad usage, or a file that cannot be read or written.
class Failure : public std::runtime_error {
public:
  explicit Failure(const std::string& cause);
  /// `line` is 0 where the cause concerns the whole file.
  Failure(std::string file, const std::string& cause, unsigned line = 0);

  const std::string& file() const { return file_; }
  unsigned line() const { return line_; }

  /// Writes "FILE:LINE: error: CAUSE" to standard error.
  void print() const;

private:
  std::string file_;
  unsigned line_ = 0;
};

} // namespace warplint::tools
