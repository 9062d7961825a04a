#include "rewriter/mlir/editor.h"

#include "rewriter/lines.h"

namespace warplint::mlirfix {

std::string spell(mlir::Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

llvm::StringRef textOf(const ir::Module& module, mlir::Operation* op,
                       ByteRange ir::OpText::* part) {
  const ir::OpText* text = module.textOf(op);
  return text ? module.source->slice(text->*part) : std::string_view();
}

ByteRange rangeOf(const ir::Module& module, llvm::StringRef part) {
  const auto begin = static_cast<std::size_t>(part.data() - module.source->text().data());
  return {begin, begin + part.size()};
}

std::string titleOf(mlir::Operation* op) {
  return "`" + op->getName().getStringRef().str() + "`";
}

std::string describe(Place place) {
  if (ir::kindOf(place) == ir::OpKind::Yield)
    return "at the end of " + titleOf(place->getParentOp());
  return "before " + titleOf(place);
}

Fix insertion(const ir::Module& module, Place place, const std::vector<std::string>& operations) {
  Editor editor(module, place);
  std::string names;
  for (const std::string& operation : operations) {
    editor.add(operation);
    names += (names.empty() ? "`" : " and `") + operation.substr(0, operation.find(' ')) + "`";
  }
  return editor.finish("Insert " + names + " " + describe(place));
}

void Editor::goTo(Place place) {
  flush();
  place_ = place;
}

void Editor::add(std::string operation) {
  mlir::Operation* neighbour = module_.textOf(place_) ? place_ : place_->getPrevNode();
  const llvm::StringRef location = textOf(module_, neighbour, &ir::OpText::location);
  lines_.push_back(location.empty() ? std::move(operation) : operation + " " + location.str());
}

std::string Editor::freshName(std::string_view stem) {
  const std::string_view text = module_.source->slice(module_.chunk.range);
  const std::string plain = "%" + std::string(stem);
  std::string name = plain;
  for (unsigned suffix = 0; text.find(name) != text.npos || llvm::is_contained(names_, name);)
    name = plain + "_" + std::to_string(suffix++);
  return names_.emplace_back(name);
}

std::string Editor::define(std::string_view stem, const std::string& operation) {
  std::string name = freshName(stem);
  add(name + " = " + operation);
  return name;
}

std::string Editor::constant(std::int64_t value, mlir::Type type) {
  for (const mlir::Value visible : visibleValues(place_))
    if (visible.getType() == type && constantOf(visible) == value &&
        !module_.nameOf(visible).empty())
      return module_.nameOf(visible);

  const bool isBoolean = type.isInteger(1);
  const std::string literal = !isBoolean ? std::to_string(value) : value ? "true" : "false";
  const std::string operation =
      "arith.constant " + literal + (isBoolean ? "" : " : " + spell(type));
  std::string& name = constants_[operation];
  if (name.empty())
    name = define(isBoolean ? literal : "c" + literal + (type.isIndex() ? "" : "_" + spell(type)),
                  operation);
  return name;
}

void Editor::flush() {
  if (lines_.empty())
    return;
  const SourceText& source = *module_.source;
  if (const ir::OpText* next = module_.textOf(place_))
    edits_.push_back(rewriter::insertBefore(source, next->range.begin, lines_));
  else if (const ir::OpText* previous = module_.textOf(place_->getPrevNode()))
    edits_.push_back(rewriter::insertAfter(source, previous->range, lines_));
  lines_.clear();
  constants_.clear();
}

void Editor::replace(ByteRange range, std::string text) {
  edits_.push_back(rewriter::replace(*module_.source, range, std::move(text)));
}

/// `range` with the rest of its last line, if that is blank or a comment.
ByteRange Editor::linesOf(ByteRange range) const {
  const SourceText& source = *module_.source;
  const std::size_t nextLine = source.lineStart(source.lineOf(range.end - 1) + 1);
  const llvm::StringRef rest = llvm::StringRef(source.slice({range.end, nextLine})).trim();
  if (!rewriter::startsLine(source, range.begin) || !(rest.empty() || rest.starts_with("//")))
    return range;
  return {source.lineStart(source.lineOf(range.begin)), nextLine};
}

void Editor::remove(mlir::Operation* op) {
  replace(linesOf(module_.textOf(op)->range), "");
}

void Editor::move(mlir::Operation* op) {
  const ByteRange lines = linesOf(module_.textOf(op)->range);
  lines_.push_back(llvm::StringRef(module_.source->slice(lines)).trim().str());
  replace(lines, "");
}

void Editor::setAttribute(mlir::Operation* op, std::string_view name, const std::string& value) {
  const ir::OpText& text = *module_.textOf(op);
  const auto existing = std::ranges::find(text.attributes, name, &ir::AttributeText::name);
  if (existing != text.attributes.end())
    return replace(existing->value, value);

  const std::string entry = std::string(name) + " = " + value;
  const llvm::StringRef dictionary = textOf(module_, op, &ir::OpText::dictionary);
  if (!dictionary.empty()) {
    const std::size_t end = rangeOf(module_, dictionary.drop_back().rtrim()).end;
    return replace({end, end}, dictionary.drop_back().rtrim() == "{" ? entry : ", " + entry);
  }
  // A dictionary follows the regions, or else precedes the types.
  std::size_t limit =
      text.location.end > text.location.begin ? text.location.begin : text.range.end;
  if (!text.regions.empty() && text.types.begin < text.regions.back().end)
    limit = text.regions.back().end;
  else if (text.types.end > text.types.begin)
    limit = text.types.begin;
  const llvm::StringRef head = module_.source->slice({text.range.begin, limit});
  const std::size_t end = rangeOf(module_, head.rtrim(": \t\r\n")).end;
  replace({end, end}, " {" + entry + "}");
}

Fix Editor::finish(std::string title, Safety safety) {
  flush();
  return {std::move(title), safety, std::move(edits_)};
}

} // namespace warplint::mlirfix
