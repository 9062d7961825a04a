#include "driver/kernel_names.h"

#include "analyzer/exec/kernel_selection.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <vector>

namespace warplint::driver {
namespace {

using llvm::StringRef;

constexpr unsigned deepestTemplate = 32;

/// "a<b, c<d>>::e" is "a", then "b" and "c<d>", then "::e".
struct Template {
  StringRef head;
  std::vector<StringRef> arguments;
  StringRef tail;

  explicit Template(StringRef name) : head(name.split('<').first) {
    unsigned depth = 0;
    for (std::size_t at = head.size(), begin = at + 1; at < name.size(); ++at) {
      depth += StringRef("<(").contains(name[at]);
      depth -= StringRef(">)").contains(name[at]);
      if (depth == 0 || (depth == 1 && name[at] == ',')) {
        arguments.push_back(name.slice(begin, at).trim());
        begin = at + 1;
      }
      if (depth == 0) {
        tail = name.substr(at + 1);
        return;
      }
    }
  }
};

/// `name`, with "..." for the template arguments that none of its `rivals` needs to be told from it
/// by. The first argument in which a rival differs is enough.
std::string differences(StringRef name, std::vector<StringRef> rivals, unsigned depth) {
  const Template own(name);
  if (own.arguments.empty() || depth == deepestTemplate)
    return name.str();
  std::vector<Template> others(rivals.begin(), rivals.end());
  std::erase_if(others, [&](const Template& other) { return other.head != own.head; });
  std::vector<std::string> shown;
  for (const auto& [index, argument] : llvm::enumerate(own.arguments)) {
    rivals.clear();
    std::erase_if(others, [&](const Template& other) {
      const StringRef theirs = index < other.arguments.size() ? other.arguments[index] : "";
      return theirs != argument && (rivals.push_back(theirs), true);
    });
    if (!rivals.empty())
      shown.push_back(differences(argument, rivals, depth + 1));
    else if (shown.empty() || shown.back() != "...")
      shown.emplace_back("...");
  }
  rivals.clear();
  for (const Template& other : others)
    rivals.push_back(other.tail);
  const StringRef unqualified =
      depth > 0 && own.head.contains("::") ? own.head.rsplit("::").second : own.head;
  return unqualified.str() + "<" + llvm::join(shown, ", ") + ">" +
         differences(own.tail, rivals, depth + 1);
}

} // namespace

void tellNamesApart(std::span<Kernel> kernels) {
  std::map<std::string, std::vector<Kernel*>> byName;
  for (Kernel& kernel : kernels)
    if (StringRef(kernel.name).contains("..."))
      byName[kernel.name].push_back(&kernel);
  for (const auto& [name, alike] : byName) {
    if (alike.size() < 2)
      continue;
    std::vector<std::string> full;
    for (const Kernel* kernel : alike)
      full.push_back(exec::fullName(kernel->symbol));
    for (const auto& [kernel, own] : llvm::zip(alike, full))
      kernel->name = differences(own, {full.begin(), full.end()}, 0);
  }
}

} // namespace warplint::driver
