#include "tools/common/failure.h"

#include <llvm/Support/raw_ostream.h>

namespace warplint::tools {
namespace {

/// Names come from the user's files, and must not steer the terminal.
std::string withoutControls(std::string text) {
  for (char& letter : text)
    if (static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t')
      letter = '?';
  return text;
}

} // namespace

Failure::Failure(const std::string& cause) : std::runtime_error(cause) {}

Failure::Failure(std::string file, const std::string& cause, unsigned line)
    : std::runtime_error(cause), file_(std::move(file)), line_(line) {}

void Failure::print() const {
  std::string place = file_.empty() ? "warplint" : file_;
  if (line_ != 0)
    place += ":" + std::to_string(line_);
  llvm::errs() << withoutControls(place + ": error: " + what() + "\n");
}

} // namespace warplint::tools
