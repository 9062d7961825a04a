// What a check means for one document, in the protocol's terms.
#pragma once

#include "reports/format.h"
#include "tools/check/session.h"
#include "tools/lsp/job.h"
#include "tools/lsp/protocol.h"

#include <string>

namespace warplint::lsp {

enum class Level { Error = 1, Warning, Information, Hint };

/// `text` is the document as it was checked. The result has these keys:
///
///     entries      each a `diagnostic` with its `actions`
///     fixAll       the action that applies every safe fix, or null
///     texts        by URI, each saved file that positions refer to
///     wantsFixes   whether a job with fixes could add actions
json::Value present(const Job& job, const std::string& text, const tools::InputResult& outcome,
                    const reports::RenderContext& context);

/// The same, for a document that could not be checked at all.
json::Value presentProblem(const std::string& message, const char* code = "unreadable-input",
                           Level level = Level::Error);

} // namespace warplint::lsp
