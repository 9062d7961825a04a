// Applies a function of integers to each lane's operands, or once if they are uniform.
#pragma once

#include "analyzer/ptx/run/step.h"

namespace warplint::ptx {

/// Reads the low bits of a register as a number of one type.
class Width {
public:
  explicit Width(Type type)
      : spare_(type.bits == 0 || type.bits >= 64 ? 0 : 64 - type.bits),
        isSigned_(type.kind == Type::Kind::Signed) {}

  unsigned bits() const { return 64 - spare_; }
  bool isSigned() const { return isSigned_; }
  std::uint64_t cut(std::uint64_t value) const { return value << spare_ >> spare_; }
  std::int64_t signExtend(std::uint64_t value) const {
    return static_cast<std::int64_t>(value << spare_) >> spare_;
  }
  std::uint64_t extend(std::uint64_t value) const {
    return isSigned_ ? signExtend(value) : cut(value);
  }
  bool less(std::uint64_t a, std::uint64_t b) const {
    return isSigned_ ? signExtend(a) < signExtend(b) : cut(a) < cut(b);
  }

private:
  unsigned spare_;
  bool isSigned_;
};

template <typename Function, typename... Sources>
void applyToLanes(const Step& step, unsigned part, Function function, const Sources&... sources) {
  const Taint taint = (sources.taint() | ...);
  if ((sources.isUniform() && ...) || std::has_single_bit(step.lanes)) {
    const unsigned lane = step.firstLane();
    return step.write(part, function(sources[lane]...), taint);
  }
  LaneArray results;
  for (unsigned lane = 0; lane < sync::warpSize; ++lane)
    results[lane] = function(sources[lane]...);
  step.write(part, results, taint);
}

/// The result is argument 0, and the `Count` sources follow it.
template <unsigned Count, typename Function> void lanewise(const Step& step, Function function) {
  [&]<unsigned... Index>(std::integer_sequence<unsigned, Index...>) {
    applyToLanes(step, 0, function, step.read(Index + 1)...);
  }(std::make_integer_sequence<unsigned, Count>());
}

} // namespace warplint::ptx
