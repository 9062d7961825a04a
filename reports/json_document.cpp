#include "reports/json_document.h"

#include "core/json_text.h"

#include <sstream>

namespace warplint::reports {
namespace {

/// Far above what warplint writes, and low enough for the library's recursive copies.
constexpr int maxDepth = 64;

struct BadValue {
  std::string path;
  std::string cause;
};

std::string memberPath(const std::string& parent, const std::string& key) {
  return parent + "." + key;
}

std::string elementPath(const std::string& parent, std::size_t index) {
  return parent + "[" + std::to_string(index) + "]";
}

/// Parsed values keep no position, so this parses `text` again and watches for `path`.
std::size_t offsetOf(std::string_view text, const std::string& path) {
  struct Container {
    std::string path;
    bool isArray = false;
    std::size_t elements = 0;
  };
  std::istringstream stream{std::string(text)};
  std::vector<Container> open;
  std::string current;
  std::size_t offset = 0;

  const auto watch = [&](int, Json::parse_event_t event, Json& parsed) {
    using Event = Json::parse_event_t;
    if (event == Event::object_end || event == Event::array_end) {
      open.pop_back();
      return true;
    }
    if (event == Event::key)
      current = memberPath(open.back().path, parsed.get<std::string>());
    else if (!open.empty() && open.back().isArray)
      current = elementPath(open.back().path, open.back().elements++);
    if (current == path && offset == 0)
      offset = stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    if (event == Event::object_start || event == Event::array_start)
      open.push_back({current, event == Event::array_start});
    return true;
  };
  std::ignore = Json::parse(stream, watch, /*allow_exceptions=*/false);
  return offset == 0 ? 0 : offset - 1;
}

void checkVersion(const JsonNode& root, unsigned version) {
  const JsonNode stated = root.member("version");
  if (stated.asUnsigned() != version)
    stated.fail("is " + std::to_string(stated.asUnsigned()) + ", and this warplint reads version " +
                std::to_string(version));
}

} // namespace

std::string printJson(const Json& document) {
  return document.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

std::string JsonNode::asString() const {
  if (!value_->is_string())
    fail("must be a string");
  return value_->get<std::string>();
}

bool JsonNode::asBool() const {
  if (!value_->is_boolean())
    fail("must be true or false");
  return value_->get<bool>();
}

std::int64_t JsonNode::asSigned() const {
  if (value_->is_number_unsigned())
    return static_cast<std::int64_t>(asUnsigned(INT64_MAX));
  if (!value_->is_number_integer())
    fail("must be a whole number");
  return value_->get<std::int64_t>();
}

double JsonNode::asReal() const {
  if (!value_->is_number())
    fail("must be a number");
  return value_->get<double>();
}

std::uint64_t JsonNode::asUnsigned(std::uint64_t limit) const {
  if (!value_->is_number_unsigned())
    fail("must be a whole number, 0 or more");
  if (value_->get<std::uint64_t>() > limit)
    fail("must be at most " + std::to_string(limit));
  return value_->get<std::uint64_t>();
}

std::vector<JsonNode> JsonNode::elements() const {
  if (!value_->is_array())
    fail("must be an array");
  std::vector<JsonNode> nodes;
  nodes.reserve(value_->size());
  for (const Json& element : *value_)
    nodes.emplace_back(element, elementPath(path_, nodes.size()));
  return nodes;
}

JsonNode JsonNode::member(const std::string& key) const {
  std::optional<JsonNode> node = optionalMember(key);
  if (!node)
    fail("has no \"" + key + "\"");
  return std::move(*node);
}

std::optional<JsonNode> JsonNode::optionalMember(const std::string& key) const {
  if (!value_->is_object())
    fail("must be an object");
  const auto found = value_->find(key);
  if (found == value_->end())
    return std::nullopt;
  return JsonNode(*found, memberPath(path_, key));
}

void JsonNode::fail(const std::string& cause) const {
  throw BadValue{path_, cause};
}

llvm::Error readDocument(const SourceText& source, std::string_view kind, unsigned version,
                         llvm::function_ref<void(const JsonNode&)> read) {
  const auto errorAt = [&](std::size_t offset, const std::string& cause) {
    const Location at = source.locate({offset, offset});
    return llvm::createStringError(at.file + ":" + std::to_string(at.line) + ":" +
                                   std::to_string(at.column) + ": not a valid " +
                                   std::string(kind) + ": " + cause);
  };
  if (nestsDeeperThan(source.text(), maxDepth))
    return errorAt(0, "the document nests deeper than " + std::to_string(maxDepth) + " levels");
  try {
    const Json document = Json::parse(source.text());
    const JsonNode root(document, "");
    checkVersion(root, version);
    read(root);
    return llvm::Error::success();
  } catch (const Json::parse_error& error) {
    return errorAt(std::min(error.byte - 1, source.text().size()), causeOfJsonError(error.what()));
  } catch (const Json::exception& error) {
    return errorAt(0, causeOfJsonError(error.what()));
  } catch (const BadValue& bad) {
    if (bad.path.empty())
      return errorAt(0, "the document " + bad.cause);
    return errorAt(offsetOf(source.text(), bad.path), bad.path.substr(1) + " " + bad.cause);
  }
}

} // namespace warplint::reports
