#include "analyzer/ptx/run/input_table.h"

#include "analyzer/exec/value_memory.h"
#include "analyzer/explore/facts.h"
#include "analyzer/ptx/lower/regions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace warplint::ptx {
namespace {

using exec::Input;
using exec::InputId;

/// The top bits of an input's key.
enum class Source : std::uint8_t { Argument = 1, Memory, ClusterIndex, ClustersAfter, StolenTiles };

std::uint64_t keyOf(Source source, std::uint64_t detail) {
  return std::uint64_t{static_cast<std::uint8_t>(source)} << 56 | detail;
}

/// Enough for each trip of a loop that goes round its ring. Later addresses share one more input.
constexpr unsigned mostAddressesOfLoad = 8;
constexpr unsigned halfBytes = 4;
/// More than any GPU has, so that the tensor maps of two SMs never overlap.
constexpr std::int64_t manySms = 256;

/// Whether the number goes into the address of a tensor map that the kernel edits, and into no
/// comparison. Each SM has maps of its own, which lie a count of SMs apart.
bool stridesTensorMaps(const Kernel& kernel, RegisterId id) {
  if (!kernel.uses(Op::TensormapPublish))
    return false;
  llvm::SmallSetVector<RegisterId, 16> reached;
  reached.insert(id);
  bool isAddress = false;
  for (std::size_t next = 0; next < reached.size(); ++next)
    for (const InstructionId at : kernel.facts.usesOf(reached[next])) {
      const Instruction& use = kernel.at(at);
      if (use.op == Op::Setp)
        return false;
      isAddress |= use.op == Op::TensormapPublish;
      if (isComputation(use.op) || isLaneExchange(use.op))
        kernel.function.forResultsOf(use, [&](RegisterId result) { reached.insert(result); });
    }
  return isAddress;
}

} // namespace

std::int64_t pointerFor(std::uint64_t key) {
  constexpr std::uint64_t buffers = 1 << 18;
  constexpr unsigned bufferShift = 36;
  return static_cast<std::int64_t>((exec::scramble(key) % buffers + 1) << bufferShift);
}

InputTable::Use InputTable::findUse(const ExternalLoad& load) const {
  const Instruction& instruction = kernel_.at(load.site);
  const Type type = instruction.opcode->type;
  if (type.kind == Type::Kind::Float && type.bits >= 32)
    return Use::Real;
  const auto results = kernel_.function.partsOf(kernel_.operandsAt(load.site)[0]);
  if (load.element >= results.size() || results[load.element].kind != Operand::Kind::Register)
    return Use::Number;
  const RegisterId result = results[load.element].id;
  const auto uses = kernel_.facts.usesOf(result);
  // Recent compilers load floats as plain bits.
  const auto computesReal = [&](InstructionId id) {
    const Instruction& use = kernel_.at(id);
    return isComputation(use.op) && use.opcode->source.kind == Type::Kind::Float &&
           use.opcode->source.bits == type.bits;
  };
  if (type.bits >= 32 && llvm::any_of(uses, computesReal))
    return Use::Real;
  if (load.size == halfBytes && stridesTensorMaps(kernel_, result))
    return Use::MapStride;
  if (load.size != 2 * halfBytes)
    return Use::Number;
  if (kernel_.facts.isPointer(result))
    return Use::Pointer;
  const auto takesHalves = [&](InstructionId id) {
    const Instruction& use = kernel_.at(id);
    const std::span<const Operand> operands = kernel_.operandsAt(id);
    return (use.op == Op::Mov && operands[0].kind == Operand::Kind::Group) ||
           (use.op == Op::Shr && operands[2].kind == Operand::Kind::Immediate &&
            operands[2].value == 32) ||
           (use.op == Op::St && isShared(use.opcode->space));
  };
  return llvm::any_of(uses, takesHalves) ? Use::Pair : Use::Number;
}

InputTable::Use InputTable::useOf(const ExternalLoad& load) {
  const auto [entry, isNew] = uses_.try_emplace({load.site, load.element});
  if (isNew)
    entry->second = findUse(load);
  return entry->second;
}

bool InputTable::loadsPointer(const ExternalLoad& load) {
  return load.size == 2 * halfBytes && useOf(load) == Use::Pointer;
}

Input InputTable::describe(std::string name, std::uint64_t key, const ExternalLoad& load) {
  const unsigned bits = 8 * load.size;
  switch (useOf(load)) {
  case Use::Pointer: return {std::move(name), Input::Kind::Pointer, pointerFor(key), bits};
  case Use::Real:
    return {std::move(name), Input::Kind::Real,
            bits == 64 ? std::bit_cast<std::int64_t>(1.0) : std::bit_cast<std::int32_t>(1.0F),
            bits};
  case Use::Pair: return {std::move(name)};
  case Use::MapStride: return {std::move(name), Input::Kind::Size, manySms, bits};
  default:
    if (kernel_.at(load.site).op == Op::Atom)
      return {std::move(name), Input::Kind::Index, 0, bits};
    return {std::move(name), Input::Kind::Size, 1, bits};
  }
}

std::vector<std::string> InputTable::namesOf(std::uint32_t variable, std::uint64_t offset) const {
  const auto& parameters = kernel_.function.parameters;
  const auto position =
      llvm::find_if(parameters, [&](const Operand& each) { return each.id == variable; }) -
      parameters.begin();
  const Variable& parameter = kernel_.module.variables[variable];
  std::vector<std::string> wholes{std::string(parameter.shortName()), std::string(parameter.name),
                                  std::to_string(position), "param_" + std::to_string(position)};
  std::vector<std::string> names;
  for (const ParamName& given : launch_.paramNames) {
    if (given.position == position && given.offset == offset)
      names.push_back(given.name);
  }
  for (const std::string& whole : wholes) {
    if (offset == 0 && !parameter.isArray)
      names.push_back(whole);
    names.push_back(whole + "+" + std::to_string(offset));
    if (offset == 0 && parameter.isArray)
      names.push_back(whole);
  }
  return names;
}

