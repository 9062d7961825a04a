#include "tools/launch/cute_dump.h"

#include "core/hardware.h"
#include "tools/inputs/folder_walk.h"
#include "tools/launch/launch_sites.h"
#include "tools/project/comments.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <array>
#include <optional>

namespace warplint::tools {
namespace {

using llvm::StringRef;

StringRef between(StringRef text, StringRef before, StringRef after) {
  return text.split(before).second.split(after).first;
}

/// Reads one operation a line. A name is defined before its uses, so its last definition counts.
class CuteReader {
public:
  void read(StringRef line) {
    line = line.ltrim();
    const StringRef result = line.starts_with("%") ? line.split(" = ").first : "";
    line = result.empty() ? line : line.split(" = ").second;
    const StringRef name = line.take_until([](char c) { return StringRef(" <[").contains(c); });
    const StringRef operands = line.drop_front(name.size()).ltrim();
    if (name.ends_with("func"))
      constants_.clear();
    constants_.erase(result);
    if (std::int64_t value = 0;
        name == "arith.constant" && !operands.split(' ').first.getAsInteger(10, value))
      constants_[result] = value;
    else if (const auto value = constant(operands.split(' ').first);
             value && (name == "arith.extsi" || name == "arith.extui"))
      constants_[result] = *value;
    else if (name == "cuda.launch_cfg.create")
      create(result, operands);
    else if (name.starts_with("cuda.launch_cfg."))
      configure(name.rsplit('.').second, operands);
    else if (name == "cuda.launch_ex")
      launch(operands);
  }

  std::vector<LaunchSite> sites() && { return std::move(sites_); }

private:
  struct Configuration {
    Launch launch;
    /// The GPU may use either cluster.
    std::optional<std::optional<Dim3>> preferredCluster;
  };

  std::optional<std::int64_t> constant(StringRef value) const {
    const auto found = constants_.find(value.trim());
    return found == constants_.end() ? std::nullopt : std::optional(found->second);
  }

  std::optional<Dim3> shape(StringRef values, std::int64_t most) const {
    std::array<unsigned, 3> sizes{};
    for (unsigned& size : sizes) {
      const std::int64_t value = constant(values.split(',').first).value_or(0);
      if (value < 1 || value > most)
        return std::nullopt;
      most /= value;
      size = value;
      values = values.split(',').second;
    }
    return Dim3{sizes[0], sizes[1], sizes[2]};
  }

  void create(StringRef result, StringRef operands) {
    constexpr std::int64_t mostBlocks = std::int64_t{1} << 31;
    Launch launch{.threads = shape(between(operands, "blockDim = (", ")"), mostThreads),
                  .cluster = Dim3(),
                  .grid = shape(between(operands, "gridDim = (", ")"), mostBlocks)};
    if (const auto bytes = constant(between(operands, "dynamicSmemBytes = ", ",")); bytes > 0)
      launch.sharedBytes = *bytes;
    configurations_[result] = {std::move(launch)};
  }

  void configure(StringRef attribute, StringRef operands) {
    Configuration& configuration = configurations_[between(operands, "[", "]")];
    if (attribute == "cluster_dim")
      configuration.launch.cluster = shape(between(operands, "(", ")"), mostCtas);
    else if (attribute == "preferred_cluster_dim")
      configuration.preferredCluster = shape(between(operands, "(", ")"), mostCtas);
    else if (attribute == "programmatic_stream_serialization_allowed")
      configuration.launch.dependent = constant(between(operands, "] ", " ")) != 0;
  }

  void launch(StringRef operands) {
    const Configuration& configuration = configurations_[between(operands, "<", ">")];
    const std::string symbol = between(operands, "::@", "<").trim('"').str();
    sites_.push_back({symbol, {}, configuration.launch});
    if (configuration.preferredCluster) {
      sites_.push_back({symbol, {}, configuration.launch});
      sites_.back().launch.cluster = *configuration.preferredCluster;
    }
  }

  llvm::StringMap<std::int64_t> constants_;
  llvm::StringMap<Configuration> configurations_;
  std::vector<LaunchSite> sites_;
};

} // namespace

std::vector<LaunchSite> readCuteLaunches(std::string_view dump) {
  CuteReader reader;
  for (const StringRef line : llvm::split(dump, '\n'))
    reader.read(line);
  return distinctSites(std::move(reader).sites());
}

std::vector<LaunchSite> cuteLaunchesBeside(const std::string& path) {
  for (const std::string& file : cuteDumpsOf(path))
    if (const auto dump = readSourceFile(file))
      return readCuteLaunches(*dump);
  return {};
}

} // namespace warplint::tools
