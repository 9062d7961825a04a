#include "tools/lsp/protocol.h"

#include "core/paths.h"
#include "reports/escape.h"

#include <llvm/Support/LSP/Protocol.h>

#include <algorithm>
#include <cstdint>
#include <limits>

namespace warplint::lsp {
namespace {

/// The UTF-16 units of the character that starts with `byte`; 0 if none does.
unsigned unitsOf(char byte) {
  constexpr unsigned char firstOfFourBytes = 0xF0;
  if (reports::isContinuationByte(byte))
    return 0;
  return static_cast<unsigned char>(byte) >= firstOfFourBytes ? 2 : 1;
}

} // namespace

json::Value toJSON(const Position& position) {
  return json::Object{{"line", position.line}, {"character", position.character}};
}

json::Value toJSON(const Range& range) {
  return json::Object{{"start", range.start}, {"end", range.end}};
}

bool fromJSON(const json::Value& value, Position& position, json::Path /*path*/) {
  const std::int64_t line = member<std::int64_t>(value, "line").value_or(-1);
  const std::int64_t character = member<std::int64_t>(value, "character").value_or(-1);
  const auto clamp = [](std::int64_t number) {
    return static_cast<unsigned>(std::min<std::int64_t>(number, std::numeric_limits<int>::max()));
  };
  position = {clamp(line), clamp(character)};
  return line >= 0 && character >= 0;
}

bool fromJSON(const json::Value& value, Range& range, json::Path path) {
  json::ObjectMapper mapper(value, path);
  return mapper && mapper.map("start", range.start) && mapper.map("end", range.end) &&
         range.start <= range.end;
}

const json::Value& lookUp(const json::Value& object, std::initializer_list<llvm::StringRef> keys) {
  static const json::Value missing = nullptr;
  const json::Value* value = &object;
  for (const llvm::StringRef key : keys) {
    value = value->getAsObject() ? value->getAsObject()->get(key) : nullptr;
    if (!value)
      return missing;
  }
  return *value;
}

llvm::ArrayRef<json::Value> elementsOf(const json::Value& value) {
  const json::Array* array = value.getAsArray();
  return array ? llvm::ArrayRef(array->data(), array->size()) : llvm::ArrayRef<json::Value>();
}

json::Value toText(std::string_view text) {
  return json::isUTF8(text) ? std::string(text) : json::fixUTF8(text);
}

Position positionAt(const SourceText& source, std::size_t offset) {
  const unsigned line = source.lineOf(offset);
  Position position{line - 1};
  for (const char byte : source.slice({source.lineStart(line), offset}))
    position.character += unitsOf(byte);
  return position;
}

std::size_t offsetAt(const SourceText& source, Position position) {
  const std::string_view line = source.line(position.line + 1);
  std::size_t column = 0;
  for (unsigned units = 0; column < line.size(); units += unitsOf(line[column++]))
    if (units >= position.character && unitsOf(line[column]) > 0)
      break;
  return source.lineStart(position.line + 1) + column;
}

std::string uriOf(const std::string& path) {
  return "file://" + reports::escapeUriPath(absolutePath(path));
}

std::optional<std::string> pathOf(const std::string& uri) {
  const auto parsed = llvm::expectedToOptional(llvm::lsp::URIForFile::fromURI(uri));
  if (!parsed || parsed->scheme() != "file")
    return std::nullopt;
  return parsed->file().str();
}

} // namespace warplint::lsp
