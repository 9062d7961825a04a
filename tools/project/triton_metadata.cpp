#include "tools/project/triton_metadata.h"

#include "core/hardware.h"
#include "core/paths.h"
#include "tools/common/failure.h"
#include "tools/common/json_text.h"
#include "tools/common/text_file.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <tuple>

namespace warplint::tools {
namespace {

using Json = nlohmann::json;

constexpr unsigned warpSize = 32;
constexpr std::int64_t mostWarps = 32;
constexpr std::int64_t mostBytes = 1 << 20;
constexpr std::int64_t newestArchitecture = 199;

/// Null if `object` is none, or lacks the key.
const Json& member(const Json& object, const char* key) {
  static const Json absent;
  return object.contains(key) ? object[key] : absent;
}

bool isIntegerIn(const Json& value, std::int64_t least, std::int64_t most) {
  return value.is_number_integer() && value >= least && value <= most;
}

/// Nothing unless `value` is an integer from 1 to `most`.
std::optional<unsigned> countOf(const Json& value, std::int64_t most) {
  return isIntegerIn(value, 1, most) ? std::optional(value.get<unsigned>()) : std::nullopt;
}

std::optional<Dim3> clusterOf(const Json& metadata) {
  if (const Json& sizes = member(metadata, "cluster_dims"); sizes.is_array() && sizes.size() == 3) {
    const auto size = [&](unsigned axis) { return countOf(sizes[axis], mostCtas).value_or(1); };
    if (const Dim3 cluster{size(0), size(1), size(2)}; cluster.count() > 1)
      return cluster;
  }
  if (const std::optional<unsigned> ctas = countOf(member(metadata, "num_ctas"), mostCtas))
    return Dim3{*ctas};
  return std::nullopt;
}

/// The bytes that one copy moves; nothing where that is not simply the size of the block.
std::optional<std::uint64_t> bytesOf(const Json& descriptor) {
  const Json& block = member(descriptor, "block_size");
  if (!block.is_array() || member(descriptor, "fp4_padded") == true ||
      member(descriptor, "is_im2col") == true)
    return std::nullopt;
  std::uint64_t bytes = countOf(member(descriptor, "elem_size"), mostBytes).value_or(0);
  for (const Json& size : block)
    bytes = std::min<std::uint64_t>(bytes * countOf(size, mostBytes).value_or(0), mostBytes);
  return bytes > 0 && bytes < mostBytes ? std::optional(bytes) : std::nullopt;
}

/// Sizes count by position, so the list ends at the first that is unknown.
std::vector<std::uint64_t> tensorMapBytesOf(const Json& metadata) {
  std::vector<std::uint64_t> sizes;
  for (const Json& descriptor : member(metadata, "tensordesc_meta")) {
    const std::optional<std::uint64_t> bytes = bytesOf(descriptor);
    if (!bytes)
      break;
    sizes.push_back(*bytes);
  }
  return sizes;
}

Launch launchOf(const Json& metadata) {
  Launch launch{.cluster = clusterOf(metadata), .tensorMapBytes = tensorMapBytesOf(metadata)};
  if (const std::optional<unsigned> warps = countOf(member(metadata, "num_warps"), mostWarps))
    launch.threads = Dim3{*warps * warpSize};
  launch.sharedBytes = countOf(member(metadata, "shared"), mostBytes);
  return launch;
}

std::string targetOf(const Json& metadata) {
  constexpr unsigned firstWithSuffix = 90;
  const auto number = countOf(member(member(metadata, "target"), "arch"), newestArchitecture);
  return number ? "sm_" + std::to_string(*number) + (*number >= firstWithSuffix ? "a" : "") : "";
}

/// `file`, with `before` and `after` round its name in place of its extension.
std::string sibling(const std::string& file, const char* before, const char* after) {
  const std::filesystem::path path = realPath(file);
  return path.parent_path() / (before + path.stem().string() + after);
}

bool hasGroupFile(const std::string& file) {
  return llvm::sys::fs::exists(sibling(file, "__grp__", ".json"));
}

std::string metadataFileOf(const std::string& input) {
  return input.substr(0, input.size() - extensionOf(input).size()) + ".json";
}

/// Such a name is also a likely one for a report, so looking at the file does not count as reading.
bool isTritonsMetadata(const std::string& file) {
  if (!llvm::sys::fs::is_regular_file(file))
    return false;
  const auto buffer = llvm::MemoryBuffer::getFile(file);
  const llvm::StringRef text = buffer ? (*buffer)->getBuffer().trim() : "";
  // Triton writes one line, which may have been cut off before any key that tells whose it is.
  return text.contains("\"num_warps\":") ||
         (text.starts_with("{") && !text.contains('\n') && !text.ends_with("}"));
}

/// Null if there is no such file, or if it is not Triton's. Throws `Failure` if it is broken.
Json readMetadata(const std::string& input) {
  const std::string extension = extensionOf(input);
  const std::string file = metadataFileOf(input);
  if ((extension != ".ptx" && extension != ".ttgir") || !llvm::sys::fs::is_regular_file(file))
    return nullptr;
  if (!isTritonsMetadata(file) && !hasGroupFile(input))
    return nullptr;
  Json metadata = parseJson(file, readText(file));
  if (!metadata.is_object())
    throw Failure(file, "the JSON is no object");
  for (const auto& [key, least, most] :
       {std::tuple("num_warps", 1, mostWarps), std::tuple("num_ctas", 1, std::int64_t{mostCtas}),
        std::tuple("shared", 0, mostBytes)}) {
    if (metadata.contains(key) && !isIntegerIn(metadata[key], least, most))
      throw Failure(file, std::string(key) + " is no integer from " + std::to_string(least) +
                              " to " + std::to_string(most));
  }
  return metadata;
}

} // namespace

std::optional<Reason> faultInTritonMetadata(const std::string& input) {
  try {
    readMetadata(input);
    return std::nullopt;
  } catch (const Failure& failure) {
    const unsigned line = std::max(failure.line(), 1U);
    return Reason{"bad-metadata",
                  std::string("Triton's metadata cannot be used: ") + failure.what(),
                  {metadataFileOf(input), line, 1, line}};
  }
}

bool isTritonCacheEntry(const std::string& file) {
  if (!llvm::sys::fs::is_regular_file(file))
    return false;
  return hasGroupFile(file) || (llvm::sys::fs::exists(sibling(file, "", ".cubin")) &&
                                isTritonsMetadata(sibling(file, "", ".json")));
}

void addTritonMetadata(const std::string& input, Options& options) {
  Json metadata;
  try {
    metadata = readMetadata(input);
  } catch (const Failure&) {
    return;
  }
  if (metadata.is_null())
    return;

  const Json& version = member(metadata, "triton_version");
  options.tritonVersion = version.is_string() ? version.get<std::string>() : "";
  if (options.target.empty())
    options.target = targetOf(metadata);
  options.launch.dependent |= member(metadata, "launch_pdl") == true;
  // A TTGIR states its own launch, and its count of warps leaves out the workers.
  if (extensionOf(input) == ".ptx")
    options.kernelLaunches.push_back({"*", launchOf(metadata)});
}

} // namespace warplint::tools
