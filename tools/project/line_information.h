// Which source lines an input's line information names. This is a scan of the text and not a
// parse, so that a result from the cache needs no reader.
#pragma once

#include "warplint/source.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace warplint::tools {

/// The files that PTX's `.file` or MLIR's `loc(...)` name.
std::set<std::string> sourceFilesOf(std::string_view text);

/// For each line of `file` that `text` names, the offset at which it first does so.
std::map<unsigned, std::size_t> sourceLinesOf(std::string_view text, const std::string& file);

enum class Seek { Back, Forward };

/// The source position of the `.loc` before or after `offset` in `ptx`.
std::optional<SourcePosition> sourceLineNear(std::string_view ptx, std::size_t offset, Seek seek);

} // namespace warplint::tools
