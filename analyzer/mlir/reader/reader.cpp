#include "analyzer/mlir/reader/reader.h"

#include "analyzer/mlir/reader/dialects.h"
#include "analyzer/mlir/reader/foreign.h"
#include "analyzer/mlir/reader/markup.h"
#include "analyzer/mlir/reader/triton_parser.h"
#include "analyzer/mlir/reader/well_formed.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <mlir/IR/AsmState.h>
#include <mlir/IR/DialectRegistry.h>
#include <mlir/IR/Verifier.h>

namespace warplint::ir {
namespace {

constexpr llvm::StringLiteral bufferName = "<warplint input>";

/// Reads upstream dialects with MLIR's parser, and keeps the positions that it reports.
class UpstreamReader {
public:
  explicit UpstreamReader(Module& module)
      : module_(module), text_(blankMarkup(module.source->slice(module.chunk.range))) {}

  void read() {
    mlir::MLIRContext* context = module_.context.get();
    mlir::DialectRegistry registry;
    registerUpstreamDialects(registry);
    context->appendDialectRegistry(registry);
    allowForeignElements(context);
    const mlir::ScopedDiagnosticHandler handler(context, [&](mlir::Diagnostic& diagnostic) {
      if (!error_ && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
        error_.emplace(diagnostic.getLocation(), diagnostic.str());
    });

    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(text_, bufferName), {});
    module_.root = mlir::ModuleOp::create(mlir::UnknownLoc::get(context));
    mlir::AsmParserState positions;
    const mlir::ParserConfig config(context, /*verifyAfterParse=*/false);
    if (mlir::failed(
            mlir::parseAsmSourceFile(sources, module_.root->getBody(), config, &positions)))
      fail();
    keepPositions(positions);
    if (mlir::failed(mlir::verify(*module_.root)))
      fail();
    forgetOwnLocations();
    refuseHiddenKernels();
  }

private:
  ByteRange rangeOf(llvm::SMRange range) const {
    const auto offset = [&](llvm::SMLoc position) {
      return module_.chunk.range.begin + (position.getPointer() - text_.data());
    };
    return {offset(range.Start), offset(range.End)};
  }

  void keepPositions(const mlir::AsmParserState& positions) {
    for (const mlir::AsmParserState::OperationDefinition& definition : positions.getOpDefs()) {
      if (!definition.loc.isValid())
        continue;
      OpText& text = module_.texts[definition.op];
      text.name = rangeOf(definition.loc);
      text.range = rangeOf(definition.scopeLoc);
      for (const auto& group : definition.resultGroups)
        text.results.push_back(rangeOf(group.definition.loc));
      if (!text.results.empty())
        text.range.begin = text.results.front().begin;
    }
    for (const mlir::AsmParserState::BlockDefinition& block : positions.getBlockDefs())
      for (auto [value, name] : llvm::zip(block.block->getArguments(), block.arguments))
        if (name.loc.isValid())
          module_.argumentNames[value] = rangeOf(name.loc);
  }

  /// The parser locates an operation with no `loc(...)` in the input, which is no source line.
  void forgetOwnLocations() {
    module_.root->walk([&](mlir::Operation* op) {
      const auto position = mlir::dyn_cast<mlir::FileLineColLoc>(op->getLoc());
      if (position && position.getFilename() == bufferName)
        op->setLoc(mlir::UnknownLoc::get(op->getContext()));
    });
  }

  /// In the generic form, an unknown operation may be a function or a launch, and nothing says so.
  void refuseHiddenKernels() const {
    if (!module_.kernels().empty())
      return;
    mlir::Operation* outermost = nullptr;
    module_.root.get()->walk([&](mlir::Operation* op) {
      outermost = !op->isRegistered() && op->getNumRegions() > 0 ? op : outermost;
    });
    if (outermost)
      throw ForeignSyntax(module_.siteOf(outermost).range.begin, "this operation is not known",
                          outermost->getName().getDialectNamespace().str());
  }

  std::size_t offsetOf(mlir::Location location) const {
    const std::size_t start = module_.chunk.range.begin;
    const auto position = mlir::dyn_cast<mlir::FileLineColLoc>(location);
    if (position && position.getFilename() == bufferName) {
      const unsigned line = module_.source->lineOf(start) + position.getLine() - 1;
      return std::min(module_.source->lineStart(line) + position.getColumn() - 1,
                      module_.chunk.range.end);
    }
    std::size_t first = module_.chunk.range.end;
    for (const auto& [op, text] : module_.texts)
      if (op->getLoc() == location)
        first = std::min(first, text.range.begin);
    return first == module_.chunk.range.end ? start : first;
  }

  [[noreturn]] void fail() const {
    if (!error_)
      throw exec::ReadError(module_.chunk.range.begin, "MLIR's parser refused this input");
    const std::size_t offset = offsetOf(error_->first);
    const std::string dialect =
        foreignDialectIn(error_->second, module_.source->line(module_.source->lineOf(offset)),
                         module_.context->getDialectRegistry());
    if (!dialect.empty())
      throw ForeignSyntax(offset, error_->second, dialect);
    throw exec::ReadError(offset, error_->second);
  }

  Module& module_;
  /// A copy, since MLIR's lexer needs a NUL at the end.
  const std::string text_;
  std::optional<std::pair<mlir::Location, std::string>> error_;
};

bool holdsSchedule(mlir::Operation* op) {
  if (kindOf(op) == OpKind::For && op->hasAttr("ttg.partition.stages"))
    return true;
  mlir::Operation* parent = op->getParentOp();
  return parent && kindOf(parent) == OpKind::For && op->hasAttr("loop.stage");
}

} // namespace

Module readModule(const SourceText& source, const Chunk& chunk) {
  // For upstream IR too: MLIR's parser has no bound on nesting.
  const Tokens tokens(source.text(), chunk.range);
  Module module(source, chunk);
  module.context = std::make_unique<mlir::MLIRContext>(mlir::MLIRContext::Threading::DISABLED);
  module.context->allowUnregisteredDialects();
  module.context->printOpOnDiagnostic(false);
  // A failed parse shows in its result. Unhandled, it would also be printed.
  module.context->getDiagEngine().registerHandler([](mlir::Diagnostic&) {});
  if (chunk.flavour == Flavour::Upstream) {
    UpstreamReader(module).read();
  } else {
    TritonParser(tokens, module).parse();
    checkWellFormed(module);
  }
  return module;
}

IrStage stageOf(const Module& module, IrStage requested) {
  if (requested != IrStage::Auto)
    return requested;
  if (module.chunk.stage != IrStage::Auto)
    return module.chunk.stage;
  const mlir::WalkResult found = module.root.get()->walk([](mlir::Operation* op) {
    return holdsSchedule(op) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  });
  return found.wasInterrupted() ? IrStage::Scheduled : IrStage::Final;
}

} // namespace warplint::ir
