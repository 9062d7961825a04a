// JSON that other programs wrote.
#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace warplint::tools {

/// Throws `Failure`, with the line.
nlohmann::json parseJson(const std::string& file, std::string_view text);

} // namespace warplint::tools
