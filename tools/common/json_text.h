// JSON that other programs wrote.
#pragma once

#include <llvm/Support/JSON.h>

#include <string>

namespace warplint::tools {

/// Throws `Failure`, with the line.
llvm::json::Value parseJson(const std::string& file, llvm::StringRef text);

} // namespace warplint::tools
