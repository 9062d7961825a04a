#include "rules/schedule_rule.h"

namespace warplint::rules {

std::string partitionOf(const exec::ScheduledOperation& operation) {
  return "partition " + std::to_string(operation.partition);
}

std::string afterDistance(unsigned distance) {
  if (distance == 0)
    return "in the same iteration";
  return std::to_string(distance) + (distance == 1 ? " iteration later" : " iterations later");
}

std::string quoted(const exec::Site& site) {
  return "'" + site.operation + "'";
}

Draft draftAdvice(const exec::TmemAdvice& advice, std::string_view pattern, std::string message,
                  std::string remark) {
  return {.record = &advice,
          .pattern = pattern,
          .severity = Severity::Note,
          .message = std::move(message),
          .site = &advice.load,
          .other = Remark{std::move(remark), &advice.use}};
}

} // namespace warplint::rules
