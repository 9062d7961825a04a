#include "tools/project/triton_metadata.h"

#include "core/hardware.h"
#include "core/paths.h"
#include "reports/format.h"
#include "tools/common/failure.h"
#include "tools/common/json_text.h"

namespace warplint::tools {
namespace {

namespace json = llvm::json;

constexpr unsigned warpSize = 32;
constexpr std::int64_t mostWarps = 32;
constexpr std::int64_t mostBytes = 1 << 20;
constexpr std::int64_t newestArchitecture = 199;

/// Nothing unless `value` is an integer from 1 to `most`.
std::optional<unsigned> countOf(const json::Value* value, std::int64_t most) {
  const std::optional<std::int64_t> count = value ? value->getAsInteger() : std::nullopt;
  return count && *count >= 1 && *count <= most ? std::optional<unsigned>(*count) : std::nullopt;
}

std::optional<Dim3> clusterOf(const json::Object& metadata) {
  if (const json::Array* sizes = metadata.getArray("cluster_dims"); sizes && sizes->size() == 3) {
    const auto size = [&](unsigned axis) { return countOf(&(*sizes)[axis], mostCtas).value_or(1); };
    if (const Dim3 cluster{size(0), size(1), size(2)}; cluster.count() > 1)
      return cluster;
  }
  if (const std::optional<unsigned> ctas = countOf(metadata.get("num_ctas"), mostCtas))
    return Dim3{*ctas};
  return std::nullopt;
}

/// The bytes that one copy moves; nothing where that is not simply the size of the block.
std::optional<std::uint64_t> bytesOf(const json::Object* descriptor) {
  const json::Array* block = descriptor ? descriptor->getArray("block_size") : nullptr;
  if (!block || descriptor->getBoolean("fp4_padded").value_or(false) ||
      descriptor->getBoolean("is_im2col").value_or(false))
    return std::nullopt;
  std::uint64_t bytes = countOf(descriptor->get("elem_size"), mostBytes).value_or(0);
  for (const json::Value& size : *block)
    bytes = std::min<std::uint64_t>(bytes * countOf(&size, mostBytes).value_or(0), mostBytes);
  return bytes > 0 && bytes < mostBytes ? std::optional(bytes) : std::nullopt;
}

/// Sizes count by position, so the list ends at the first that is unknown.
std::vector<std::uint64_t> tensorMapBytesOf(const json::Object& metadata) {
  std::vector<std::uint64_t> sizes;
  if (const json::Array* descriptors = metadata.getArray("tensordesc_meta")) {
    for (const json::Value& descriptor : *descriptors) {
      const std::optional<std::uint64_t> bytes = bytesOf(descriptor.getAsObject());
      if (!bytes)
        break;
      sizes.push_back(*bytes);
    }
  }
  return sizes;
}

Launch launchOf(const json::Object& metadata) {
  Launch launch{.cluster = clusterOf(metadata), .tensorMapBytes = tensorMapBytesOf(metadata)};
  if (const std::optional<unsigned> warps = countOf(metadata.get("num_warps"), mostWarps))
    launch.threads = Dim3{*warps * warpSize};
  launch.sharedBytes = countOf(metadata.get("shared"), mostBytes);
  return launch;
}

std::string targetOf(const json::Object& metadata) {
  constexpr unsigned firstWithSuffix = 90;
  const json::Object* target = metadata.getObject("target");
  const auto number = target ? countOf(target->get("arch"), newestArchitecture) : std::nullopt;
  return number ? "sm_" + std::to_string(*number) + (*number >= firstWithSuffix ? "a" : "") : "";
}

/// Null if the file is missing, half written or not Triton's.
json::Value readMetadata(const std::string& file) {
  const std::optional<std::string> text = reports::readFileFromDisk(file);
  if (!text || text->find("\"num_warps\"") == std::string::npos)
    return nullptr;
  try {
    return parseJson(file, *text);
  } catch (const Failure&) {
    return nullptr;
  }
}

} // namespace

void addTritonMetadata(const std::string& input, Options& options) {
  const std::string extension = extensionOf(input);
  if (extension != ".ptx" && extension != ".ttgir")
    return;
  const json::Value document =
      readMetadata(input.substr(0, input.size() - extension.size()) + ".json");
  const json::Object* metadata = document.getAsObject();
  if (!metadata)
    return;

  options.tritonVersion = metadata->getString("triton_version").value_or("");
  if (options.target.empty())
    options.target = targetOf(*metadata);
  // A TTGIR states its own launch, and its count of warps leaves out the workers.
  if (extension == ".ptx")
    options.kernelLaunches.push_back({"*", launchOf(*metadata)});
}

} // namespace warplint::tools
