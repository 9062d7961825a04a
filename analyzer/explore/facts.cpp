#include "analyzer/explore/facts.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

namespace warplint::explore {
namespace {

using Fact = Facts::Fact;

/// The hardware allows more, but the index of such a block's tile overflows.
constexpr std::int64_t mostBlocksInX = 1 << 22;
constexpr std::int64_t mostBlocksInYOrZ = 65535;

std::int64_t extentOf(const Dim3& shape, unsigned axis) {
  return std::array{shape.x, shape.y, shape.z}[axis];
}

std::optional<Fact::Binding> bindName(std::string_view name, const Shapes& shapes,
                                      Facts::Lookup lookup) {
  const auto [object, member] = llvm::StringRef(name).split('.');
  const std::size_t axis = member.size() == 1 ? std::string_view("xyz").find(member[0]) : 3;
  if (axis < 3 && (object == "blockDim" || object == "clusterDim"))
    return Fact::Binding{{},
                         extentOf(object == "blockDim" ? shapes.threads : shapes.cluster, axis)};
  if (axis < 3 && (object == "gridDim" || object == "blockIdx")) {
    const auto index = lookup(indexName(axis));
    const auto followers = lookup(followersName(axis));
    if (!index || !followers)
      return std::nullopt;
    const std::int64_t scale = extentOf(shapes.cluster, axis);
    return object == "gridDim" ? Fact::Binding{{*index, *followers}, 1, scale}
                               : Fact::Binding{{*index}, 0, scale};
  }
  if (const auto input = lookup(name))
    return Fact::Binding{{*input}};
  return std::nullopt;
}

/// Nothing if the kernel lacks one of its names.
std::optional<Fact> bindNames(CExpression expression, const Shapes& shapes, Facts::Lookup lookup) {
  Fact fact{std::move(expression)};
  for (const std::string& name : fact.expression.names()) {
    const auto binding = bindName(name, shapes, lookup);
    if (!binding)
      return std::nullopt;
    fact.bindings.push_back(*binding);
    llvm::append_range(fact.inputs, binding->inputs);
  }
  return fact;
}

} // namespace

std::string indexName(unsigned axis) {
  return std::string("blockIdx.") + "xyz"[axis];
}

std::string followersName(unsigned axis) {
  return std::string("blocks after this one in ") + "xyz"[axis];
}

std::optional<std::int64_t> Facts::Fact::evaluate(const Values& values) const {
  llvm::SmallVector<std::int64_t, 4> named;
  for (const Binding& binding : bindings) {
    std::uint64_t sum = binding.offset;
    for (const InputId input : binding.inputs)
      sum += values[input];
    named.push_back(static_cast<std::int64_t>(sum * binding.scale));
  }
  return expression.evaluate(named);
}

Facts::Facts(Target& target, const Launch& launch, const Shapes& shapes, const Roles& roles)
    : inputs_(target.inputs), roles_(roles), shapes_(shapes) {
  std::vector<std::string> assumptions = launch.assumptions;
  for (unsigned axis = 0; launch.grid && axis < 3; ++axis)
    assumptions.push_back(std::string("gridDim.") + "xyz"[axis] +
                          " == " + std::to_string(extentOf(*launch.grid, axis)));
  const auto lookup = [&](std::string_view name) { return target.inputNamed(name); };
  facts_ = bind(assumptions, shapes, lookup);
  for (const Fact& fact : facts_) {
    const auto [left, right] = llvm::StringRef(fact.expression.text()).split("==");
    addDefinition(lookup, left.trim(), right.trim());
    addDefinition(lookup, right.trim(), left.trim());
  }
}

std::vector<Fact> Facts::bind(std::span<const std::string> assumptions, const Shapes& shapes,
                              Lookup lookup) {
  std::vector<Fact> facts;
  for (const std::string& text : assumptions) {
    std::vector<CExpression> conjuncts;
    try {
      conjuncts = CExpression::parse(text).conjuncts();
    } catch (const CExpressionError&) {
      continue;
    }
    for (CExpression& conjunct : conjuncts)
      if (std::optional<Fact> fact = bindNames(std::move(conjunct), shapes, lookup))
        facts.push_back(std::move(*fact));
  }
  return facts;
}

// The text may have been cut at an `==` that is not its outermost operator. That only proposes
// values which the fact then refuses.
void Facts::addDefinition(Lookup lookup, std::string_view name, std::string_view value) {
  try {
    const auto left = bindNames(CExpression::parse(name), shapes_, lookup);
    const auto right = bindNames(CExpression::parse(value), shapes_, lookup);
    if (left && right && !left->inputs.empty() &&
        CExpression::spell(left->expression.names().front()) == name)
      definitions_.push_back({left->bindings.front(), *right});
  } catch (const CExpressionError&) {
    return;
  }
}

void Facts::derive(Values& values, InputId moved, Taint fixed) const {
  llvm::SmallVector<InputId, 4> changed{moved};
  for (const auto& [name, value] : definitions_) {
    const auto isChanged = [&](InputId input) { return llvm::is_contained(changed, input); };
    const InputId derived = name.inputs.back();
    if (isChanged(derived) || (fixed & exec::taintOf(derived)) ||
        (llvm::none_of(name.inputs, isChanged) && llvm::none_of(value.inputs, isChanged)))
      continue;
    std::uint64_t wanted = value.evaluate(values).value_or(0) / name.scale - name.offset;
    for (const InputId input : llvm::drop_end(name.inputs))
      wanted -= values[input];
    if (const auto allowed = nearest(derived, static_cast<std::int64_t>(wanted))) {
      values[derived] = *allowed;
      changed.push_back(derived);
    }
  }
}

bool Facts::admit(const Values& values) const {
  return llvm::all_of(facts_, [&](const Fact& fact) { return fact.holds(values); });
}

std::optional<std::int64_t> Facts::nearest(InputId id, std::int64_t value) const {
  const exec::Input& input = inputs_[id];
  if (input.kind == exec::Input::Kind::Pinned)
    return std::nullopt;
  if (input.kind == exec::Input::Kind::Pointer || input.kind == exec::Input::Kind::Real)
    return value;
  // All the CTAs of a cluster have work, or none has.
  const bool countsCtas =
      input.kind == exec::Input::Kind::Size && roles_.boundsGrid(id) && value > 0;
  const auto multiple = std::lcm<std::int64_t, std::int64_t>(
      input.multiple, countsCtas ? shapes_.cluster.count() : 1);
  // Sums and doubles of larger ones overflow 32 bits, so no kernel is written for them.
  const std::int64_t largest = input.bits > 32    ? std::int64_t{1} << 40
                               : input.bits == 32 ? std::int64_t{1} << 30
                                                  : (std::int64_t{1} << input.bits) - 1;
  const std::int64_t least =
      input.kind != exec::Input::Kind::Size || !input.mayBeNegative ? 0 : -largest / 2;
  if (value < least || value > largest ||
      (input.kind == exec::Input::Kind::Block && value >= mostBlocksInYOrZ &&
       (input.name != indexName(0) || value >= mostBlocksInX)))
    return std::nullopt;
  return llvm::divideCeilSigned(value, multiple) * multiple;
}

Values Facts::valuesOf(const exec::Inputs& inputs, const Assignment& assignment) {
  Values values(inputs.size());
  for (InputId input = 0; input < values.size(); ++input)
    values[input] = inputs.valueOf(input, assignment);
  return values;
}

Assignment Facts::assignmentOf(const Values& values) const {
  Assignment assignment;
  for (InputId input = 0; input < values.size(); ++input)
    if (values[input] != inputs_[input].initial)
      assignment[input] = values[input];
  return assignment;
}

} // namespace warplint::explore
