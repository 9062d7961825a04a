#include "tools/launch/declarations.h"

#include "analyzer/exec/kernel_selection.h"
#include "tools/launch/c_types.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint::tools {
namespace {

using llvm::StringRef;

constexpr std::size_t mostFields = 1024;
constexpr std::size_t mostSharedParts = 64;

/// What nvcc adds to a struct, and the members that a library keeps to itself.
bool isInternal(StringRef name) {
  return name.starts_with("__") && !name.starts_with("__b_");
}

/// A base class is a member too, and the source names neither it nor an anonymous one.
std::string withMember(const std::string& path, StringRef member) {
  return member.empty() || member.starts_with("__b_") ? path : path + "." + member.str();
}

void addFields(const CType& type, ArgumentField field, std::vector<ArgumentField>& fields) {
  if (fields.size() >= mostFields)
    return;
  field.bytes = type.bytes;
  if (type.tag == "CUtensorMap_st" || type.kind == CType::Kind::Integer ||
      type.kind == CType::Kind::Pointer || type.kind == CType::Kind::Real) {
    using enum ArgumentField::Kind;
    field.kind = type.kind == CType::Kind::Integer   ? Integer
                 : type.kind == CType::Kind::Pointer ? Pointer
                 : type.kind == CType::Kind::Real    ? Other
                                                     : TensorMap;
    fields.push_back(std::move(field));
    return;
  }
  const auto addPart = [&](const CType& part, std::uint64_t offset, std::string name) {
    addFields(part,
              {.position = field.position,
               .offset = static_cast<unsigned>(field.offset + offset),
               .name = std::move(name)},
              fields);
  };
  for (std::uint64_t index = 0; index < std::min<std::uint64_t>(type.count, mostFields); ++index)
    addPart(*type.element, index * type.element->bytes,
            field.name + "[" + std::to_string(index) + "]");
  // Which member of a union is meant cannot be told.
  if (type.kind == CType::Kind::Struct)
    for (const CType::Member& member : type.members)
      if (!member.name.starts_with("__nv_no_debug") && !member.name.starts_with("__dummy_empty"))
        addPart(*member.type, member.offset, withMember(field.name, member.name));
}

/// Tuples have many elements of one name, which then stand for none.
void renameDuplicates(std::vector<ArgumentField>& fields) {
  llvm::StringMap<unsigned> uses;
  for (const ArgumentField& field : fields)
    ++uses[field.name];
  for (ArgumentField& field : fields)
    if (uses[field.name] > 1)
      field.name = "param_" + std::to_string(field.position) + "@" + std::to_string(field.offset);
}

std::vector<ArgumentField> fieldsOf(const std::vector<CVariable>& parameters) {
  std::vector<ArgumentField> fields;
  for (const auto& [position, parameter] : llvm::enumerate(parameters)) {
    // nvcc numbers those that the source leaves without a name.
    const std::string name = parameter.name.starts_with("__T") ? "param_" + std::to_string(position)
                                                               : parameter.name.str();
    if (const CType* type = parameter.type)
      addFields(*type,
                {.position = static_cast<unsigned>(position),
                 .name = name,
                 .isScalar = type->kind != CType::Kind::Struct && type->kind != CType::Kind::Union},
                fields);
  }
  renameDuplicates(fields);
  return fields;
}

/// A struct counts as one element unless it holds an array, or is a variable of its own.
bool hasNamedParts(const CType& type, bool isInArray) {
  if (type.kind != CType::Kind::Struct || type.tag.starts_with("_ZN3cub"))
    return false;
  return llvm::any_of(type.members, [&](const CType::Member& member) {
    return !isInternal(member.name) &&
           (member.type->kind == CType::Kind::Array || hasNamedParts(*member.type, true) ||
            (!isInArray && type.members.size() > 1));
  });
}

void addElements(const CType& type, SharedElements part, std::vector<SharedElements>& parts) {
  if (type.kind == CType::Kind::Array) {
    part.path += "[]";
    part.dimensions.push_back({type.count, type.element->bytes});
    return addElements(*type.element, std::move(part), parts);
  }
  part.elementBytes = type.bytes;
  if (type.bytes == 0 || parts.size() >= mostSharedParts)
    return;
  if (!hasNamedParts(type, part.path.ends_with(']')))
    return parts.push_back(std::move(part));
  for (const CType::Member& member : type.members)
    if (!isInternal(member.name))
      addElements(
          *member.type,
          {withMember(part.path, member.name), part.offset + member.offset, 0, part.dimensions},
          parts);
}

} // namespace

Declarations readDeclarations(std::string_view deviceCode) {
  const StringRef text = deviceCode;
  CTypes types(text);
  Declarations found;
  for (const StringRef line : llvm::split(text, '\n')) {
    const StringRef fromHere = text.substr(line.data() - text.data());
    // Launch bounds and the like may come first.
    if (const std::size_t at = line.find("__global__ ");
        at != StringRef::npos && line.ltrim().starts_with("__") && !line.rtrim().ends_with(";")) {
      const auto [symbol, rest] = fromHere.substr(at).split(" void ").second.split('(');
      found.arguments[symbol.str()] = fieldsOf(types.parameters(rest));
    } else if (line.take_front(64).contains("__shared__ ")) {
      if (const CVariable variable = types.variable(fromHere); variable.type)
        addElements(*variable.type, {exec::readableName(variable.name)},
                    found.sharedVariables[variable.name.str()]);
    }
  }
  return found;
}

} // namespace warplint::tools
