#include "rewriter/emit/retarget.h"

#include "rewriter/emit/emit_error.h"
#include "rewriter/emit/requirements.h"
#include "rewriter/emit/words.h"

#include <algorithm>

namespace warplint::emit {
namespace {

struct Header {
  Word version;
  Word target;
};

Header headerOf(const SourceText& ptx) {
  const std::vector<Word> words = wordsOf(ptx.text());
  const auto version = std::ranges::find(words, ".version");
  if (words.end() - version < 4 || version[2] != ".target")
    throw EmitError(ptx.name(), "the PTX does not start with .version and .target");
  const auto target =
      std::find_if(version + 3, words.end(), [](Word word) { return word.starts_with("sm_"); });
  return {version[1], target == words.end() ? version[3] : *target};
}

} // namespace

Target targetOfPtx(const SourceText& ptx) {
  const Word name = headerOf(ptx).target;
  if (const auto target = Target::parse(name))
    return *target;
  throw EmitError(ptx.locate(rangeOf(name, ptx)),
                  "cannot emit code for '" + std::string(name) + "'; name another with --target");
}

std::string retarget(const SourceText& ptx, Target target) {
  const Header header = headerOf(ptx);
  const auto stated = PtxVersion::parse(header.version);
  if (!stated)
    throw EmitError(ptx.locate(rangeOf(header.version, ptx)), "expected a version such as 8.6");
  const PtxVersion version = std::max(*stated, checkRequirements(ptx, target));

  // The target follows the version, so replacing it first moves nothing.
  std::string text(ptx.text());
  text.replace(rangeOf(header.target, ptx).begin, header.target.size(), target.name());
  text.replace(rangeOf(header.version, ptx).begin, header.version.size(), version.str());
  return text;
}

} // namespace warplint::emit
