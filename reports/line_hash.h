// The fingerprint by which GitHub code scanning follows an alert from commit to commit.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warplint::reports {

/// For each line of a UTF-8 `text`, the `primaryLocationLineHash` that GitHub's upload action
/// computes. It warns about any other value, and an upload by other means gets none unless the log
/// holds it.
std::vector<std::string> githubLineHashes(std::string_view text);

} // namespace warplint::reports
