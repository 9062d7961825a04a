#include "analyzer/ptx/names.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

bool isSpecial(std::string_view name) {
  constexpr std::string_view prefixes[] = {"%tid",
                                           "%ntid",
                                           "%laneid",
                                           "%warpid",
                                           "%nwarpid",
                                           "%ctaid",
                                           "%nctaid",
                                           "%smid",
                                           "%nsmid",
                                           "%gridid",
                                           "%cluster",
                                           "%nclusterid",
                                           "%lanemask_",
                                           "%clock",
                                           "%pm",
                                           "%envreg",
                                           "%globaltimer",
                                           "%total_smem",
                                           "%aggr_smem",
                                           "%dynamic_smem",
                                           "%current_graph_exec",
                                           "%perctamemory",
                                           "%locality_domain",
                                           "%is_explicit_cluster",
                                           "WARP_SZ"};
  return llvm::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool isSpecialVector(std::string_view name) {
  constexpr std::string_view names[] = {"%tid",           "%ntid",          "%ctaid",
                                        "%nctaid",        "%clusterid",     "%nclusterid",
                                        "%cluster_ctaid", "%cluster_nctaid"};
  return llvm::is_contained(names, name);
}

/// Returns the first of them.
RegisterId addRegisters(Function& function, std::string_view name, Type type, unsigned count) {
  function.registers.insert(function.registers.end(), count, {name, type});
  return function.registers.size() - count;
}

Operand operandOf(Function& function, RegisterId first, unsigned elements) {
  if (elements == 1)
    return {.kind = Operand::Kind::Register, .id = first};
  const auto start = static_cast<std::uint32_t>(function.operands.size());
  for (unsigned element = 0; element < elements; ++element)
    function.operands.push_back({.kind = Operand::Kind::Register, .id = first + element});
  return {.kind = Operand::Kind::Group, .id = start, .count = elements};
}

} // namespace

void Names::enterScope() {
  marks_.push_back(declarations_.size());
}

void Names::leaveScope() {
  for (; declarations_.size() > marks_.back(); declarations_.pop_back()) {
    const Declaration& last = declarations_.back();
    if (last.hidden == noIndex)
      tableOf(last).erase(last.name);
    else
      tableOf(last)[last.name] = last.hidden;
  }
  marks_.pop_back();
}

void Names::add(Declaration declaration) {
  auto [entry, isNew] = tableOf(declaration).try_emplace(declaration.name, noIndex);
  declaration.hidden = std::exchange(entry->second, declarations_.size());
  declarations_.push_back(std::move(declaration));
}

void Names::declare(std::string_view name, Operand operand) {
  add({.name = name, .operand = operand});
}

void Names::declareRegisters(std::string_view name, std::uint64_t count, Type type,
                             unsigned elements) {
  add({.name = name,
       .operand = {.kind = Operand::Kind::Register, .id = noIndex},
       .type = type,
       .count = count,
       .elements = elements});
}

std::optional<Operand> Names::findDeclared(std::string_view name, Function& function) {
  const auto single = singles_.find(name);
  const llvm::StringRef stem = llvm::StringRef(name).rtrim("0123456789");
  const auto family = families_.find(stem);
  std::uint64_t number = 0;
  const bool numbered = !llvm::StringRef(name).substr(stem.size()).getAsInteger(10, number);
  std::uint32_t index = numbered && family != families_.end() ? family->second : noIndex;
  while (index != noIndex && number >= declarations_[index].count)
    index = declarations_[index].hidden;

  if (index != noIndex && (single == singles_.end() || single->second < index)) {
    Declaration& declaration = declarations_[index];
    auto [member, isNew] = declaration.members.try_emplace(number, 0);
    if (isNew)
      member->second = addRegisters(function, name, declaration.type, declaration.elements);
    return operandOf(function, member->second, declaration.elements);
  }
  if (single == singles_.end())
    return std::nullopt;
  Declaration& declaration = declarations_[single->second];
  if (declaration.operand.kind != Operand::Kind::Register)
    return declaration.operand;
  if (declaration.operand.id == noIndex)
    declaration.operand.id = addRegisters(function, name, declaration.type, declaration.elements);
  return operandOf(function, declaration.operand.id, declaration.elements);
}

Operand Names::special(std::string_view name) {
  const auto [entry, isNew] = specials_.try_emplace(name, module_.specials.size());
  if (isNew)
    module_.specials.push_back(name);
  return {.kind = Operand::Kind::Special, .id = entry->second};
}

Operand Names::specialVector(std::string_view name, Function& function) {
  const auto start = static_cast<std::uint32_t>(function.operands.size());
  for (const char axis : {'x', 'y', 'z'}) {
    const std::string spelling = std::string(name) + '.' + axis;
    function.operands.push_back(special(*module_.spellings.insert(spelling).first));
  }
  function.operands.emplace_back();
  return {.kind = Operand::Kind::Group, .id = start, .count = 4};
}

// Where the regions lie is up to the driver. These places keep them apart, and clear of address 0.
Operand Names::reservedShared(std::string_view name) {
  constexpr std::int64_t size = 768;
  constexpr std::int64_t secondRegion = 256;
  if (reserved_ == noIndex) {
    reserved_ = module_.variables.size();
    module_.variables.push_back({.name = "reserved shared memory",
                                 .space = Space::Shared,
                                 .size = size,
                                 .isReserved = true});
  }
  const bool isEnd = name.ends_with("_end") || name.ends_with("_cap");
  return {.kind = Operand::Kind::Variable,
          .id = reserved_,
          .value = isEnd                 ? size
                   : name.ends_with('1') ? secondRegion
                                         : 0};
}

std::optional<Operand> Names::lookUp(std::string_view name, Function& function) {
  if (const auto declared = findDeclared(name, function))
    return declared;
  if (name.starts_with("%reserved_smem_offset"))
    return reservedShared(name);
  if (isSpecial(name))
    return isSpecialVector(name) ? specialVector(name, function) : special(name);
  const auto [stem, selector] = llvm::StringRef(name).split('.');
  const auto whole = selector.empty() ? std::nullopt : findDeclared(stem, function);
  // A selector of bytes, as in `r.b0`, belongs to the video instructions, which are not computed.
  if (!whole || whole->kind != Operand::Kind::Group)
    return whole;
  const std::size_t element =
      std::min(std::string_view("xyzw").find(selector), std::string_view("rgba").find(selector));
  if (selector.size() != 1 || element >= whole->count)
    return std::nullopt;
  return function.partsOf(*whole)[element];
}

std::optional<std::uint32_t> Names::findFunction(std::string_view name) const {
  const auto found = singles_.find(name);
  if (found == singles_.end() ||
      declarations_[found->second].operand.kind != Operand::Kind::Function)
    return std::nullopt;
  return declarations_[found->second].operand.id;
}

} // namespace warplint::ptx
