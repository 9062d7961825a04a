#include "analyzer/ptx/body_parser.h"

#include "analyzer/exec/analysis.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint::ptx {
namespace {

using Kind = Operand::Kind;

/// An address may hold a vector of coordinates; nothing nests deeper.
constexpr unsigned maxOperandDepth = 2;

std::string quoted(const Token& token) {
  return "'" + std::string(token.text) + "'";
}

} // namespace

void BodyParser::parseBody(Function& function) {
  function_ = &function;
  line_ = noIndex;
  carry_ = noIndex;
  scope_ = 0;
  parentScope_.assign(1, noIndex);
  labelUses_.clear();
  labels_.clear();

  function.body.begin = lexer_.expect('{').offset;
  names_.enterScope();
  while (scope_ != noIndex) {
    if (lexer_.peek().is('}')) {
      function.body.end = lexer_.take().offset + 1;
      names_.leaveScope();
      scope_ = parentScope_[scope_];
    } else if (lexer_.peek().is('{')) {
      if (names_.depth() > maxNesting)
        throw exec::ReadError(lexer_.peek().offset,
                              "braces nest more than " + std::to_string(maxNesting) + " deep");
      lexer_.take();
      names_.enterScope();
      parentScope_.push_back(scope_);
      scope_ = parentScope_.size() - 1;
    } else {
      parseStatement();
    }
  }
  resolveLabels();
  checkBranchTargets();
}

void BodyParser::parseStatement() {
  if (lexer_.peek().kind == Token::Kind::End)
    throw exec::ReadError(lexer_.peek().offset,
                          "the file ends inside '" + std::string(function_->name) + "'");
  if (lexer_.peek().kind == Token::Kind::Directive)
    return parseDirective();
  if (lexer_.takeIf(';'))
    return;

  Instruction instruction{.line = line_, .range = lexer_.peek().range()};
  if (lexer_.takeIf('@')) {
    instruction.guardNegated = lexer_.takeIf('!');
    const Token guard = lexer_.expect(Token::Kind::Word, "a predicate");
    const auto operand = names_.lookUp(guard.text, *function_);
    if (!operand || operand->kind != Kind::Register)
      throw exec::ReadError(guard.offset, quoted(guard) + " is not a declared register");
    instruction.guard = operand->id;
  }
  const Token name = lexer_.expect(Token::Kind::Word, "an instruction");
  if (instruction.guard == noIndex && lexer_.takeIf(':'))
    parseLabel(name);
  else
    parseInstruction(instruction, name);
}

void BodyParser::parseDirective() {
  const Token directive = lexer_.peek();
  if (directive.text == ".loc")
    parseLoc();
  else if (directive.text == ".file")
    parseFile();
  else if (directive.text == ".pragma")
    skipStatement();
  else if (directive.text == ".extern")
    lexer_.take();
  else if (startsDeclaration(directive.text))
    parseDeclaration();
  else
    parseOtherDirective();
}

// One that is not known may declare or change anything, so it stands as an unknown instruction.
void BodyParser::parseOtherDirective() {
  const Token directive = lexer_.take();
  while (lexer_.isOnSameLine() && !lexer_.peek().is('{') && !lexer_.peek().is('}') &&
         !lexer_.takeIf(';'))
    lexer_.take();
  if (directive.text != ".loc_intermediate")
    function_->instructions.push_back(
        {.opcode = &opcodeFor(directive.text), .line = line_, .range = directive.range()});
}

void BodyParser::skipStatement() {
  while (!lexer_.takeIf(';')) {
    if (lexer_.peek().kind == Token::Kind::End)
      lexer_.failExpecting("';'");
    lexer_.take();
  }
}

std::string_view BodyParser::parseDeclarator(const DeclarationHead& head) {
  if (!head.isRegister) {
    const Variable& variable = module_.variables.emplace_back(parseVariable(lexer_, head));
    const auto id = static_cast<std::uint32_t>(module_.variables.size() - 1);
    names_.declare(variable.name, {.kind = Kind::Variable, .id = id});
    return variable.name;
  }
  const Token name = lexer_.expect(Token::Kind::Word, "a register's name");
  std::uint64_t count = 0;
  if (lexer_.takeIf('<')) {
    // The two highest numbers are reserved by the table that holds a family's registers.
    count = std::min(lexer_.expectInteger("a number of registers"), ~std::uint64_t{0} - 2);
    lexer_.expect('>');
  }
  Type type = head.variable.type;
  // The interpreter's values have 64 bits, so a wider register is a vector of halves.
  type.bits = std::min<std::uint8_t>(type.bits, 64);
  names_.declareRegisters(name.text, count, type, type.bits ? head.elementSize / type.bytes() : 1);
  return name.text;
}

void BodyParser::parseDeclaration() {
  const DeclarationHead head = parseDeclarationHead(lexer_);
  do
    parseDeclarator(head);
  while (lexer_.takeIf(','));
  lexer_.expect(';');
}

