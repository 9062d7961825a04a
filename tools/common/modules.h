// The parts of a file that the analysis reads. Most files are one module. A `cuobjdump -ptx`
// listing has several, with banners between them, MLIR one for each `// -----` chunk, and a log
// one for each process in it.
#pragma once

#include "tools/common/text_file.h"
#include "warplint/source.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace warplint::tools {

struct ModulePlace {
  /// In the file's text.
  ByteRange range;
  /// In a log whose lines carry a prefix: the module is the lines that this process wrote.
  std::optional<std::string> writer;
};

struct Module {
  /// Where it lies in the file's text.
  ByteRange range;
  /// The blank bytes that `source` starts with, which keep columns as in the file.
  std::size_t padding = 0;
  /// It has the file's line numbers.
  SourceText source;
  /// It lacks the prefixes of a log's lines, so an edit of it would not fit the file.
  bool isFromLog = false;
};

bool isListing(const TextFile& file);

/// Only a listing without PTX has none.
std::vector<ModulePlace> findModules(const TextFile& file);

Module loadModule(const TextFile& file, const ModulePlace& place);

/// The file's text, with each module that can be edited replaced by what `rewrite` makes of it.
std::string rewriteModules(const TextFile& file,
                           const std::function<std::string(const SourceText&)>& rewrite);

} // namespace warplint::tools
