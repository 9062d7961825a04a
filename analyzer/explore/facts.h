// What is known of every launch at one shape: the user's assumptions, the compiler's promises, and
// what the hardware demands.
#pragma once

#include "analyzer/explore/roles.h"
#include "analyzer/explore/target.h"
#include "core/c_expression.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace warplint::explore {

class Facts {
public:
  /// One conjunct of an assumption.
  struct Fact {
    CExpression expression;
    /// For each of its names: the sum of some inputs and an offset, times a scale.
    struct Binding {
      std::vector<InputId> inputs;
      std::int64_t offset = 0;
      std::int64_t scale = 1;
    };
    std::vector<Binding> bindings;
    std::vector<InputId> inputs;

    std::optional<std::int64_t> evaluate(const Values& values) const;
    bool holds(const Values& values) const { return evaluate(values).value_or(0) != 0; }
  };

  /// The input that an assumption calls by a name, if the kernel has one.
  using Lookup = llvm::function_ref<std::optional<InputId>(std::string_view)>;

  /// An assumption that does not parse, or names what the kernel never reads, restricts nothing.
  static std::vector<Fact> bind(std::span<const std::string> assumptions, const Shapes& shapes,
                                Lookup lookup);

  Facts(Target& target, const Launch& launch, const Shapes& shapes, const Roles& roles);

  const std::vector<Fact>& all() const { return facts_; }
  bool admit(const Values& values) const;
  /// After `moved` has changed, changes what facts such as `gridDim.x == n / 16` derive from it.
  /// A search that moves one input at a time could not keep those true. Inputs in `fixed` stay.
  void derive(Values& values, InputId moved, Taint fixed) const;
  /// The least value from `value` up that the input can have, whatever the others are.
  std::optional<std::int64_t> nearest(InputId input, std::int64_t value) const;

  static Values valuesOf(const exec::Inputs& inputs, const Assignment& assignment);
  Values valuesOf(const Assignment& assignment) const { return valuesOf(inputs_, assignment); }
  Assignment assignmentOf(const Values& values) const;

private:
  /// `name == value`.
  struct Definition {
    Fact::Binding name;
    Fact value;
  };

  void addDefinition(Lookup lookup, std::string_view name, std::string_view value);

  const exec::Inputs& inputs_;
  const Roles& roles_;
  Shapes shapes_;
  std::vector<Fact> facts_;
  std::vector<Definition> definitions_;
};

/// How a target names the inputs that place a cluster in its grid: its index along an axis, and how
/// many clusters come after it.
std::string indexName(unsigned axis);
std::string followersName(unsigned axis);

} // namespace warplint::explore
