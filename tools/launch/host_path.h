// The values of a host function on one family of paths to a launch.
#pragma once

#include "tools/launch/gimple.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warplint::tools {

/// What an assumption calls some values of the function.
using ValueNames = std::map<std::string, std::string, std::less<>>;

/// All paths to a block that enter some blocks by a chosen edge. A phi in one of those has one
/// value, so `n < 1024 ? 128 : 256` is a constant on each of two such families.
class HostPath {
public:
  HostPath(const gimple::Function& function, gimple::BlockId end)
      : function_(&function), end_(end) {}

  /// Looks through copies, chosen phis, and casts that keep a size or an index as it is.
  std::string resolve(std::string value) const;
  std::optional<std::int64_t> constant(const std::string& value) const;
  /// A C expression for `value`, if it is made of constants and `names` alone.
  std::optional<std::string> spell(const std::string& value, const ValueNames& names) const;
  /// A power of two that divides `value`.
  std::int64_t knownFactor(const std::string& value) const;
  /// Whether `value` is a power of two, as one is that a loop keeps doubling.
  bool isPowerOfTwo(const std::string& value) const;
  /// What the branches on the way say of `names`, as C expressions.
  std::vector<std::string> conditions(const ValueNames& names) const;

  /// Families that together cover this one, and on which `values` depend on no phi outside a loop.
  /// Those that the branches rule out are left out. Past a limit, phis stay open.
  std::vector<HostPath> split(const std::vector<std::string>& values) const;

private:
  struct Guard;

  std::optional<std::string> spell(const std::string& value, const ValueNames& names,
                                   unsigned& budget) const;
  const gimple::Statement* openPhi(const std::string& value, unsigned depth) const;
  void addGuard(gimple::BlockId from, gimple::BlockId to, std::vector<Guard>& guards) const;
  std::vector<Guard> guards() const;
  bool isFeasible() const;

  const gimple::Function* function_;
  gimple::BlockId end_;
  /// For a block, the predecessor that it is entered from.
  std::map<gimple::BlockId, gimple::BlockId> entries_;
};

} // namespace warplint::tools
