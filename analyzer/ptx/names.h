// What each name means at the parser's current place.
#pragma once

#include "analyzer/ptx/lexer.h"
#include "analyzer/ptx/module.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringRef.h>

namespace warplint::ptx {

class Names {
public:
  explicit Names(Module& module) : module_(module) {}

  void enterScope();
  void leaveScope();
  unsigned depth() const { return marks_.size(); }

  /// `operand` is a variable or a function.
  void declare(std::string_view name, Operand operand);
  /// `count` is the N of `%r<N>`, or 0 for a single register. Each element of a vector is a
  /// register of its own, and the whole vector is their group.
  void declareRegisters(std::string_view name, std::uint64_t count, Type type, unsigned elements);

  /// Registers get their numbers in `function` when first looked up, so a declaration of two
  /// billion costs nothing. Unset for a name that is not declared, as a label is not.
  std::optional<Operand> lookUp(std::string_view name, Function& function);
  /// The function of this name that has been declared, if any.
  std::optional<std::uint32_t> findFunction(std::string_view name) const;

private:
  using Members = llvm::DenseMap<std::uint64_t, RegisterId>;
  struct Declaration {
    llvm::StringRef name;
    Operand operand;
    Type type;
    std::uint64_t count = 0;
    unsigned elements = 1;
    /// The declaration that this one hides.
    std::uint32_t hidden = noIndex;
    /// For a family: its registers by their number.
    Members members = Members();
  };
  using Table = llvm::DenseMap<llvm::StringRef, std::uint32_t>;

  Table& tableOf(const Declaration& declaration) {
    return declaration.count ? families_ : singles_;
  }
  void add(Declaration declaration);
  std::optional<Operand> findDeclared(std::string_view name, Function& function);
  Operand specialVector(std::string_view name, Function& function);
  Operand special(std::string_view name);
  Operand reservedShared(std::string_view name);

  Module& module_;
  std::vector<Declaration> declarations_;
  std::vector<std::size_t> marks_;
  Table singles_;
  Table families_;
  Table specials_;
  /// In `Module::variables`, once it is used.
  std::uint32_t reserved_ = noIndex;
};

} // namespace warplint::ptx
