// What the rules about schedules and tensor-memory loads share.
#pragma once

#include "rules/rule.h"

#include <algorithm>

namespace warplint::rules {

/// "partition 2"
std::string partitionOf(const exec::ScheduledOperation& operation);

/// "in the same iteration", "1 iteration later", ...
std::string afterDistance(unsigned distance);

/// The name of the operation, in quotes.
std::string quoted(const exec::Site& site);

/// A note at the load of `advice`, with a remark at its use.
Draft draftAdvice(const exec::TmemAdvice& advice, std::string_view pattern, std::string message,
                  std::string remark);

/// What `draft` makes of each record of one of these kinds.
template <typename Fault>
std::vector<Draft> draftEach(const std::vector<Fault>& records,
                             std::initializer_list<typename Fault::Kind> kinds,
                             Draft (*draft)(const Fault&)) {
  std::vector<Draft> drafts;
  for (const Fault& record : records)
    if (std::ranges::find(kinds, record.kind) != kinds.end())
      drafts.push_back(draft(record));
  return drafts;
}

} // namespace warplint::rules
