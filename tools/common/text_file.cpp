#include "tools/common/text_file.h"

#include "tools/common/failure.h"
#include "tools/common/files.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>

namespace warplint::tools {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

} // namespace

TextFile::TextFile(const std::string& name, std::string bytes)
    : encoding_(encodingOf(bytes)), source_(name, toUtf8(name, std::move(bytes))) {}

TextFile TextFile::read(const std::string& path) {
  return {path == standardStream ? std::string(standardInputName) : path, readFile(path)};
}

TextFile::Encoding TextFile::encodingOf(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE"))
    return Encoding::Utf16Little;
  return bytes.starts_with("\xFE\xFF") ? Encoding::Utf16Big : Encoding::Utf8;
}

std::string TextFile::toUtf8(const std::string& name, std::string bytes) {
  if (encodingOf(bytes) == Encoding::Utf8)
    return bytes;
  std::string text;
  if (bytes.size() % 2 != 0 ||
      !llvm::convertUTF16ToUTF8String(llvm::ArrayRef<char>(bytes.data(), bytes.size()), text))
    throw Failure(name, "the file starts as UTF-16, but is cut off or not valid UTF-16");
  return std::string(byteOrderMark) + text;
}

ByteRange TextFile::content() const {
  const std::string_view text = source_.text();
  return {text.starts_with(byteOrderMark) ? byteOrderMark.size() : 0,
          text.find_last_not_of('\0') + 1};
}

std::string TextFile::encode(std::string_view text) const {
  if (encoding_ == Encoding::Utf8)
    return std::string(text);
  llvm::SmallVector<llvm::UTF16, 0> units;
  if (!llvm::convertUTF8ToUTF16String(text, units))
    throw Failure(source_.name(), "the new text cannot be written as UTF-16");
  std::string bytes;
  for (const llvm::UTF16 unit : units) {
    const auto low = static_cast<char>(unit);
    const auto high = static_cast<char>(unit >> 8);
    bytes += encoding_ == Encoding::Utf16Little ? std::string{low, high} : std::string{high, low};
  }
  return bytes;
}

std::string readText(const std::string& path) {
  const TextFile file = TextFile::read(path);
  return std::string(file.source().slice(file.content()));
}

} // namespace warplint::tools
