#include "tools/check/result_cache.h"

#include "reports/format.h"
#include "reports/json.h"
#include "tools/common/failure.h"
#include "tools/common/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Alignment.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <cstdlib>
#include <link.h>

namespace warplint::tools {
namespace {

using llvm::StringRef;

/// An entry's lines: this, the checksum of the rest, the choice of fixes, and the report as JSON.
constexpr StringRef header = "warplint cache 1\n";
/// LLVM's pruning removes only files whose names start so.
constexpr const char* entryPrefix = "/llvmcache-";

/// The linker's hash of this program; empty if it has none.
std::string ownBuildId() {
  const auto search = [](dl_phdr_info* program, std::size_t, void* id) {
    for (const auto& segment : llvm::ArrayRef(program->dlpi_phdr, program->dlpi_phnum)) {
      if (segment.p_type != PT_NOTE)
        continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
      const auto* start = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
      for (StringRef notes(start, segment.p_memsz); notes.size() >= sizeof(ElfW(Nhdr));) {
        const auto* note = reinterpret_cast<const ElfW(Nhdr)*>(notes.data());
        const std::uint64_t alignment = std::max<std::uint64_t>(segment.p_align, 4);
        notes = notes.substr(llvm::alignTo(sizeof(*note) + note->n_namesz, alignment));
        if (note->n_type == NT_GNU_BUILD_ID)
          *static_cast<std::string*>(id) = notes.take_front(note->n_descsz);
        notes = notes.substr(llvm::alignTo(note->n_descsz, alignment));
      }
    }
    // The first object is the program itself.
    return 1;
  };
  std::string id;
  dl_iterate_phdr(search, &id);
  return id;
}

/// The structured bindings stop compiling when an option is added, so none can be left out.
class Key {
public:
  template <typename... Values> Key& addAll(const Values&... values) {
    (add(values), ...);
    return *this;
  }

  std::string finish() { return llvm::toHex(hash_.final<20>(), /*LowerCase=*/true); }

private:
  template <typename Value>
    requires std::is_scalar_v<Value>
  void add(Value value) {
    hash_.update(StringRef(reinterpret_cast<const char*>(&value), sizeof(value)));
  }

  void add(std::string_view text) {
    add(text.size());
    hash_.update(text);
  }

  template <typename Value> void add(const std::optional<Value>& value) {
    addAll(value.has_value(), value.value_or(Value()));
  }

  template <typename Value> void add(const std::vector<Value>& values) {
    add(values.size());
    for (const Value& value : values)
      add(value);
  }

  void add(const Dim3& shape) { addAll(shape.x, shape.y, shape.z); }

  void add(const PinnedParam& param) {
    const auto& [name, offset, value] = param;
    addAll(name, offset, value);
  }

  void add(const ParamName& param) {
    const auto& [position, offset, name] = param;
    addAll(position, offset, name);
  }

  void add(const Launch& launch) {
    const auto& [threads, cluster, sharedBytes, params, tensorMapBytes, grid, assumptions,
                 observedParams, paramNames, dependent] = launch;
    addAll(threads, cluster, sharedBytes, params, tensorMapBytes, grid, assumptions, observedParams,
           paramNames, dependent);
  }

  void add(const KernelLaunch& kernel) { addAll(kernel.glob, kernel.launch); }

  void add(const LaunchSite& site) {
    const auto& [symbol, position, launch] = site;
    addAll(symbol, position.file, position.line, position.column, launch);
  }

  void add(const SharedElements::Dimension& dimension) {
    addAll(dimension.count, dimension.stride);
  }

  void add(const SharedElements& elements) {
    const auto& [path, offset, elementBytes, dimensions] = elements;
    addAll(path, offset, elementBytes, dimensions);
  }

  void add(const SharedLayout& layout) { addAll(layout.symbol, layout.elements); }

