#include "analyzer/exec/inputs.h"

#include <bit>
#include <cmath>

namespace warplint::exec {
namespace {

/// Small enough to index any real table, large enough for lanes to differ.
constexpr std::int64_t initialSpread = 32;

} // namespace

Inputs::Inputs()
    : inputs_{{"least value in memory", Input::Kind::Index, 0},
              {"spread of values in memory", Input::Kind::Size, initialSpread}} {}

std::int64_t Inputs::valueOf(InputId input, const Assignment& assignment) const {
  const auto found = assignment.find(input);
  return found == assignment.end() ? inputs_[input].initial : found->second;
}

std::vector<InputId> Inputs::freeIn(Taint taint) const {
  std::vector<InputId> result;
  for (InputId input = 0; input < inputs_.size(); ++input)
    if ((taintOf(input) & taint) && inputs_[input].kind != Input::Kind::Pinned)
      result.push_back(input);
  return result;
}

std::vector<Argument> Inputs::describe(Taint taint, const Assignment& assignment) const {
  std::vector<Argument> arguments;
  for (InputId input = 0; input < inputs_.size(); ++input) {
    const bool unremarkable = inputs_[input].kind == Input::Kind::Pointer ||
                              inputs_[input].kind == Input::Kind::Real || input <= dataSpread;
    if (!assignment.contains(input) && (!(taintOf(input) & taint) || unremarkable))
      continue;
    Argument& argument = arguments.emplace_back(inputs_[input].name, valueOf(input, assignment));
    if (inputs_[input].kind != Input::Kind::Real)
      continue;
    const double real = inputs_[input].bits == 64
                            ? std::bit_cast<double>(argument.value)
                            : std::bit_cast<float>(static_cast<std::uint32_t>(argument.value));
    argument.real = real;
    argument.value = std::abs(real) < 0x1p62 ? static_cast<std::int64_t>(real) : 0;
  }
  return arguments;
}

} // namespace warplint::exec
