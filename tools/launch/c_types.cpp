#include "tools/launch/c_types.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace warplint::tools {
namespace {

using llvm::StringRef;

constexpr unsigned deepestType = 256;
/// Far more than a kernel's arguments or shared memory can hold, and too little to overflow.
constexpr std::uint64_t mostBytes = std::uint64_t{1} << 31;

constexpr StringRef ignoredWords[] = {
    "const",    "volatile",     "static",        "extern",           "typedef",
    "register", "__restrict__", "__shared__",    "__var_used__",     "__no_sc__",
    "signed",   "__signed__",   "__extension__", "__grid_constant__"};

bool isWordLetter(char letter) {
  return llvm::isAlnum(letter) || letter == '_' || letter == '$';
}

CType scalar(CType::Kind kind, std::uint64_t bytes) {
  return {kind, bytes, bytes};
}

/// `unsigned`, `int` and a second `long` add nothing to another word.
std::optional<CType> basicType(StringRef word) {
  return llvm::StringSwitch<std::optional<CType>>(word)
      .Cases({"char", "_Bool", "void"}, scalar(CType::Kind::Integer, 1))
      .Case("short", scalar(CType::Kind::Integer, 2))
      .Cases({"int", "unsigned"}, scalar(CType::Kind::Integer, 4))
      .Cases({"long", "longlong"}, scalar(CType::Kind::Integer, 8))
      .Cases({"__int128", "__int128_t", "__uint128_t"}, scalar(CType::Kind::Integer, 16))
      .Case("float", scalar(CType::Kind::Real, 4))
      .Case("double", scalar(CType::Kind::Real, 8))
      .Default(std::nullopt);
}

} // namespace

class CTypes::Reader {
public:
  struct Declared {
    CVariable variable;
    std::uint64_t alignment = 1;
    bool isPacked = false;
    std::optional<std::uint64_t> bits;
  };

  Reader(CTypes& types, StringRef text) : types_(types), rest_(text) {}

  /// With `isNameOnly`, looks up no type.
  Declared declaration(bool isNameOnly = false) {
    Declared declared;
    declared.variable.type = specifiers(declared, isNameOnly);
    declarator(declared);
    return declared;
  }

  StringRef peek() {
    while ((rest_ = rest_.ltrim()).starts_with("#"))
      rest_ = rest_.split('\n').second;
    const StringRef word = rest_.take_while(isWordLetter);
    return word.empty() ? rest_.take_front() : word;
  }

  bool accept(StringRef token) { return peek() == token && (take(), true); }

private:
  StringRef take() {
    const StringRef token = peek();
    rest_ = rest_.drop_front(token.size());
    return token;
  }

  /// Returns the tokens inside.
  std::vector<StringRef> skipBrackets(StringRef open, StringRef close) {
    std::vector<StringRef> inside;
    for (unsigned depth = accept(open); depth > 0 && !peek().empty();) {
      inside.push_back(take());
      depth += (inside.back() == open) - (inside.back() == close);
    }
    return inside;
  }

  void skipQualifiers(Declared& declared) {
    while (true) {
      if (llvm::is_contained(ignoredWords, peek())) {
        take();
        continue;
      }
      if (!accept("__attribute__"))
        return;
      const std::vector<StringRef> words = skipBrackets("(", ")");
      declared.isPacked |= llvm::is_contained(words, "__packed__");
      const auto aligned = llvm::find(words, "__aligned__");
      if (std::uint32_t bytes = 0; words.end() - aligned > 2 && !aligned[2].getAsInteger(0, bytes))
        declared.alignment = std::max<std::uint64_t>(declared.alignment, bytes);
    }
  }

  const CType* specifiers(Declared& declared, bool isNameOnly) {
    skipQualifiers(declared);
    const StringRef first = take();
    if (first == "struct" || first == "union" || first == "enum") {
      const StringRef tag = peek() == "{" ? "" : take();
      if (first == "enum" || isNameOnly) {
        skipBrackets("{", "}");
        return isNameOnly ? nullptr : types_.add(scalar(CType::Kind::Integer, 4));
      }
      return peek() == "{" ? record(first == "union", tag) : types_.named(tag, /*isTag=*/true);
    }
    std::optional<CType> basic = basicType(first);
    if (!basic)
      return isNameOnly ? nullptr : types_.named(first, /*isTag=*/false);
    for (skipQualifiers(declared); basicType(peek()); skipQualifiers(declared))
      if (const StringRef word = take(); word != "int" && word != "unsigned")
        basic = basicType(word);
    return isNameOnly ? nullptr : types_.add(*basic);
  }

