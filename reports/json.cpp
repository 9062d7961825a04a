#include "reports/json.h"

#include "reports/json_document.h"
#include "reports/json_keys.h"
#include "reports/names.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <limits>
#include <map>

namespace warplint::reports {
namespace {

constexpr unsigned reportVersion = 1;

template <class T> constexpr bool isVector = false;
template <class T> constexpr bool isVector<std::vector<T>> = true;
template <class T> constexpr bool isOptional = false;
template <class T> constexpr bool isOptional<std::optional<T>> = true;

template <class T> Json toJson(const T& value);

struct KeyWriter {
  Json object = Json::object();

  void required(const char* key, const auto& value) { object[key] = toJson(value); }
  void optional(const char* key, const auto& value) { required(key, value); }
};

template <class T> Json toJson(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return nameOf(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (isOptional<T>) {
    return value ? toJson(*value) : Json();
  } else if constexpr (isVector<T>) {
    Json array = Json::array();
    for (const auto& element : value)
      array.push_back(toJson(element));
    return array;
  } else {
    KeyWriter writer;
    listKeys(writer, value);
    return std::move(writer.object);
  }
}

/// Each record with its position as "id".
template <class Record> Json toNumberedJson(const std::vector<Record>& records) {
  Json array = Json::array();
  for (const Record& record : records) {
    KeyWriter writer;
    writer.required("id", array.size());
    listKeys(writer, record);
    array.push_back(std::move(writer.object));
  }
  return array;
}

template <class T> T fromJson(const JsonNode& node);

struct KeyReader {
  const JsonNode& object;

  template <class T> void required(const char* key, T& value) {
    value = fromJson<T>(object.member(key));
  }
  template <class T> void optional(const char* key, T& value) {
    if (const auto node = object.optionalMember(key); node && !node->isNull())
      value = fromJson<T>(*node);
  }
};

template <class Enum> Enum enumFromJson(const JsonNode& node) {
  const auto& names = Names<Enum>::all;
  const auto found = std::find(names.begin(), names.end(), node.asString());
  if (found == names.end())
    node.fail("must be one of " + llvm::join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

template <class T> T fromJson(const JsonNode& node) {
  if constexpr (std::is_enum_v<T>) {
    return enumFromJson<T>(node);
  } else if constexpr (std::is_same_v<T, bool>) {
    return node.asBool();
  } else if constexpr (std::is_unsigned_v<T>) {
    return static_cast<T>(node.asUnsigned(std::numeric_limits<T>::max()));
  } else if constexpr (std::is_integral_v<T>) {
    return node.asSigned();
  } else if constexpr (std::is_floating_point_v<T>) {
    return node.asReal();
  } else if constexpr (std::is_same_v<T, std::string>) {
    return node.asString();
  } else if constexpr (isOptional<T>) {
    return fromJson<typename T::value_type>(node);
  } else if constexpr (isVector<T>) {
    T elements;
    for (const JsonNode& element : node.elements())
      elements.push_back(fromJson<typename T::value_type>(element));
    return elements;
  } else {
    T record;
    KeyReader reader{node};
    listKeys(reader, record);
    return record;
  }
}

/// From a record's "id" to its position. They differ once a script has filtered the array.
using Positions = std::map<std::size_t, std::size_t>;

Positions positionsIn(const JsonNode& array) {
  Positions positions;
  for (const JsonNode& record : array.elements()) {
    const JsonNode id = record.member("id");
    if (!positions.emplace(id.asUnsigned(), positions.size()).second)
      id.fail("is used twice");
  }
  return positions;
}

/// A fix that the report no longer holds is one that the user has chosen to leave out.
Finding readFinding(const JsonNode& node, const Positions& kernels, const Positions& fixes) {
  Finding finding = fromJson<Finding>(node);
  KeyReader{node}.optional("occurrences", finding.occurrences);
  for (std::size_t& kernel : finding.kernels) {
    if (!kernels.contains(kernel))
      node.member("kernels").fail("names kernel " + std::to_string(kernel) + ", which is missing");
    kernel = kernels.at(kernel);
  }
  std::erase_if(finding.fixes, [&](std::size_t fix) { return !fixes.contains(fix); });
  for (std::size_t& fix : finding.fixes)
    fix = fixes.at(fix);
  return finding;
}

Report readReport(const JsonNode& root) {
  Report report;
  KeyReader reader{root};
  reader.required("inputs", report.inputs);
  reader.required("kernels", report.kernels);
  reader.required("fixes", report.fixes);

  const Positions kernels = positionsIn(root.member("kernels"));
  const Positions fixes = positionsIn(root.member("fixes"));
  const auto readFindings = [&](const JsonNode& array) {
    for (const JsonNode& node : array.elements())
      report.findings.push_back(readFinding(node, kernels, fixes));
  };
  readFindings(root.member("findings"));
  if (const auto suppressed = root.optionalMember("suppressed"))
    readFindings(*suppressed);
  return report;
}

} // namespace

std::string writeJson(const Report& report, Occurrences occurrences) {
  Json findings = Json::array();
  Json suppressed = Json::array();
  for (const Finding& finding : report.findings) {
    Json entry = toJson(finding);
    if (occurrences == Occurrences::Keep)
      entry["occurrences"] = toJson(finding.occurrences);
    (finding.suppression ? suppressed : findings).push_back(std::move(entry));
  }

  Json document;
  document["version"] = reportVersion;
  document["inputs"] = toJson(report.inputs);
  document["kernels"] = toNumberedJson(report.kernels);
  document["findings"] = std::move(findings);
  document["fixes"] = toNumberedJson(report.fixes);
  document["suppressed"] = std::move(suppressed);
  return printJson(document);
}

llvm::Expected<Report> readJson(const SourceText& source) {
  Report report;
  if (llvm::Error error = readDocument(source, "report", reportVersion,
                                       [&](const JsonNode& root) { report = readReport(root); }))
    return error;
  return report;
}

} // namespace warplint::reports
