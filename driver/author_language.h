// The language that a kernel was written in, and advice in its words.
#pragma once

#include "analyzer/exec/analysis.h"

#include <string>

namespace warplint::driver {

/// `Ir` is for PTX and MLIR with no source behind them.
enum class AuthorLanguage { Ir, Cuda, Gluon, Triton, CuteDsl, TileLang };

AuthorLanguage authorLanguageOf(const exec::KernelAnalysis& kernel, const Options& options);

/// Replaces the instructions that a rule's `advice` names by the calls that give them.
/// `isAcrossCtas` says that only a cluster's barrier can order the accesses.
std::string inAuthorsWords(std::string advice, AuthorLanguage language, bool isAcrossCtas);

} // namespace warplint::driver
