#include "tools/common/launch_values.h"

#include "core/c_expression.h"
#include "core/hardware.h"
#include "tools/common/failure.h"
#include "tools/common/nearest.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/GlobPattern.h>

#include <array>

namespace warplint::tools {
namespace {

std::string quoted(std::string_view text) {
  return "'" + std::string(text) + "'";
}

/// Decimal, or hexadecimal after "0x". A leading zero does not mean octal.
template <typename Integer> bool parseInteger(llvm::StringRef text, Integer& value) {
  text = text.trim();
  return !text.getAsInteger(text.contains_insensitive("0x") ? 0 : 10, value);
}

Dim3 parseShape(std::string_view text, unsigned most, const std::string& unit) {
  llvm::SmallVector<llvm::StringRef, 3> parts;
  llvm::StringRef(text).split(parts, ',');
  std::array<std::uint16_t, 3> sizes{1, 1, 1};
  for (std::size_t axis = 0; axis < parts.size(); ++axis)
    if (axis >= sizes.size() || !parseInteger(parts[axis], sizes[axis]) || sizes[axis] == 0)
      throw Failure(quoted(text) + " is no shape: give X[,Y[,Z]], each from 1 to " +
                    std::to_string(most));
  const Dim3 shape{sizes[0], sizes[1], sizes[2]};
  if (shape.count() > most)
    throw Failure(quoted(text) + " is " + std::to_string(shape.count()) + " " + unit +
                  ", and the most is " + std::to_string(most));
  return shape;
}

} // namespace

Dim3 parseThreads(std::string_view text) {
  return parseShape(text, mostThreads, "threads in a block");
}

Dim3 parseCluster(std::string_view text) {
  return parseShape(text, mostCtas, "CTAs in a cluster");
}

Dim3 parseGrid(std::string_view text) {
  constexpr std::array<std::uint32_t, 3> most{(1U << 31) - 1, 65535, 65535};
  llvm::SmallVector<llvm::StringRef, 3> parts;
  llvm::StringRef(text).split(parts, ',');
  std::array<std::uint32_t, 3> sizes{1, 1, 1};
  for (std::size_t axis = 0; axis < parts.size(); ++axis)
    if (axis >= sizes.size() || !parseInteger(parts[axis], sizes[axis]) || sizes[axis] == 0 ||
        sizes[axis] > most[axis])
      throw Failure(quoted(text) + " is no grid: give X[,Y[,Z]], with X from 1 to " +
                    std::to_string(most[0]) + " and the others to " + std::to_string(most[1]));
  return {sizes[0], sizes[1], sizes[2]};
}

std::uint64_t parseSharedBytes(std::string_view text) {
  std::uint32_t bytes = 0;
  if (!parseInteger(text, bytes))
    throw Failure(quoted(text) + " is no number of bytes");
  return bytes;
}

PinnedParam parseParam(std::string_view text) {
  const auto [place, value] = llvm::StringRef(text).rsplit('=');
  const auto [name, offset] = place.split('+');
  PinnedParam param{name.trim().str()};
  if (param.name.empty() || value.empty() ||
      (place.contains('+') && !parseInteger(offset, param.offset)))
    throw Failure(quoted(text) + " does not pin an argument: give NAME[+OFFSET]=VALUE");
  if (std::uint64_t bits = 0; parseInteger(value, bits))
    param.value = static_cast<std::int64_t>(bits);
  else if (!parseInteger(value, param.value))
    throw Failure(quoted(value) + " is no 64-bit integer");
  return param;
}

ParamName parseParamName(std::string_view text) {
  const auto [place, name] = llvm::StringRef(text).split('=');
  const auto [position, offset] = place.split('+');
  ParamName param{.name = name.trim().str()};
  if (param.name.empty() || !parseInteger(position, param.position) ||
      (place.contains('+') && !parseInteger(offset, param.offset)))
    throw Failure(quoted(text) + " does not name an argument: give POSITION[+OFFSET]=NAME");
  return param;
}

std::string parseAssumption(std::string_view text) {
  try {
    return CExpression::parse(text).text();
  } catch (const CExpressionError& error) {
    throw Failure("column " + std::to_string(error.column()) + " of " + quoted(text) + ": " +
                  error.what());
  }
}

std::string parseTarget(std::string_view text) {
  constexpr unsigned oldest = 70;
  constexpr unsigned newest = 199;
  llvm::StringRef rest = text;
  unsigned number = 0;
  if (!rest.consume_front("sm_") || rest.consumeInteger(10, number) || number < oldest ||
      number > newest || !(rest.empty() || rest == "a" || rest == "f"))
    throw Failure(unknownName("target", text, {"sm_80", "sm_90", "sm_90a", "sm_100", "sm_100a"}));
  return std::string(text);
}

IrStage parseIrStage(std::string_view text) {
  constexpr std::array stages{IrStage::Auto, IrStage::Scheduled, IrStage::Final, IrStage::Explicit};
  return stages[choose("stage", text, {"auto", "scheduled", "final", "explicit"})];
}

std::string parseGlob(std::string_view text) {
  if (!llvm::expectedToOptional(llvm::GlobPattern::create(text)))
    throw Failure(quoted(text) + " is no glob: check its brackets and backslashes");
  return std::string(text);
}

} // namespace warplint::tools
