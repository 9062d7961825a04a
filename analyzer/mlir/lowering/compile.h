// Turns an isolated kernel into PTX, unoptimised and with the lines of its locations.
#pragma once

#include <string>
#include <string_view>

namespace warplint::ir {

/// An operation with no results that keeps its operands from being removed as dead.
constexpr std::string_view keepOperation = "warplint.keep";
/// An operation whose one result is data, which may differ between threads.
constexpr std::string_view dataOperation = "warplint.data";
/// An attribute of the entry: for each parameter that is passed by value, its position and its
/// type. The lowering of a `gpu.func` would drop that from the parameter itself.
constexpr std::string_view byValueAttribute = "warplint.by_value";

struct Compiled {
  /// Empty if the kernel could not be lowered.
  std::string ptx;
  /// Then why not, and the line of the location at fault; 0 if there is none.
  std::string error;
  unsigned line = 0;
};

/// `text` is a module that holds one `gpu.module`.
///
/// LLVM's back end takes three times as long to start as all the rest of `warplint`. So that
/// command has its own definition, which has `warplint-rewrite` run this one, and keeps it out of
/// the link.
Compiled compileToPtx(std::string_view text);

} // namespace warplint::ir
