// Which source lines an input's line information names. This is a scan of the text and not a
// parse, so that a result from the cache needs no reader.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace warplint::tools {

/// The files that PTX's `.file` or MLIR's `loc(...)` name.
std::set<std::string> sourceFilesOf(std::string_view text);

/// For each line of `file` that `text` names, the offset at which it first does so.
std::map<unsigned, std::size_t> sourceLinesOf(std::string_view text, const std::string& file);

} // namespace warplint::tools
