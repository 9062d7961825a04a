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
json::Value readMetadata(const std::string& input) {
  const std::string extension = extensionOf(input);
  const std::string file = metadataFileOf(input);
  if ((extension != ".ptx" && extension != ".ttgir") || !llvm::sys::fs::is_regular_file(file))
    return nullptr;
  if (!isTritonsMetadata(file) && !hasGroupFile(input))
    return nullptr;
  json::Value document = parseJson(file, readText(file));
  const json::Object* metadata = document.getAsObject();
  if (!metadata)
    throw Failure(file, "the JSON is no object");
  for (const auto& [key, least, most] :
       {std::tuple("num_warps", 1, mostWarps), std::tuple("num_ctas", 1, std::int64_t{mostCtas}),
        std::tuple("shared", 0, mostBytes)}) {
    const std::int64_t value = metadata->getInteger(key).value_or(-1);
    if (metadata->get(key) && (value < least || value > most))
      throw Failure(file, std::string(key) + " is no integer from " + std::to_string(least) +
                              " to " + std::to_string(most));
  }
  return document;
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
  json::Value document = nullptr;
  try {
    document = readMetadata(input);
  } catch (const Failure&) {
    return;
  }
  const json::Object* metadata = document.getAsObject();
  if (!metadata)
    return;

  options.tritonVersion = metadata->getString("triton_version").value_or("");
  if (options.target.empty())
    options.target = targetOf(*metadata);
  options.launch.dependent |= metadata->getBoolean("launch_pdl").value_or(false);
  // A TTGIR states its own launch, and its count of warps leaves out the workers.
  if (extensionOf(input) == ".ptx")
    options.kernelLaunches.push_back({"*", launchOf(*metadata)});
}

} // namespace warplint::tools
