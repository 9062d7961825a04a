// Reads C declarations, and lays out their types as a 64-bit CUDA target does.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

namespace warplint::tools {

struct CType {
  enum class Kind { Integer, Real, Pointer, Array, Struct, Union };
  struct Member {
    /// Empty for an anonymous struct or union.
    llvm::StringRef name;
    std::uint64_t offset = 0;
    const CType* type = nullptr;
  };

  Kind kind = Kind::Integer;
  std::uint64_t bytes = 0;
  std::uint64_t alignment = 1;
  llvm::StringRef tag;
  /// Without bit-fields.
  std::vector<Member> members;
  const CType* element = nullptr;
  /// 0 for an array of no stated size.
  std::uint64_t count = 0;
};

struct CVariable {
  llvm::StringRef name;
  /// Null if its layout is not known.
  const CType* type = nullptr;
};

/// A type's definition is read when it is first needed, since a file may have many thousands.
class CTypes {
public:
  /// `text` must outlive it. Its outermost declarations each start a line.
  explicit CTypes(llvm::StringRef text);

  /// Reads the declaration that `text` starts with.
  CVariable variable(llvm::StringRef text);
  /// Reads the parameters that `text` starts with, up to the closing parenthesis.
  std::vector<CVariable> parameters(llvm::StringRef text);

private:
  class Reader;

  const CType* add(CType type) { return &types_.emplace_back(std::move(type)); }
  const CType* named(llvm::StringRef name, bool isTag);
  const CType* vectorType(llvm::StringRef tag);

  /// Where each is defined, and its type once that is known.
  struct Definition {
    llvm::StringRef text;
    std::optional<const CType*> type;
  };
  llvm::StringMap<Definition> tags_;
  llvm::StringMap<Definition> typedefs_;
  std::deque<CType> types_;
  unsigned depth_ = 0;
};

} // namespace warplint::tools
