#include "tools/project/configuration.h"

#include "core/paths.h"
#include "tools/common/failure.h"
#include "tools/common/launch_values.h"
#include "tools/common/nearest.h"
#include "tools/common/text_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <array>
#include <functional>

namespace warplint::tools {
namespace {

constexpr std::int64_t formatVersion = 1;

using Reader = std::function<void(const toml::node&)>;

struct Key {
  std::string name;
  Reader read;
};

/// Gives the line of `node` to a failure that has none yet.
void readAt(const toml::node& node, const Reader& read) {
  try {
    read(node);
  } catch (const Failure& failure) {
    throw Failure("", failure.what(), failure.line() ? failure.line() : node.source().begin.line);
  }
}

template <typename Value> Value valueOf(const toml::node& node, const char* expected) {
  if (const std::optional<Value> value = node.value_exact<Value>())
    return *value;
  throw Failure(std::string("expected ") + expected);
}

std::string textOf(const toml::node& node) {
  return valueOf<std::string>(node, "a string");
}

const toml::table& tableOf(const toml::node& node) {
  if (!node.is_table())
    throw Failure("expected a table");
  return *node.as_table();
}

void readEach(const toml::node& node, const char* expected, const Reader& read) {
  if (!node.is_array())
    throw Failure(std::string("expected ") + expected);
  for (const toml::node& element : *node.as_array())
    readAt(element, read);
}

template <typename Parse> auto listOf(const toml::node& node, const Parse& parse) {
  std::vector<decltype(parse(std::string()))> list;
  readEach(node, "an array of strings",
           [&](const toml::node& element) { list.push_back(parse(textOf(element))); });
  return list;
}

/// Spells a number, a string, or an array of them as the flag of the same name would take it.
std::string asFlagValue(const toml::node& node) {
  if (node.is_string())
    return textOf(node);
  if (!node.is_array())
    return std::to_string(valueOf<std::int64_t>(node, "an integer or a string"));
  std::vector<std::string> parts;
  for (const toml::node& element : *node.as_array())
    parts.push_back(asFlagValue(element));
  return llvm::join(parts, ",");
}

void readTable(const toml::node& node, const std::vector<Key>& keys) {
  for (const auto& [key, value] : tableOf(node)) {
    const auto known = std::ranges::find(keys, key.str(), &Key::name);
    if (known != keys.end()) {
      readAt(value, known->read);
      continue;
    }
    std::vector<std::string> names;
    std::ranges::transform(keys, std::back_inserter(names), &Key::name);
    throw Failure("", unknownName("key", key.str(), names), key.source().begin.line);
  }
}

void checkVersion(const toml::node& node) {
  const auto version = valueOf<std::int64_t>(node, "an integer");
  if (version != formatVersion)
    throw Failure("this warplint reads version " + std::to_string(formatVersion) +
                  " of the configuration, not version " + std::to_string(version));
}

std::vector<RuleLevel> readLevels(const toml::node& node) {
  constexpr std::array<std::optional<Severity>, 4> severities{Severity::Error, Severity::Warning,
                                                              Severity::Note, std::nullopt};
  std::vector<RuleLevel> levels;
  for (const auto& entry : tableOf(node))
    readAt(entry.second, [&](const toml::node& level) {
      levels.push_back(
          {RuleName::parse(entry.first.str()),
           severities[choose("level", textOf(level), {"error", "warning", "note", "off"})]});
    });
  return levels;
}

std::vector<PinnedParam> readParams(const toml::node& node) {
  std::vector<PinnedParam> params;
  for (const auto& entry : tableOf(node))
    readAt(entry.second, [&](const toml::node& value) {
      params.push_back(parseParam(std::string(entry.first.str()) + "=" + asFlagValue(value)));
    });
  return params;
}

KernelLaunch readKernel(const toml::node& table) {
  KernelLaunch kernel;
  Launch& launch = kernel.launch;
  using Node = const toml::node&;
  readTable(table,
            {{"name", [&](Node node) { kernel.glob = parseGlob(textOf(node)); }},
             {"threads", [&](Node node) { launch.threads = parseThreads(asFlagValue(node)); }},
             {"cluster", [&](Node node) { launch.cluster = parseCluster(asFlagValue(node)); }},
             {"grid", [&](Node node) { launch.grid = parseGrid(asFlagValue(node)); }},
             {"assume", [&](Node node) { launch.assumptions = listOf(node, parseAssumption); }},
             {"shared-bytes",
              [&](Node node) { launch.sharedBytes = parseSharedBytes(asFlagValue(node)); }},
             {"params", [&](Node node) { launch.params = readParams(node); }}});
  if (kernel.glob.empty())
    throw Failure("this entry needs a 'name': a glob such as \"gemm*\"");
  return kernel;
}

std::vector<KernelLaunch> readKernels(const toml::node& node) {
  std::vector<KernelLaunch> kernels;
  readEach(node, "[[kernels]] tables, each with a 'name'",
           [&](const toml::node& table) { kernels.push_back(readKernel(table)); });
  return kernels;
}

Configuration readSettings(const toml::node& table, const std::string& file) {
  // A newer version may have keys that this one lacks; its number is the better message.
  if (const toml::node* version = tableOf(table).get("version"))
    readAt(*version, checkVersion);

  Configuration result{file};
  const auto fromHere = [&](const std::string& path) {
    return shortPath(absolutePath(path, parentOf(file)));
  };
  const auto folder = [&](const std::string& path) { return absolutePath(path, parentOf(file)); };
  const auto verbatim = [](const std::string& text) { return text; };
  using Node = const toml::node&;
  readTable(table,
            {{"version", checkVersion},
             {"select", [&](Node node) { result.rules.select = listOf(node, RuleName::parse); }},
             {"ignore", [&](Node node) { result.rules.ignore = listOf(node, RuleName::parse); }},
             {"rules", [&](Node node) { result.levels = readLevels(node); }},
             {"exclude", [&](Node node) { result.exclude = listOf(node, parseGlob); }},
             {"libraries", [&](Node node) { result.libraries = listOf(node, folder); }},
             {"kernels", [&](Node node) { result.kernels = readKernels(node); }},
             {"target", [&](Node node) { result.target = parseTarget(textOf(node)); }},
             {"ir-stage", [&](Node node) { result.stage = parseIrStage(textOf(node)); }},
             {"strict", [&](Node node) { result.strict = valueOf<bool>(node, "true or false"); }},
             {"fail-on", [&](Node node) { result.failOn = FailOn::parse(asFlagValue(node)); }},
             {"baseline", [&](Node node) { result.baseline = fromHere(textOf(node)); }},
             {"nvcc-flags", [&](Node node) { result.nvccFlags = listOf(node, verbatim); }}});
  return result;
}

} // namespace

std::optional<Configuration> readConfiguration(const std::string& file) {
  const std::string text = readText(file);
  const bool isPyproject = llvm::sys::path::filename(file) == "pyproject.toml";
  // Another tool's broken settings are not ours to refuse.
  if (isPyproject && text.find("warplint") == std::string::npos)
    return std::nullopt;
  try {
    const toml::table document = toml::parse(text);
    const toml::node* settings = document["tool"]["warplint"].node();
    if (!settings && isPyproject)
      return std::nullopt;
    std::optional<Configuration> result;
    readAt(settings ? *settings : document,
           [&](const toml::node& table) { result = readSettings(table, file); });
    return result;
  } catch (const toml::parse_error& error) {
    throw Failure(file, std::string(error.description()), error.source().begin.line);
  } catch (const Failure& failure) {
    throw Failure(file, failure.what(), failure.line());
  }
}

} // namespace warplint::tools
