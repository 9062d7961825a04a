#include "rewriter/cuda/same_work.h"

#include "rewriter/cuda/tokens.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <utility>

namespace warplint::rewriter::cuda {
namespace {

using ptx::Op;

bool isAccess(const ptx::Instruction& instruction) {
  const Op op = instruction.op;
  if (ptx::isPlainMemory(op))
    return instruction.opcode->space != ptx::Space::Param &&
           instruction.opcode->space != ptx::Space::Local;
  return ptx::isOnChipAccess(op) ||
         llvm::is_contained({Op::StAsync, Op::RedAsync, Op::BulkCopy, Op::BulkTensor, Op::Call},
                            op);
}

/// The braces and semicolons of `code`.
std::string punctuationOf(std::string_view code) {
  std::string marks;
  for (const ByteRange token : tokenize(code))
    if (llvm::StringRef("{};").contains(code[token.begin]))
      marks += code[token.begin];
  return marks;
}

} // namespace

Census accessesOf(const ptx::Code& code,
                  const std::function<std::string(const std::vector<SourcePosition>&)>& nameOf) {
  Census census;
  for (const ptx::Function& function : code.module().functions)
    for (const auto [id, instruction] : llvm::enumerate(function.instructions))
      if (isAccess(instruction)) {
        const ptx::Body& body = code.bodyOf(function);
        ++census[std::string(function.name) + " " + std::string(instruction.opcode->spelling) +
                 " " + nameOf(code.module().framesOf(instruction)) + " " +
                 std::to_string(body.loopDepthOf(body.flow.blockOf(id)))];
      }
  return census;
}

bool mayRegroup(const Patch& patch, const FileLookup& originals) {
  return llvm::any_of(patch.edits(), [&](const Edit& edit) {
    const std::string marks = punctuationOf(edit.text);
    return marks.find_first_of("{}") != std::string::npos ||
           (!marks.empty() && !originals(edit.file)->conditionals.followsStatement(edit.offset));
  });
}

Patch skeletonOf(const Patch& patch, const FileLookup& originals) {
  std::vector<Edit> edits = patch.edits();
  for (Edit& edit : edits) {
    // An `assert` compiles its line's number into the code.
    const bool addsLines = edit.text.find('\n') != std::string::npos;
    edit.text = punctuationOf(edit.text);
    if (addsLines)
      edit.text +=
          "\n#line " + std::to_string(originals(edit.file)->text.lineOf(edit.offset)) + "\n";
  }
  return Patch::of(std::move(edits)).value_or(Patch());
}

bool haveSameInstructions(const ptx::Code& one, const ptx::Code& other) {
  const auto areSame = [&](const ptx::Function& left, const ptx::Function& right) {
    const auto textIn = [](const ptx::Code& code) {
      return [&](const ptx::Instruction& instruction) {
        return code.source().slice(instruction.range);
      };
    };
    return left.name == right.name &&
           std::ranges::equal(left.instructions, right.instructions, {}, textIn(one),
                              textIn(other)) &&
           std::ranges::equal(left.labels, right.labels, {}, &ptx::Label::before,
                              &ptx::Label::before);
  };
  return std::ranges::equal(one.module().functions, other.module().functions, areSame);
}

} // namespace warplint::rewriter::cuda