void BodyParser::parseFile() {
  lexer_.take();
  const std::uint32_t number = lexer_.expectInteger("a file's number");
  std::string path = unquote(lexer_.expect(Token::Kind::String, "a file's name"));
  // Two strings are a folder and a name.
  if (lexer_.peek().kind == Token::Kind::String) {
    const std::string name = unquote(lexer_.take());
    path = name.starts_with('/') ? name : path + "/" + name;
  }
  module_.files[number] = std::move(path);
  while (lexer_.takeIf(','))
    lexer_.expectInteger("a time stamp or size");
}

void BodyParser::parseLoc() {
  const auto position = [&] {
    SourceLine at;
    at.file = lexer_.expectInteger("a file's number") & 0xffffff;
    at.line = lexer_.expectInteger("a line");
    at.column = lexer_.expectInteger("a column");
    return at;
  };
  const auto keyOf = [](const SourceLine& at) {
    return std::pair{std::uint64_t{at.file} << 32 | at.line, at.column};
  };
  const auto add = [&](const SourceLine& at) {
    module_.addLine(at);
    return latestLine_[keyOf(at)] = module_.lines.size() - 1;
  };

  lexer_.take();
  SourceLine at = position();
  while (lexer_.takeIf(',')) {
    if (lexer_.expect(Token::Kind::Word, "an attribute of .loc").text == "inlined_at") {
      const SourceLine caller = position();
      const auto known = latestLine_.find(keyOf(caller));
      at.inlinedAt = known == latestLine_.end() ? add(caller) : known->second;
    } else {
      // With an offset, one label stands for many functions.
      at.function = lexer_.take().text;
      if (lexer_.takeIf('+'))
        lexer_.expectInteger("an offset");
    }
  }
  line_ = add(at);
}

void BodyParser::parseLabel(const Token& name) {
  LabelTarget target{.before = static_cast<InstructionId>(function_->instructions.size())};
  const std::string_view directive = lexer_.peek().text;
  if (directive == ".branchtargets") {
    lexer_.take();
    OperandList entries;
    do
      entries.push_back(parseNamed());
    while (lexer_.takeIf(','));
    lexer_.expect(';');
    target.table = store(Kind::Table, entries);
  } else if (directive == ".callprototype" || directive == ".calltargets") {
    skipStatement();
  } else {
    function_->labels.push_back({name.text, target.before, name.range()});
  }
  if (!labels_.try_emplace({name.text, scope_}, target).second)
    throw exec::ReadError(name.offset, "the label " + quoted(name) + " is defined twice");
}

const Opcode& BodyParser::opcodeFor(std::string_view spelling) {
  const Opcode*& opcode = opcodes_[spelling];
  if (!opcode)
    opcode = &module_.opcodes.emplace_back(decodeOpcode(spelling));
  return *opcode;
}

void BodyParser::parseInstruction(Instruction instruction, const Token& name) {
  std::string_view spelling = name.text;
  // Inline assembly may leave blanks between qualifiers.
  while (lexer_.peek().kind == Token::Kind::Directive)
    spelling = {&name.text.front(), lexer_.take().range().end - name.offset};
  const Opcode& opcode = opcodeFor(spelling);
  OperandList operands;
  if (!lexer_.peek().is(';')) {
    do
      operands.push_back(parseOperand(opcode, 0));
    while (lexer_.takeIf(','));
  }
  instruction.range.end = lexer_.expect(';').offset + 1;
  if (opcode.op == Op::MbarrierWait || opcode.op == Op::Tcgen05Ld)
    joinResults(operands);
  if (opcode.has(Qualifier::CarryOut) && !operands.empty() && operands[0].kind == Kind::Register)
    operands[0] = store(Kind::Group, {operands[0], carryFlag()});
  if (opcode.takesCarry && operands.size() >= opcode.leastOperands)
    operands.push_back(carryFlag());
  instruction.opcode = &opcode;
  instruction.firstOperand = store(Kind::Group, operands).id;
  instruction.operandCount = operands.size();
  classify(instruction, name);
  function_->instructions.push_back(instruction);
}

/// Makes one group of all that stands before the address.
void BodyParser::joinResults(OperandList& operands) {
  auto* address =
      llvm::find_if(operands, [](const Operand& operand) { return operand.kind == Kind::Address; });
  if (address == operands.end() || address - operands.begin() < 2)
    return;
  OperandList results;
  for (const Operand& operand : llvm::make_range(operands.begin(), address))
    llvm::append_range(results, function_->partsOf(operand));
  operands.erase(operands.begin() + 1, address);
  operands[0] = store(Kind::Group, results);
}

Operand BodyParser::carryFlag() {
  if (carry_ == noIndex) {
    carry_ = function_->registers.size();
    function_->registers.push_back({"CC.CF", {Type::Kind::Predicate, 1}});
  }
  return {.kind = Kind::Register, .id = carry_};
}

