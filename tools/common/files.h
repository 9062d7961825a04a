// Reading and writing whole files. Every function throws `Failure`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace warplint::tools {

/// The path that stands for standard input or output.
inline constexpr std::string_view standardStream = "-";

/// The largest text that is read. Compilers emit a few megabytes at most.
inline constexpr std::size_t largestFile = std::size_t{256} << 20;

/// The bytes of a file or of standard input.
std::string readFile(const std::string& path);

/// The first `count` bytes of a file, or all if it is shorter.
std::string readFileStart(const std::string& path, std::size_t count);

/// Creates or replaces a file, so that it is whole at every moment: old or new. An existing file
/// keeps its mode and owner, and a symbolic link keeps pointing at it. A read-only file is refused.
/// Standard output, a device or a pipe is simply written to.
void writeFile(const std::string& path, std::string_view bytes);

/// As `writeFile`, and refuses a file that no longer holds `oldBytes`.
void replaceFile(const std::string& path, std::string_view oldBytes, std::string_view newBytes);

/// Refuses an output file that the run has read so far: see `noteRead`.
void refuseToOverwrite(const std::string& output);

/// The `sha256` of a file of any size.
std::string sha256OfFile(const std::string& path);

} // namespace warplint::tools
