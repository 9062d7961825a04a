#include "analyzer/exec/inputs.h"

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
    if (assignment.contains(input) || ((taintOf(input) & taint) && !unremarkable))
      arguments.push_back({inputs_[input].name, valueOf(input, assignment)});
  }
  return arguments;
}

} // namespace warplint::exec
