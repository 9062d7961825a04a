// `warplint --lsp`: a language server on standard input and output.
#pragma once

#include <string>
#include <vector>

namespace warplint::lsp {

/// Serves until the client exits, and returns the exit status. `flags` is the server's own command
/// line, which holds for every check.
int serve(const std::vector<std::string>& flags);

} // namespace warplint::lsp