InputTable::Parts InputTable::argument(std::uint32_t variable, std::uint64_t offset,
                                       const ExternalLoad& load) {
  const auto pinAt = [&](std::uint64_t at) -> std::optional<std::int64_t> {
    const std::vector<std::string> names =
        launch_.params.empty() ? std::vector<std::string>() : namesOf(variable, at);
    for (const PinnedParam& pin : launch_.params)
      if (llvm::is_contained(names,
                             pin.offset ? pin.name + "+" + std::to_string(pin.offset) : pin.name))
        return pin.value;
    return std::nullopt;
  };
  const Variable& parameter = kernel_.module.variables[variable];
  const bool isPair = load.size == 2 * halfBytes && parameter.isArray &&
                      (useOf(load) == Use::Pair || pinAt(offset + halfBytes));
  Parts parts;
  for (std::uint64_t at = offset; at <= offset + (isPair ? halfBytes : 0); at += halfBytes) {
    const std::uint64_t key = keyOf(Source::Argument, kernel_.layout.addressOf(variable) + at);
    parts.push_back(all.find(key, [&] {
      const std::vector<std::string> names = namesOf(variable, at);
      for (const std::string& name : names)
        byName_.emplace(name, all.size());
      if (const auto pin = pinAt(at))
        return Input{names.front(), Input::Kind::Pinned, *pin};
      if (parameter.isPointer)
        return Input{names.front(), Input::Kind::Pointer, pointerFor(key), 64};
      return isPair ? Input{names.front()} : describe(names.front(), key, load);
    }));
  }
  return parts;
}

InputTable::Parts InputTable::loaded(std::uint64_t address, const ExternalLoad& load) {
  const bool isPair = useOf(load) == Use::Pair;
  Parts parts;
  for (unsigned half = 0; half <= static_cast<unsigned>(isPair); ++half) {
    const std::uint64_t at = address + std::uint64_t{half} * halfBytes;
    const auto [entry, isNew] = atAddress_.try_emplace(at);
    if (isNew) {
      const unsigned element = 2 * load.element + half;
      unsigned& count = addressCounts_[{load.site, element}];
      const unsigned number = std::min(count++, mostAddressesOfLoad);
      const std::uint64_t detail = (std::uint64_t{load.site} << 8 | element) << 8 | number;
      entry->second = all.find(keyOf(Source::Memory, detail), [&] {
        const std::string what = number == 0 ? "the value"
                                 : number < mostAddressesOfLoad
                                     ? "value " + std::to_string(number + 1)
                                     : "each later value";
        const std::string part =
            element ? " (part " + std::to_string(isPair ? element + 1 : load.element + 1) + ")"
                    : "";
        const unsigned line = source_.lineOf(kernel_.at(load.site).range.begin);
        Input input = describe(what + part + " loaded on line " + std::to_string(line), at, load);
        input.isLoaded = true;
        return input;
      });
    }
    parts.push_back(entry->second);
  }
  return parts;
}

InputId InputTable::clusterIndex(unsigned axis) {
  return all.find(keyOf(Source::ClusterIndex, axis), [&] {
    return Input{hasClusters_ ? std::string("cluster index in ") + "xyz"[axis]
                              : explore::indexName(axis),
                 Input::Kind::Block, 0};
  });
}

InputId InputTable::clustersAfter(unsigned axis) {
  return all.find(keyOf(Source::ClustersAfter, axis), [&] {
    return Input{hasClusters_ ? std::string("clusters after this one in ") + "xyz"[axis]
                              : explore::followersName(axis),
                 Input::Kind::Index, 0};
  });
}

InputId InputTable::stolenTiles() {
  return all.find(keyOf(Source::StolenTiles, 0),
                  [] { return Input{"clusters cancelled", Input::Kind::Index, 0}; });
}

std::optional<InputId> InputTable::named(std::string_view name) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (name == explore::indexName(axis))
      return clusterIndex(axis);
    if (name == explore::followersName(axis))
      return clustersAfter(axis);
  }
  // The name may be asked for before any run has come to the load.
  for (InstructionId id = 0; id < kernel_.function.instructions.size() && !byName_.contains(name);
       ++id) {
    const Instruction& instruction = kernel_.at(id);
    if (instruction.op != Op::Ld || instruction.opcode->space != Space::Param)
      continue;
    const Operand& address = kernel_.operandsAt(id)[1];
    const auto start = parameterAt(kernel_, kernel_.function.partsOf(address)[0]);
    const unsigned size = std::clamp(instruction.opcode->type.bytes(), 1U, 2 * halfBytes);
    for (unsigned element = 0; start && element < instruction.opcode->count; ++element) {
      const std::uint64_t offset = start->second + address.value + std::uint64_t{element} * size;
      if (llvm::is_contained(namesOf(start->first, offset), name) ||
          (size > halfBytes && llvm::is_contained(namesOf(start->first, offset + halfBytes), name)))
        argument(start->first, offset, {id, element, size, true});
    }
  }
  const auto found = byName_.find(name);
  return found == byName_.end() ? std::nullopt : std::optional(found->second);
}

} // namespace warplint::ptx
