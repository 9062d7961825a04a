// What the JSON-based formats share: printing, and reading with errors that name a line.
#pragma once

#include "warplint/source.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <nlohmann/json.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warplint::reports {

using Json = nlohmann::ordered_json;

/// Indented, with a last newline. Bytes that are not UTF-8 become U+FFFD.
std::string printJson(const Json& document);

/// A value of a document that `readDocument` is reading. An accessor that meets something else
/// than it expects does not return: it ends the reading with an error at this value's line.
class JsonNode {
public:
  JsonNode(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

  bool isNull() const { return value_->is_null(); }
  std::string asString() const;
  bool asBool() const;
  std::int64_t asSigned() const;
  double asReal() const;
  std::uint64_t asUnsigned(std::uint64_t limit = UINT64_MAX) const;
  std::vector<JsonNode> elements() const;
  JsonNode member(const std::string& key) const;
  std::optional<JsonNode> optionalMember(const std::string& key) const;

  [[noreturn]] void fail(const std::string& cause) const;

private:
  const Json* value_;
  /// Such as ".findings[2].rule"; empty for the root.
  std::string path_;
};

/// Parses `source`, checks its "version", and hands its root to `read`. `kind` names the document
/// in errors.
llvm::Error readDocument(const SourceText& source, std::string_view kind, unsigned version,
                         llvm::function_ref<void(const JsonNode&)> read);

} // namespace warplint::reports
