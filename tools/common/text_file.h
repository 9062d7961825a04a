// Text files as people save them.
#pragma once

#include "warplint/source.h"

#include <string>
#include <string_view>

namespace warplint::tools {

/// A file's text in UTF-8, and the way back to its own encoding. A byte order mark, line ends and
/// trailing NUL bytes stay in the text, so offsets into a UTF-8 file are offsets into the text.
class TextFile {
public:
  /// Throws `Failure` for broken UTF-16.
  TextFile(const std::string& name, std::string bytes);
  /// Reads a file, or standard input for "-". Throws `Failure`.
  static TextFile read(const std::string& path);
  /// The text that such a file would have.
  static std::string toUtf8(const std::string& name, std::string bytes);

  const SourceText& source() const { return source_; }
  /// The text without a byte order mark and trailing NUL bytes.
  ByteRange content() const;
  /// The bytes of this file, were it to hold `text`.
  std::string encode(std::string_view text) const;
  /// The bytes that the file was made from.
  std::string bytes() const { return encode(source_.text()); }

private:
  enum class Encoding { Utf8, Utf16Little, Utf16Big };
  static Encoding encodingOf(std::string_view bytes);

  Encoding encoding_;
  SourceText source_;
};

/// The name that reports give to standard input.
inline constexpr std::string_view standardInputName = "<stdin>";

/// The content of a configuration, a baseline or the like. Throws `Failure`.
std::string readText(const std::string& path);

} // namespace warplint::tools
