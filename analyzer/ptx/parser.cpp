#include "analyzer/ptx/parser.h"

#include "analyzer/exec/analysis.h"
#include "analyzer/ptx/body_parser.h"

namespace warplint::ptx {
namespace {

class ModuleParser {
public:
  explicit ModuleParser(std::string_view text) : lexer_(text) {}

  Module run() {
    if (lexer_.peek().text != ".version")
      lexer_.failExpecting("'.version', with which PTX starts");
    while (lexer_.peek().kind != Token::Kind::End)
      parseTopLevel();
    return std::move(module_);
  }

private:
  void parseTopLevel() {
    if (lexer_.takeIf(';'))
      return;
    if (lexer_.peek().kind != Token::Kind::Directive)
      lexer_.failExpecting("a directive");
    const std::string_view directive = lexer_.peek().text;
    if (directive == ".entry" || directive == ".func")
      parseFunction();
    else if (directive == ".file")
      bodies_.parseFile();
    else if (directive == ".pragma" || directive == ".alias")
      bodies_.skipStatement();
    else if (directive != ".reg" && startsDeclaration(directive))
      bodies_.parseDeclaration();
    else
      parseSimpleDirective(lexer_.take());
  }

  void parseSimpleDirective(const Token& directive) {
    const std::string_view name = directive.text;
    if (name == ".version") {
      module_.version = lexer_.expect(Token::Kind::Number, "a version").text;
    } else if (name == ".target") {
      module_.target = lexer_.expect(Token::Kind::Word, "a target").text;
      while (lexer_.takeIf(','))
        lexer_.expect(Token::Kind::Word, "an option of the target");
    } else if (name == ".address_size") {
      lexer_.expectInteger("an address size");
    } else if (name == ".section") {
      lexer_.take();
      lexer_.skipFlatBlock();
    } else if (name != ".visible" && name != ".extern" && name != ".weak" && name != ".common") {
      skipUnknownDirective(directive);
    } else if (lexer_.peek().kind != Token::Kind::Directive) {
      lexer_.failExpecting("a declaration");
    }
  }

  /// Nothing at this level runs, so what a later ISA adds here can be passed over. What looks like
  /// a function is refused, since it may be a kernel with a slip in its `.entry`.
  void skipUnknownDirective(const Token& directive) {
    const auto startsStatement = [](const Token& token) {
      return token.is('{') || token.text == ".entry" || token.text == ".func" ||
             startsDeclaration(token.text);
    };
    while (lexer_.isOnSameLine() && !startsStatement(lexer_.peek()))
      if (lexer_.take().is('('))
        throw exec::ReadError(directive.offset,
                              "unknown directive '" + std::string(directive.text) + "'");
    if (lexer_.peek().is('{'))
      lexer_.skipNestedBlock();
  }

  void parseFunction() {
    Function function{.isKernel = lexer_.take().text == ".entry"};
    if (lexer_.peek().text == ".attribute")
      skipAttribute();
    // The function's own name must outlive the scope of its results, which come before it.
    const std::uint32_t id = declareFunction();
    names_.enterScope();
    function.results = parseParameters(function);
    const Token name = lexer_.expect(Token::Kind::Word, "the function's name");
    function.name = name.text;
    function.nameRange = name.range();
    function.parameters = parseParameters(function);
    parseLaunchDirectives(function);
    if (!lexer_.takeIf(';'))
      bodies_.parseBody(function);
    names_.leaveScope();
    // A second definition is another file's, pasted behind the first.
    if (!module_.functions[id].isDefined())
      module_.functions[id] = std::move(function);
    else if (function.isDefined())
      module_.functions.push_back(std::move(function));
  }

  void skipAttribute() {
    lexer_.take();
    skipParenthesised(lexer_);
  }

  std::uint32_t declareFunction() {
    Lexer ahead = lexer_;
    skipParenthesised(ahead);
    const std::string_view name = ahead.expect(Token::Kind::Word, "the function's name").text;
    if (const auto known = names_.findFunction(name))
      return *known;
    const auto id = static_cast<std::uint32_t>(module_.functions.size());
    module_.functions.emplace_back();
    names_.declare(name, {.kind = Operand::Kind::Function, .id = id});
    return id;
  }

  std::vector<Operand> parseParameters(Function& function) {
    std::vector<Operand> parameters;
    if (!lexer_.takeIf('(') || lexer_.takeIf(')'))
      return parameters;
    do {
      const std::size_t offset = lexer_.peek().offset;
      const std::string_view name = bodies_.parseDeclarator(parseDeclarationHead(lexer_));
      const auto parameter = names_.lookUp(name, function);
      if (!parameter || (parameter->kind > Operand::Kind::Variable &&
                         (function.isKernel || parameter->kind != Operand::Kind::Group)))
        throw exec::ReadError(offset, "a parameter must be one variable or register");
      parameters.push_back(*parameter);
    } while (lexer_.takeIf(','));
    lexer_.expect(')');
    return parameters;
  }

  void parseLaunchDirectives(Function& function) {
    while (lexer_.peek().kind == Token::Kind::Directive) {
      const std::string_view name = lexer_.peek().text;
      if (name == ".pragma") {
        bodies_.skipStatement();
        continue;
      }
      lexer_.take();
      const Dim3 shape = parseShape();
      while (lexer_.peek().kind == Token::Kind::String || lexer_.peek().is(',') ||
             lexer_.peek().kind == Token::Kind::Number)
        lexer_.take();
      if (name == ".reqntid")
        function.requiredThreads = shape;
      else if (name == ".maxntid")
        function.maxThreads = shape;
      else if (name == ".reqnctapercluster")
        function.requiredCluster = shape;
      else if (name == ".maxnreg")
        function.maxRegisters = shape.x;
      else if (name == ".minnctapersm")
        function.minCtasPerSm = shape.x;
    }
  }

  Dim3 parseShape() {
    constexpr std::uint64_t largest = 1 << 20;
    Dim3 shape;
    for (unsigned* extent : {&shape.x, &shape.y, &shape.z}) {
      if (lexer_.peek().kind != Token::Kind::Number)
        break;
      *extent = std::min(lexer_.expectInteger("a size"), largest);
      if (!lexer_.takeIf(','))
        break;
    }
    return shape;
  }

  Lexer lexer_;
  Module module_;
  Names names_{module_};
  BodyParser bodies_{lexer_, module_, names_};
};

} // namespace

Module parse(std::string_view text) {
  return ModuleParser(text).run();
}

} // namespace warplint::ptx
