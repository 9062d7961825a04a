// What a repair needs to know of registers: whether one can be had at a point, and what it holds.
#pragma once

#include "rewriter/ptx/body.h"

#include <set>

namespace warplint::rewriter::ptx {

/// New instructions at a point, with the values that they need. A register that is not yet written
/// there is computed again, into a register of the same name inside braces, so that nothing the
/// kernel does later can change.
class Scope {
public:
  explicit Scope(const InsertionPoint& point) : point_(point) {}

  /// Whether the registers of `operand` can be had.
  [[nodiscard]] bool provide(const Operand& operand);
  [[nodiscard]] bool provide(RegisterId id, unsigned depth = 0);

  /// `type` is such as "b32".
  void declare(std::string_view type, std::string_view name);

  /// `lines`, after what they need, and in braces if anything was declared.
  std::vector<std::string> around(const std::vector<std::string>& lines) const;

private:
  InsertionPoint point_;
  std::set<RegisterId> copied_;
  std::vector<std::string> declarations_;
  std::vector<std::string> computations_;
};

/// The shared variable whose address `operand` is, with only offsets added; else null. Code that
/// rounds the address up to an alignment has a layout that depends on where the variable lies.
const Variable* sharedBaseOf(const Body& body, const Operand& operand);

} // namespace warplint::rewriter::ptx