  /// All that has a star is a pointer or an array of them, whatever it points to.
  void declarator(Declared& declared) {
    CVariable& variable = declared.variable;
    unsigned parentheses = 0;
    for (skipQualifiers(declared); peek() == "*" || peek() == "("; skipQualifiers(declared))
      if (take() == "(")
        ++parentheses;
      else
        variable.type = types_.add(scalar(CType::Kind::Pointer, 8));
    if (!peek().empty() && isWordLetter(peek().front()))
      variable.name = take();
    std::vector<std::uint32_t> counts;
    while (peek() == "[") {
      const std::vector<StringRef> bound = skipBrackets("[", "]");
      std::uint32_t count = 0;
      counts.push_back(bound.size() == 2 && !bound.front().getAsInteger(0, count) ? count : 0);
    }
    for (; parentheses > 0 && accept(")"); --parentheses)
      while (peek() == "(" || peek() == "[")
        peek() == "(" ? skipBrackets("(", ")") : skipBrackets("[", "]");
    for (const std::uint64_t count : llvm::reverse(counts))
      if (const CType* element = variable.type)
        variable.type = count * element->bytes > mostBytes ? nullptr
                                                           : types_.add({CType::Kind::Array,
                                                                         count * element->bytes,
                                                                         element->alignment,
                                                                         "",
                                                                         {},
                                                                         element,
                                                                         count});
    if (std::uint8_t bits = 0; accept(":") && !take().getAsInteger(0, bits))
      declared.bits = bits;
    skipQualifiers(declared);
  }

  const CType* record(bool isUnion, StringRef tag) {
    std::vector<Declared> members;
    for (accept("{"); !accept("}");) {
      if (!members.emplace_back(declaration()).variable.type || !accept(";"))
        return nullptr;
    }
    Declared whole;
    skipQualifiers(whole);
    CType type{isUnion ? CType::Kind::Union : CType::Kind::Struct, 0, whole.alignment, tag};
    std::uint64_t nextBit = 0;
    for (const Declared& member : members) {
      const CType& part = *member.variable.type;
      const bool isPacked = whole.isPacked || member.isPacked;
      const std::uint64_t alignment = std::max(isPacked ? 1 : part.alignment, member.alignment);
      const std::uint64_t bits = member.bits.value_or(8 * part.bytes);
      std::uint64_t bit = isUnion ? 0 : nextBit;
      if (!member.bits || bits == 0 || (!isPacked && bit % (8 * alignment) + bits > 8 * part.bytes))
        bit = llvm::alignTo(bit, 8 * alignment);
      if (!member.bits)
        type.members.push_back({member.variable.name, bit / 8, &part});
      nextBit = std::max(nextBit, bit + bits);
      type.alignment = std::max(type.alignment, alignment);
    }
    type.bytes = llvm::alignTo(llvm::divideCeil(nextBit, 8), type.alignment);
    return type.bytes > mostBytes ? nullptr : types_.add(std::move(type));
  }

  CTypes& types_;
  StringRef rest_;
};

CTypes::CTypes(StringRef text) {
  for (const StringRef line : llvm::split(text, '\n')) {
    const StringRef fromHere = text.substr(line.data() - text.data());
    if (line.starts_with("typedef ")) {
      typedefs_[Reader(*this, fromHere).declaration(/*isNameOnly=*/true).variable.name] = {
          fromHere};
    } else if (line.starts_with("struct ") || line.starts_with("union ")) {
      if (const auto [tag, rest] = line.split(' ').second.split(' '); rest.starts_with("{"))
        tags_.try_emplace(tag, Definition{fromHere});
    }
  }
}

const CType* CTypes::named(StringRef name, bool isTag) {
  llvm::StringMap<Definition>& known = isTag ? tags_ : typedefs_;
  const auto found = known.find(name);
  if (found == known.end())
    return vectorType(name);
  Definition& definition = found->second;
  if (!definition.type && depth_ < deepestType) {
    // A struct may point to itself.
    definition.type = nullptr;
    ++depth_;
    const Reader::Declared declared = Reader(*this, definition.text).declaration();
    --depth_;
    definition.type = declared.variable.type;
    if (*definition.type && declared.alignment > (*definition.type)->alignment && !isTag) {
      CType aligned = **definition.type;
      aligned.alignment = declared.alignment;
      definition.type = add(std::move(aligned));
    }
  }
  return definition.type.value_or(nullptr);
}

// The text leaves out the toolkit's own types, such as `float4` and `dim3`.
const CType* CTypes::vectorType(StringRef tag) {
  constexpr std::uint64_t widestAlignment = 16;
  StringRef name = tag == "dim3" ? "uint3" : tag;
  const std::uint64_t count = name.empty() ? 0 : name.back() - '0';
  name.consume_front("u");
  const std::optional<CType> basic = basicType(name.drop_back(!name.empty()));
  if (!basic || count < 1 || count > 4)
    return nullptr;
  const CType* part = add(*basic);
  const std::uint64_t bytes = count * part->bytes;
  CType type{CType::Kind::Struct, bytes,
             count == 3 ? part->bytes : std::min(bytes, widestAlignment), tag};
  for (std::uint64_t index = 0; index < count; ++index)
    type.members.push_back({StringRef("xyzw").substr(index, 1), index * part->bytes, part});
  return add(std::move(type));
}

CVariable CTypes::variable(StringRef text) {
  return Reader(*this, text).declaration().variable;
}

std::vector<CVariable> CTypes::parameters(StringRef text) {
  std::vector<CVariable> found;
  Reader reader(*this, text);
  do
    found.push_back(reader.declaration().variable);
  while (reader.accept(","));
  const bool isVoid = found.size() == 1 && found.front().name.empty();
  return reader.accept(")") && !isVoid ? found : std::vector<CVariable>();
}

} // namespace warplint::tools
