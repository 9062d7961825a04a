#include "tools/launch/host_path.h"

#include "core/c_expression.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

namespace warplint::tools {
namespace {

using gimple::BlockId;
using gimple::Statement;
using llvm::StringRef;
using Kind = Statement::Kind;

constexpr std::size_t mostPaths = 48;
/// These bound the work on one expression, whose operands may be shared.
constexpr unsigned mostOperands = 24;
constexpr unsigned deepestPhi = 6;
constexpr std::int64_t twoTo31 = std::int64_t{1} << 31;

std::optional<std::int64_t> literalOf(StringRef text) {
  // A pointer's constant ends in "B".
  text.consume_back("B");
  std::int64_t value = 0;
  if (std::uint64_t bits = 0; !text.getAsInteger(10, bits))
    return static_cast<std::int64_t>(bits);
  return text.getAsInteger(10, value) ? std::nullopt : std::optional(value);
}

/// Empty for a code that an assumption cannot write.
StringRef operatorOf(StringRef code) {
  return llvm::StringSwitch<StringRef>(code)
      .Case("plus_expr", "+")
      .Case("minus_expr", "-")
      .Cases({"mult_expr", "widen_mult_expr"}, "*")
      .Cases({"trunc_div_expr", "exact_div_expr"}, "/")
      .Case("trunc_mod_expr", "%")
      .Case("lshift_expr", "<<")
      .Case("rshift_expr", ">>")
      .Case("bit_and_expr", "&")
      .Case("bit_ior_expr", "|")
      .Case("min_expr", "min")
      .Case("max_expr", "max")
      .Default("");
}

StringRef comparisonOf(StringRef code, bool holds) {
  return llvm::StringSwitch<StringRef>(code)
      .Case("eq_expr", holds ? "==" : "!=")
      .Case("ne_expr", holds ? "!=" : "==")
      .Case("lt_expr", holds ? "<" : ">=")
      .Case("le_expr", holds ? "<=" : ">")
      .Case("gt_expr", holds ? ">" : "<=")
      .Case("ge_expr", holds ? ">=" : "<")
      .Default("");
}

std::string operand(const std::string& text) {
  return text.find(' ') == std::string::npos ? text : "(" + text + ")";
}

std::string combine(const std::string& left, StringRef op, const std::string& right) {
  const std::int64_t literal = literalOf(right).value_or(0);
  if (op == "min" || op == "max")
    return op.str() + "(" + left + ", " + right + ")";
  // An unsigned subtraction is printed as the addition that wraps to it.
  if (op == "+" && (literal < 0 || (literal >= twoTo31 && literal < 2 * twoTo31)))
    return operand(left) + " - " + std::to_string(-static_cast<std::uint32_t>(literal));
  if (op == ">>" && literal > 0 && literal < 31)
    return operand(left) + " / " + std::to_string(1 << literal);
  if (op == "&" && literal > 0 && literal < twoTo31 &&
      std::has_single_bit<std::uint64_t>(literal + 1))
    return operand(left) + " % " + std::to_string(literal + 1);
  return operand(left) + " " + op.str() + " " + operand(right);
}

} // namespace

/// What taking one edge says: at least one of some comparisons of `left` holds.
struct HostPath::Guard {
  std::string left;
  std::vector<std::pair<StringRef, std::string>> comparisons;
};

std::string HostPath::resolve(std::string value) const {
  // Chosen phis are outside loops, so this ends.
  while (const Statement* definition = function_->definitionOf(value)) {
    const auto entry = entries_.find(definition->block);
    const bool isCast = definition->code == "nop_expr" || definition->code == "convert_expr";
    std::size_t source = 0;
    if (definition->kind == Kind::Phi && entry != entries_.end())
      source = llvm::find(definition->edges, entry->second) - definition->edges.begin();
    else if (definition->kind == Kind::Phi
                 ? definition->operands.size() != 1
                 : definition->code != "ssa_name" && definition->code != "integer_cst" &&
                       !(isCast && function_->isWideInteger(value)))
      break;
    if (source >= definition->operands.size())
      break;
    value = definition->operands[source];
  }
  return value;
}

std::optional<std::string> HostPath::spell(const std::string& value, const ValueNames& names,
                                           unsigned& budget) const {
  const std::string resolved = resolve(value);
  if (const auto literal = literalOf(resolved))
    return std::to_string(*literal);
  if (const auto named = names.find(resolved); named != names.end())
    return named->second;
  const Statement* definition = function_->definitionOf(resolved);
  if (!definition || definition->kind != Kind::Assign || definition->operands.size() != 2 ||
      operatorOf(definition->code).empty() || !function_->isWideInteger(resolved) || budget == 0)
    return std::nullopt;
  --budget;
  const auto left = spell(definition->operands[0], names, budget);
  const auto right = left ? spell(definition->operands[1], names, budget) : std::nullopt;
  const StringRef op = operatorOf(definition->code);
  // Such a product is meant to wrap, and such a shift takes a sign.
  const std::int64_t literal = right ? literalOf(*right).value_or(0) : 0;
  if (!right || (op == "*" && (literal < 0 || literal >= twoTo31)) || (op == ">>" && literal >= 31))
    return std::nullopt;
  return combine(*left, op, *right);
}

std::optional<std::string> HostPath::spell(const std::string& value,
                                           const ValueNames& names) const {
  unsigned budget = mostOperands;
  return spell(value, names, budget);
}

std::optional<std::int64_t> HostPath::constant(const std::string& value) const {
  const std::optional<std::string> text = spell(value, {});
  return text ? CExpression::parse(*text).evaluate({}) : std::nullopt;
}

std::int64_t HostPath::knownFactor(const std::string& value) const {
  constexpr int largestShift = 12;
  const Statement* definition = function_->definitionOf(resolve(value));
  if (!definition || definition->kind != Kind::Assign || definition->operands.size() != 2)
    return 1;
  const StringRef op = operatorOf(definition->code);
  const auto literal = literalOf(resolve(definition->operands[1]));
  if (!literal || (op != "*" && op != "&" && op != "<<"))
    return 1;
  const std::int64_t shift = op == "<<" ? *literal : std::countr_zero<std::uint64_t>(*literal);
  return std::int64_t{1} << std::clamp<std::int64_t>(shift, 0, largestShift);
}

bool HostPath::isPowerOfTwo(const std::string& value) const {
  std::set<std::string> seen;
  for (std::vector<std::string> open{value}; !open.empty();) {
    const std::string next = resolve(std::move(open.back()));
    open.pop_back();
    if (!seen.insert(next).second ||
        std::has_single_bit<std::uint64_t>(literalOf(next).value_or(0)))
      continue;
    const Statement* definition = function_->definitionOf(next);
    const StringRef op = definition ? operatorOf(definition->code) : "";
    if (op == "<<")
      open.push_back(definition->operands.at(0));
    else if (op == "*" || op == "min" || op == "max" ||
             (definition && definition->kind == Kind::Phi))
      llvm::append_range(open, definition->operands);
    else
      return false;
  }
  return true;
}

void HostPath::addGuard(BlockId from, BlockId to, std::vector<Guard>& guards) const {
  const std::vector<Statement>& statements = function_->blocks()[from].statements;
  if (statements.empty() || statements.back().operands.size() < 2)
    return;
  const Statement& last = statements.back();
  const std::string left = resolve(last.operands[0]);
  if (last.kind == Kind::Branch && last.edges.size() == 2)
    if (const StringRef op = comparisonOf(last.code, last.edges[0] == to); !op.empty())
      guards.push_back({left, {{op, resolve(last.operands[1])}}});
  if (last.kind != Kind::Switch)
    return;

  const auto leadsHere = [&](StringRef branch) {
    return llvm::any_of(function_->blocks()[to].statements, [&](const Statement& statement) {
      return statement.kind == Kind::Label && branch.contains(": " + statement.operands.at(0));
    });
  };
  const bool isDefault = leadsHere(last.operands[1]);
  Guard taken{left};
  for (const StringRef branch : llvm::drop_begin(last.operands, 2)) {
    const auto [first, rest] = branch.split(':').first.split("case ").second.split(" ... ");
    const auto low = literalOf(first);
    const auto high = rest.empty() ? low : literalOf(rest);
    if (!low || !high || *high < *low || static_cast<std::uint64_t>(*high) - *low > mostPaths)
      return;
    if (isDefault && !leadsHere(branch))
      guards.push_back({left, {{"<", std::to_string(*low)}, {">", std::to_string(*high)}}});
    for (std::int64_t step = 0; !isDefault && leadsHere(branch) && step <= *high - *low; ++step)
      taken.comparisons.emplace_back("==", std::to_string(*low + step));
  }
  if (!taken.comparisons.empty())
    guards.push_back(std::move(taken));
}

std::vector<HostPath::Guard> HostPath::guards() const {
  std::vector<Guard> found;
  std::vector<BlockId> ends{end_};
  for (const auto [block, from] : entries_) {
    addGuard(from, block, found);
    ends.push_back(from);
  }
  std::set<BlockId> seen;
  for (const BlockId end : ends)
    for (std::optional<BlockId> id = end; id && seen.insert(*id).second;
         id = function_->blocks()[*id].dominator)
      if (const auto& from = function_->blocks()[*id].predecessors; from.size() == 1)
        addGuard(from.front(), *id, found);
  return found;
}

// Only comparisons of one value with constants, or of one pair of values, are set against each
// other. A solution of those lies next to one of the constants.
bool HostPath::isFeasible() const {
  std::map<std::string, std::string> formulas;
  for (const Guard& guard : guards()) {
    std::vector<std::string> cases;
    std::string subject = guard.left;
    const auto known = constant(guard.left);
    for (const auto& [op, right] : guard.comparisons) {
      const auto bound = constant(right);
      subject += bound ? "" : " - " + right;
      cases.push_back((known && bound ? std::to_string(*known) : "v") + " " + op.str() + " " +
                      std::to_string(bound.value_or(0)));
    }
    std::string& formula = formulas[subject];
    if (constexpr std::size_t longest = 1000; formula.size() < longest && cases.size() <= mostPaths)
      formula += (formula.empty() ? "(" : " && (") + llvm::join(cases, " || ") + ")";
  }
  return llvm::all_of(llvm::make_second_range(formulas), [](const std::string& text) {
    const CExpression formula = CExpression::parse(text.empty() ? "1" : text);
    return llvm::any_of(formula.constants(), [&](std::uint64_t near) {
      return llvm::any_of(std::array{near - 1, near, near + 1}, [&](std::int64_t value) {
        return formula.evaluate(std::array{value}) != 0;
      });
    });
  });
}

std::vector<std::string> HostPath::conditions(const ValueNames& names) const {
  std::vector<std::string> found;
  for (const Guard& guard : guards()) {
    const std::optional<std::string> left = spell(guard.left, names);
    if (!left || (constant(guard.left) && constant(guard.comparisons.front().second)))
      continue;
    std::vector<std::string> cases;
    for (const auto& [op, value] : guard.comparisons) {
      const std::optional<std::string> right = spell(value, names);
      // GCC tests a range by a subtraction that wraps, and a sign by a huge unsigned bound.
      if (!right || (op != "==" && op != "!=" && (*left + *right).find('-') != std::string::npos) ||
          literalOf(*right).value_or(0) >= twoTo31 - 1)
        break;
      const bool bindsLoosely = (*left + *right).find_first_of("&|") != std::string::npos;
      cases.push_back(bindsLoosely ? operand(*left) + " " + op.str() + " " + operand(*right)
                                   : *left + " " + op.str() + " " + *right);
    }
    if (cases.size() == guard.comparisons.size())
      found.push_back(llvm::join(cases, " || "));
  }
  return found;
}

const Statement* HostPath::openPhi(const std::string& value, unsigned depth) const {
  const Statement* definition = function_->definitionOf(resolve(value));
  if (!definition || depth == deepestPhi)
    return nullptr;
  if (definition->kind == Kind::Phi) {
    const bool isUnfit = llvm::any_of(definition->edges, [&](BlockId from) {
      return from >= function_->blocks().size() || function_->dominates(definition->block, from);
    });
    return isUnfit || entries_.contains(definition->block) ? nullptr : definition;
  }
  if (definition->kind == Kind::Assign && !operatorOf(definition->code).empty())
    for (const std::string& operand : definition->operands)
      if (const Statement* phi = openPhi(operand, depth + 1))
        return phi;
  return nullptr;
}

std::vector<HostPath> HostPath::split(const std::vector<std::string>& values) const {
  std::vector<HostPath> done;
  for (std::vector<HostPath> open{*this}; !open.empty();) {
    const HostPath path = std::move(open.back());
    open.pop_back();
    const Statement* phi = nullptr;
    for (const std::string& value : values)
      phi = phi ? phi : path.openPhi(value, 0);
    if (!phi || done.size() + open.size() + phi->edges.size() > mostPaths) {
      done.push_back(path);
      continue;
    }
    for (const BlockId from : llvm::reverse(phi->edges)) {
      HostPath narrower = path;
      narrower.entries_[phi->block] = from;
      if (narrower.isFeasible())
        open.push_back(std::move(narrower));
    }
  }
  return done;
}

} // namespace warplint::tools
