// The values of the launch flags, as the command line and the configuration spell them. Every
// function throws `Failure` for a value that is malformed or that no GPU would take.
#pragma once

#include "warplint/options.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace warplint::tools {

/// "X[,Y[,Z]]"
Dim3 parseThreads(std::string_view text);
/// "X[,Y[,Z]]"
Dim3 parseCluster(std::string_view text);
/// "X[,Y[,Z]]"
Dim3 parseGrid(std::string_view text);
std::uint64_t parseSharedBytes(std::string_view text);
/// "NAME[+OFFSET]=VALUE"
PinnedParam parseParam(std::string_view text);
/// "POSITION[+OFFSET]=NAME"
ParamName parseParamName(std::string_view text);
/// Returns `text`, which must be a C integer expression.
std::string parseAssumption(std::string_view text);
/// "sm_90a" and the like.
std::string parseTarget(std::string_view text);
IrStage parseIrStage(std::string_view text);
/// Returns `text`, which must be a well-formed glob.
std::string parseGlob(std::string_view text);

} // namespace warplint::tools