  void add(const Options& options) {
    // Results do not depend on the jobs.
    const auto& [language, launch, kernels, target, triton, stage, strict, globs, jobs, libraries,
                 sites, layouts] = options;
    addAll(language, launch, kernels, target, triton, stage, strict, globs, libraries, sites,
           layouts);
  }

  llvm::BLAKE3 hash_;
};

std::string checksum(StringRef text) {
  return llvm::utohexstr(llvm::xxh3_64bits(text));
}

std::string choiceOfFixes(const Report& report, const FindingFilter& wanted) {
  std::string choice;
  for (const Finding& finding : report.findings)
    choice += wanted(finding) ? 'y' : 'n';
  return choice;
}

std::optional<std::string> readEntry(const std::string& file) {
  const std::string bytes = reports::readFileFromDisk(file).value_or("");
  StringRef entry = bytes;
  if (!entry.consume_front(header))
    return std::nullopt;
  const auto [sum, content] = entry.split('\n');
  return sum == checksum(content) ? std::optional(content.str()) : std::nullopt;
}

std::optional<Report> load(const std::string& file, const FindingFilter& wanted) {
  const std::optional<std::string> content = readEntry(file);
  if (!content)
    return std::nullopt;
  const auto [choice, json] = StringRef(*content).split('\n');
  std::optional<Report> report = llvm::expectedToOptional(reports::readJson({file, json.str()}));
  return report && choice == choiceOfFixes(*report, wanted) ? report : std::nullopt;
}

} // namespace

ResultCache::ResultCache(std::string folder) : folder_(std::move(folder)), buildId_(ownBuildId()) {}

std::string ResultCache::defaultFolder() {
  for (const auto& [variable, below] :
       {std::pair("WARPLINT_CACHE_DIR", ""), std::pair("XDG_CACHE_HOME", "/warplint"),
        std::pair("HOME", "/.cache/warplint")})
    if (const char* value = std::getenv(variable); value && *value)
      return std::string(value) + below;
  return "";
}

Report ResultCache::lint(const SourceText& source, const Options& options,
                         const FindingFilter& wanted) {
  if (folder_.empty() || buildId_.empty())
    return lintWithFixes(source, options, wanted);
  const std::string file =
      folder_ + entryPrefix +
      Key().addAll(buildId_, options, source.name(), source.firstLine(), source.text()).finish();
  if (std::optional<Report> report = load(file, wanted))
    return std::move(*report);
  Report report = lintWithFixes(source, options, wanted);
  store(file, report, wanted);
  return report;
}

void ResultCache::store(const std::string& file, const Report& report,
                        const FindingFilter& wanted) {
  const std::string content =
      choiceOfFixes(report, wanted) + "\n" + reports::writeJson(report, reports::Occurrences::Keep);
  // JSON cannot hold a name that is not UTF-8, and has put this character in its place.
  if (!StringRef(content).contains("\uFFFD"))
    write(file, content);
}

std::string ResultCache::text(const std::vector<std::string>& key,
                              const std::function<std::string()>& make) {
  if (folder_.empty() || buildId_.empty())
    return make();
  const std::string file = folder_ + entryPrefix + Key().addAll(buildId_, key).finish();
  std::optional<std::string> content = readEntry(file);
  if (!content)
    write(file, content.emplace(make()));
  return std::move(*content);
}

void ResultCache::write(const std::string& file, const std::string& content) {
  hasGrown_ = true;
  std::ignore =
      llvm::sys::fs::create_directories(folder_, /*IgnoreExisting=*/true, llvm::sys::fs::owner_all);
  try {
    writeFile(file, header.str() + checksum(content) + "\n" + content);
  } catch (const Failure&) {
    return;
  }
}

void ResultCache::prune() const {
  if (!hasGrown_ || !llvm::sys::fs::can_write(folder_))
    return;
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::hours(1);
  policy.Expiration = std::chrono::days(30);
  policy.MaxSizeBytes = std::uint64_t{512} << 20;
  llvm::pruneCache(folder_, policy);
}

} // namespace warplint::tools
