// Positions, names and strings as the Language Server Protocol spells them.
#pragma once

#include "warplint/source.h"

#include <llvm/Support/JSON.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace warplint::lsp {

namespace json = llvm::json;

/// Both count from 0, and `character` counts UTF-16 units.
struct Position {
  unsigned line = 0;
  unsigned character = 0;

  auto operator<=>(const Position&) const = default;
};

struct Range {
  Position start;
  Position end;

  /// Ranges that only touch count too, as a cursor at the end of a word is on it.
  bool meets(const Range& other) const { return start <= other.end && other.start <= end; }
};

// NOLINTBEGIN(readability-identifier-naming): LLVM finds them by these names.
json::Value toJSON(const Position& position);
json::Value toJSON(const Range& range);
bool fromJSON(const json::Value& value, Position& position, json::Path path);
bool fromJSON(const json::Value& value, Range& range, json::Path path);
// NOLINTEND(readability-identifier-naming)

/// The member `key` of `object`, if it is there and of this type.
template <typename T> std::optional<T> member(const json::Value& object, llvm::StringRef key) {
  const json::Value* value = object.getAsObject() ? object.getAsObject()->get(key) : nullptr;
  json::Path::Root root;
  if (T result{}; value && fromJSON(*value, result, root))
    return result;
  return std::nullopt;
}

/// The value at the end of a chain of keys; null if one is missing.
const json::Value& lookUp(const json::Value& object, std::initializer_list<llvm::StringRef> keys);

/// The elements of `value`; none if it is no array.
llvm::ArrayRef<json::Value> elementsOf(const json::Value& value);

/// A string that owns its bytes, with U+FFFD for those that are not UTF-8.
json::Value toText(std::string_view text);

Position positionAt(const SourceText& source, std::size_t offset);
/// A position past the end of its line, or of the text, stands for that end.
std::size_t offsetAt(const SourceText& source, Position position);

std::string uriOf(const std::string& path);
/// Nothing for a URI that names no file, such as that of a buffer that was never saved.
std::optional<std::string> pathOf(const std::string& uri);

} // namespace warplint::lsp
