#include "analyzer/mlir/model/module.h"

#include "analyzer/mlir/model/operations.h"

#include <llvm/ADT/DenseSet.h>

namespace warplint::ir {
namespace {

/// Innermost first.
std::vector<SourcePosition> framesOf(mlir::Location location, Flavour flavour) {
  // Locations share their parts, so a short text can spell a very long chain.
  constexpr unsigned mostSteps = 512;
  std::vector<SourcePosition> frames;
  llvm::SmallVector<mlir::Location> pending{location};
  for (unsigned step = 0; step < mostSteps && !pending.empty(); ++step) {
    const mlir::Location next = pending.pop_back_val();
    if (const auto call = mlir::dyn_cast<mlir::CallSiteLoc>(next)) {
      pending.append({call.getCaller(), call.getCallee()});
    } else if (const auto named = mlir::dyn_cast<mlir::NameLoc>(next)) {
      pending.push_back(named.getChildLoc());
    } else if (const auto fused = mlir::dyn_cast<mlir::FusedLoc>(next)) {
      if (!fused.getLocations().empty())
        pending.push_back(fused.getLocations().front());
    } else if (const auto file = mlir::dyn_cast<mlir::FileLineColRange>(next)) {
      // Triton passes on Python's columns, which start at 0.
      const unsigned column = file.getStartColumn() + (flavour == Flavour::Triton ? 1 : 0);
      if (file.getStartLine() > 0)
        frames.push_back({file.getFilename().str(), file.getStartLine(), std::max(column, 1U)});
    }
  }
  return frames;
}

bool isMarkedKernel(mlir::Operation* function) {
  return function->hasAttr("gpu.kernel") || function->hasAttr("nvvm.kernel") ||
         function->hasAttr("kernel");
}

bool isPrivate(mlir::Operation* function) {
  const auto visibility = function->getAttrOfType<mlir::StringAttr>("sym_visibility");
  return visibility && visibility != "public";
}

} // namespace

const OpText* Module::textOf(mlir::Operation* op) const {
  const auto found = texts.find(op);
  return found == texts.end() ? nullptr : &found->second;
}

std::string Module::nameOf(mlir::Value value) const {
  const auto result = mlir::dyn_cast<mlir::OpResult>(value);
  if (!result)
    return std::string(source->slice(argumentNames.lookup(value)));
  const OpText* text = textOf(result.getOwner());
  if (!text)
    return {};
  unsigned number = result.getResultNumber();
  for (const ByteRange& name : text->results) {
    llvm::StringRef rest = source->text().substr(name.end);
    unsigned count = 1;
    if (rest.consume_front(":") && rest.consumeInteger(10, count))
      count = 1;
    if (number < count)
      return std::string(source->slice(name)) + (count > 1 ? "#" + std::to_string(number) : "");
    number -= count;
  }
  return {};
}

exec::Site Module::siteOf(mlir::Operation* op) const {
  while (!textOf(op) && op->getParentOp())
    op = op->getParentOp();
  exec::Site site{{chunk.range.begin, chunk.range.begin},
                  op->getName().getStringRef().str(),
                  framesOf(op->getLoc(), chunk.flavour)};
  const OpText* text = textOf(op);
  if (!text)
    return site;
  site.range = text->range;
  if (text->location.end > text->location.begin)
    site.range.end = text->location.begin;
  llvm::StringRef shown = source->slice(site.range);
  if (op->getNumRegions() > 0)
    shown = shown.split('\n').first.rtrim(" \r({");
  site.range.end = site.range.begin + shown.rtrim().size();
  return site;
}

std::vector<mlir::Operation*> Module::functions() const {
  std::vector<mlir::Operation*> found;
  root.get()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
    if (kindOf(op) != OpKind::Function)
      return mlir::WalkResult::advance();
    if (!op->getRegion(0).empty())
      found.push_back(op);
    return mlir::WalkResult::skip();
  });
  return found;
}

std::vector<mlir::Operation*> Module::kernels() const {
  std::vector<mlir::Operation*> found;
  if (chunk.flavour == Flavour::Upstream) {
    root.get()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* op) {
      const bool hasBody = op->getNumRegions() > 0 && !op->getRegion(0).empty();
      if (hasBody && (isMarkedKernel(op) || op->getName().getStringRef() == "gpu.launch"))
        found.push_back(op);
    });
    if (!found.empty())
      return found;
  }
  llvm::DenseSet<mlir::Operation*> called;
  root.get()->walk([&](mlir::Operation* op) {
    if (kindOf(op) == OpKind::Call)
      called.insert(calleeOf(op));
  });
  for (mlir::Operation* function : functions())
    if (!called.contains(function) || !isPrivate(function))
      found.push_back(function);
  return found;
}

} // namespace warplint::ir
