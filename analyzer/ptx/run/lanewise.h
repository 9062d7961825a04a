// Applies a function of integers to each lane's operands, or once if they are uniform.
#pragma once

#include "analyzer/ptx/run/step.h"
#include "analyzer/sync/vectorised.h"

#include <llvm/Support/MathExtras.h>

namespace warplint::ptx {

/// Reads the low bits of a register as a number of one type. It masks and never shifts: a shift by
/// a variable is slow on x86, and AVX2 has no signed one for 64 bits.
class Width {
public:
  explicit Width(Type type)
      : mask_(llvm::maskTrailingOnes<std::uint64_t>(type.bits == 0 || type.bits > 64 ? 64
                                                                                     : type.bits)),
        sign_(type.kind == Type::Kind::Signed ? topBit() : 0) {}

  unsigned bits() const { return std::bit_width(mask_); }
  bool isSigned() const { return sign_ != 0; }
  std::uint64_t cut(std::uint64_t value) const { return value & mask_; }
  std::int64_t signExtend(std::uint64_t value) const {
    return static_cast<std::int64_t>((cut(value) ^ topBit()) - topBit());
  }
  std::uint64_t extend(std::uint64_t value) const { return (cut(value) ^ sign_) - sign_; }
  bool less(std::uint64_t a, std::uint64_t b) const { return (cut(a) ^ sign_) < (cut(b) ^ sign_); }

private:
  std::uint64_t topBit() const { return mask_ ^ mask_ >> 1; }

  std::uint64_t mask_;
  /// The sign bit, or 0 if the type has none.
  std::uint64_t sign_;
};

template <typename Function, typename... Sources>
[[gnu::always_inline]] inline LaneArray mapLanes(Function function, const Sources*... sources) {
  LaneArray results;
  for (unsigned lane = 0; lane < sync::warpSize; ++lane)
    results[lane] = function(sources[lane]...);
  return results;
}

/// `function` should capture by value, or the compiler cannot vectorise it.
template <typename Function, typename... Sources>
[[gnu::always_inline]] inline void applyToLanes(const Step& step, unsigned part, Function function,
                                                Sources... sources) {
  const Taint taint = (sources.taint() | ...);
  if ((sources.isUniform() && ...) || std::has_single_bit(step.lanes)) {
    const unsigned lane = step.firstLane();
    return step.write(part, function(sources[lane]...), taint);
  }
  sync::vectorised([&step, part, function, taint, sources...] {
    std::array<LaneArray, sizeof...(sources)> scratch;
    LaneArray* next = scratch.data();
    const std::array values{sources.spread(*next++)...};
    const auto mapAll = [&](auto... each) { return mapLanes(function, each...); };
    step.write(part, std::apply(mapAll, values), taint);
  });
}

/// For an instruction with two results, which `function` gives for a lane. Neither is written
/// before both are known, since either may also be a source.
template <typename Function> void writeTwo(const Step& step, Taint taint, Function function) {
  LaneArray first{};
  LaneArray second{};
  for (const unsigned lane : sync::LanesOf(step.lanes))
    std::tie(first[lane], second[lane]) = function(lane);
  step.write(0, first, taint);
  step.write(1, second, taint);
}

/// The result is argument 0, and the `Count` sources follow it.
template <unsigned Count, typename Function>
[[gnu::always_inline]] inline void lanewise(const Step& step, Function function) {
  if constexpr (Count == 1)
    applyToLanes(step, 0, function, step.read(1));
  else if constexpr (Count == 2)
    applyToLanes(step, 0, function, step.read(1), step.read(2));
  else if constexpr (Count == 3)
    applyToLanes(step, 0, function, step.read(1), step.read(2), step.read(3));
  else
    applyToLanes(step, 0, function, step.read(1), step.read(2), step.read(3), step.read(4));
}

} // namespace warplint::ptx
