// Picks, among all the trials of a search, the few to check for races.
#pragma once

#include "analyzer/exec/search.h"

#include <deque>

namespace warplint::exec {

/// Whether `a` ended better, reached more or went deeper.
bool isDeeper(const Trial& a, const Trial& b);

std::vector<ChosenTrial> chooseTrials(const std::deque<Trial>& trials, const Inputs& inputs);

} // namespace warplint::exec