void BodyParser::classify(Instruction& instruction, const Token& name) const {
  const Opcode& opcode = *instruction.opcode;
  const std::span<const Operand> operands = function_->operandsOf(instruction);
  const auto isAddress = [](const Operand& operand) { return operand.kind == Kind::Address; };
  const bool startsWithResult =
      !operands.empty() && (operands[0].kind == Kind::Register || operands[0].kind == Kind::Sink ||
                            operands[0].kind == Kind::Group);
  instruction.op = opcode.op;
  instruction.hasResult = opcode.hasResult;
  if (opcode.op == Op::Unknown) {
    instruction.hasResult = startsWithResult && operands.size() > 1;
    const bool onlyComputes = instruction.hasResult && llvm::none_of(operands, isAddress) &&
                              opcode.type.kind != Type::Kind::None && !isShared(opcode.space) &&
                              !opcode.has(Qualifier::Sync) && !name.text.starts_with("bar") &&
                              !name.text.starts_with("wgmma");
    if (onlyComputes)
      instruction.op = Op::Opaque;
  } else if (opcode.hasResult && !startsWithResult) {
    throw exec::ReadError(name.offset, quoted(name) + " needs a register for its result");
  } else if (operands.size() < opcode.leastOperands) {
    throw exec::ReadError(name.offset, quoted(name) + " needs at least " +
                                           std::to_string(opcode.leastOperands) + " operands");
  }
}

Operand BodyParser::store(Kind kind, const OperandList& parts) {
  const Operand group{.kind = kind,
                      .id = static_cast<std::uint32_t>(function_->operands.size()),
                      .count = static_cast<std::uint32_t>(parts.size())};
  llvm::append_range(function_->operands, parts);
  return group;
}

Operand BodyParser::parseOperand(const Opcode& opcode, unsigned depth) {
  if (depth < maxOperandDepth) {
    if (lexer_.takeIf('['))
      return parseGroup(opcode, ']', depth);
    if (lexer_.takeIf('{'))
      return parseGroup(opcode, '}', depth);
    if (opcode.op == Op::Call && lexer_.takeIf('('))
      return parseGroup(opcode, ')', depth);
  }
  const bool negated = lexer_.takeIf('!');
  if (lexer_.peek().kind != Token::Kind::Word)
    return {.negated = negated, .value = parseConstant(lexer_, opcode.source.bits == 64 ? 64 : 32)};

  Operand operand = parseNamed();
  operand.negated = negated;
  if (lexer_.takeIf('|'))
    return store(Kind::Group, {operand, parseNamed()});
  if (lexer_.peek().is('+') || lexer_.peek().is('-')) {
    operand.value = static_cast<std::uint64_t>(operand.value) + parseConstant(lexer_);
  } else if (operand.kind == Kind::Variable && lexer_.takeIf('[')) {
    operand.value = static_cast<std::uint64_t>(parseConstant(lexer_)) *
                    module_.variables[operand.id].type.bytes();
    lexer_.expect(']');
  }
  return operand;
}

Operand BodyParser::parseGroup(const Opcode& opcode, char close, unsigned depth) {
  OperandList parts;
  if (close != ')' || !lexer_.peek().is(')')) {
    do
      parts.push_back(parseOperand(opcode, depth + 1));
    while (lexer_.takeIf(','));
  }
  lexer_.expect(close);
  if (close != ']')
    return store(Kind::Group, parts);
  if (lexer_.peek().text == ".unified")
    lexer_.take();
  const std::int64_t offset = std::exchange(parts[0].value, 0);
  Operand address = store(Kind::Address, parts);
  address.value = offset;
  return address;
}

Operand BodyParser::parseNamed() {
  const Token name = lexer_.expect(Token::Kind::Word, "a name");
  if (name.text == "_")
    return {.kind = Kind::Sink};
  if (const auto operand = names_.lookUp(name.text, *function_))
    return *operand;
  labelUses_.push_back({name, scope_});
  return {.kind = Kind::Label, .id = static_cast<std::uint32_t>(labelUses_.size() - 1)};
}

void BodyParser::resolveLabels() {
  for (Operand& operand : function_->operands) {
    if (operand.kind != Kind::Label)
      continue;
    const LabelUse& use = labelUses_[operand.id];
    auto found = labels_.end();
    for (auto scope = use.scope; scope != noIndex && found == labels_.end();
         scope = parentScope_[scope])
      found = labels_.find({use.name.text, scope});
    if (found == labels_.end())
      throw exec::ReadError(use.name.offset, quoted(use.name) + " is not declared");
    operand.id = found->second.before;
    if (found->second.table)
      operand = *found->second.table;
  }
}

void BodyParser::checkBranchTargets() const {
  const auto isLabel = [](const Operand& operand) { return operand.kind == Kind::Label; };
  for (const Instruction& instruction : function_->instructions) {
    const std::span<const Operand> targets = function_->targetsOf(instruction);
    if (!llvm::all_of(targets, isLabel) || (instruction.op == Op::Bra && targets.size() != 1))
      throw exec::ReadError(instruction.range.begin, "this branch needs a label");
  }
}

} // namespace warplint::ptx
