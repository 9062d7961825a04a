// A suppression comment that silences nothing. The command finds these, since only it sees the
// user's source files and all inputs together.
#include "rules/rule.h"

namespace warplint::rules {
namespace {

constexpr std::string_view badExample = R"md(```cuda
tile[threadIdx.x] = value;
__syncthreads();
// warplint: ignore[smem-raw-race] the barrier comes later
out[threadIdx.x] = tile[127 - threadIdx.x];
```)md";

constexpr std::string_view goodExample = R"md(```cuda
tile[threadIdx.x] = value;
__syncthreads();
out[threadIdx.x] = tile[127 - threadIdx.x];
```)md";

} // namespace

Rule unusedSuppression() {
  return {RuleInfo{
      .name = "unused-suppression",
      .severity = Severity::Note,
      .summary = "A `warplint: ignore[RULE]` comment silences no finding.",
      .whyItHurts =
          "The comment has outlived its finding, or stands on the wrong line. It misleads "
          "the reader, and will hide the next real fault there.",
      .badExample = badExample,
      .goodExample = goodExample,
      .fix = "None: remove the comment, or move it to the line of the finding.",
      .limits = "A comment is judged only if its rule is on and every kernel of the input was "
                "fully checked. One that only another target or other compiler flags need is "
                "reported, unless that build is an input of the same run.",
      .references = "\"Suppressions\" in the manual's page on configuration.",
      .patterns = {{"no-such-finding", Severity::Note, false,
                    "No finding of the named rule is on the comment's line."}},
  }};
}

} // namespace warplint::rules
