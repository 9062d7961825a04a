// GPU architectures, and the PTX versions that know them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warplint::emit {

struct PtxVersion {
  unsigned major = 0;
  unsigned minor = 0;

  /// From "8.6".
  static std::optional<PtxVersion> parse(std::string_view text);
  std::string str() const;
  auto operator<=>(const PtxVersion&) const = default;
};

struct Target {
  /// The "a" and "f" of sm_90a and sm_100f unlock instructions that later GPUs may drop.
  enum class Features { Portable, Family, Architecture };

  /// 90 for sm_90a.
  unsigned capability = 0;
  Features features = Features::Portable;

  /// From "sm_90a". Empty for a name that is no known architecture.
  static std::optional<Target> parse(std::string_view name);
  /// The target with all that a GPU of this capability can do.
  static std::optional<Target> fullFeatured(unsigned capability);

  std::string name() const;
  PtxVersion firstPtxVersion() const;
  bool operator==(const Target&) const = default;
};

} // namespace warplint::emit
