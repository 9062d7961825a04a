// The parts of a file that the analysis reads. Most files are one module. A `cuobjdump -ptx`
// listing has several, with banners between them.
#pragma once

#include "tools/common/text_file.h"
#include "warplint/source.h"

#include <functional>
#include <string>
#include <vector>

namespace warplint::tools {

struct Module {
  /// Where it lies in the file's text.
  ByteRange range;
  /// The blank bytes that `source` starts with, which keep lines and columns as in the file.
  std::size_t padding = 0;
  SourceText source;
};

/// Where the modules lie. Only a listing without PTX has none.
std::vector<ByteRange> findModules(const TextFile& file);

Module loadModule(const TextFile& file, ByteRange range);

/// The file's text, with each module replaced by what `rewrite` makes of it.
std::string rewriteModules(const TextFile& file,
                           const std::function<std::string(const SourceText&)>& rewrite);

} // namespace warplint::tools
