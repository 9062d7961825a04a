#include "tools/launch/launch_sites.h"

#include "core/hardware.h"
#include "driver/frames.h"
#include "tools/launch/host_path.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

namespace warplint::tools {
namespace {

using gimple::Statement;
using llvm::StringRef;
using Kind = Statement::Kind;
using Field = ArgumentField;

/// The operands of the `shape` marker.
enum ShapeOperand : unsigned {
  Grid = 0,
  Block = 3,
  SharedBytes = 6,
  AttributeCount,
  ShapeOperands
};
/// Values of `cudaLaunchAttributeID`.
constexpr std::int64_t clusterAttribute = 4;
constexpr std::int64_t dependentLaunchAttribute = 6;
constexpr std::size_t mostLaunchesOfAShape = 4;

bool isMarker(const Statement& statement, StringRef name, std::size_t operands) {
  StringRef callee = statement.code;
  return statement.kind == Kind::Call && callee.consume_front("__warplint_") && callee == name &&
         statement.operands.size() == operands;
}

/// From the symbol of a host function to that of the kernel that it launches.
using KernelSymbols = std::map<std::string, std::string, std::less<>>;

/// The markers of one launch. Their operands are values of the host function.
struct Call {
  const Statement* shape = nullptr;
  const Statement* end = nullptr;
  std::string kernel;
  std::vector<const Statement*> attributes;
  /// By position; and by position and offset.
  std::map<std::string, std::string> scalars;
  std::map<std::pair<std::string, std::string>, std::string> words;
};

/// Takes in a statement that follows the launch's `shape`. Returns whether the launch ends there.
bool absorb(const Statement& statement, const gimple::Function& function,
            const KernelSymbols& kernels, unsigned& nesting, Call& call) {
  const std::vector<std::string>& operands = statement.operands;
  const bool isLaunch = isMarker(statement, "launch", 1);
  // A stub that is not inlined, one in another file, or a pointer to one.
  const bool isStub = statement.kind == Kind::Call && statement.result.empty() &&
                      (kernels.contains(statement.code) || function.definitionOf(statement.code) ||
                       statement.code.ends_with("(D)"));
  // An argument may come from a function that has launches of its own.
  if (isMarker(statement, "shape", ShapeOperands)) {
    ++nesting;
  } else if (nesting > 0) {
    nesting -= isLaunch || isStub;
  } else if (isMarker(statement, "attribute", 5)) {
    call.attributes.push_back(&statement);
  } else if (isMarker(statement, "scalar", 2)) {
    call.scalars[operands[0]] = operands[1];
  } else if (isMarker(statement, "word", 3)) {
    call.words[{operands[0], operands[1]}] = operands[2];
  } else if (isLaunch || isStub) {
    if (call.end)
      return true;
    call.end = &statement;
    call.kernel = isLaunch ? operands[0] : statement.code;
    // A clone, whose name has a dot, may have lost parameters.
    if (isStub && (function.definitionOf(call.kernel) || !StringRef(call.kernel).contains('.')))
      for (const auto& [position, operand] : llvm::enumerate(operands))
        call.scalars[std::to_string(position)] = operand;
  }
  return call.end == &statement;
}

/// The way out of a block, if it ends by testing whether `<<<...>>>` took its shape.
std::optional<gimple::BlockId> wayOfSuccess(const gimple::Block& block,
                                            const gimple::Function& function) {
  const Statement* last = block.statements.empty() ? nullptr : &block.statements.back();
  if (!last || last->kind != Kind::Branch || last->edges.size() != 2 || last->operands.empty())
    return std::nullopt;
  const Statement* tested = function.definitionOf(last->operands[0]);
  if (!tested || !isMarker(*tested, "shape", ShapeOperands))
    return std::nullopt;
  return last->edges[last->code == "ne_expr"];
}

Call followLaunch(const Statement& shape, const gimple::Function& function,
                  const KernelSymbols& kernels) {
  Call call{&shape};
  std::set<gimple::BlockId> seen{shape.block};
  std::vector<std::pair<gimple::BlockId, unsigned>> queue{{shape.block, 0}};
  for (std::size_t next = 0; next < queue.size(); ++next) {
    auto [id, nesting] = queue[next];
    const gimple::Block& block = function.blocks()[id];
    const auto isEnd = [&](const Statement& statement) {
      return (id != shape.block || &statement > &shape) &&
             absorb(statement, function, kernels, nesting, call);
    };
    // Ways that are still in the queue may hold attributes.
    if (llvm::any_of(block.statements, isEnd))
      continue;
    const auto only = wayOfSuccess(block, function);
    for (const gimple::BlockId successor : block.successors)
      if (only.value_or(successor) == successor && seen.insert(successor).second)
        queue.emplace_back(successor, nesting);
  }
  return call;
}

bool isUsers(const std::optional<SourcePosition>& position) {
  return position && !position->file.ends_with("cuda_runtime.h") &&
         !position->file.ends_with("host_runtime.h") && !position->file.ends_with(".stub.c") &&
         !driver::isLibraryFile(position->file);
}

/// The markers are inlined, so their own positions are in the probe's headers.
SourcePosition positionOf(const Call& call, const gimple::Function& function) {
  std::vector<std::optional<SourcePosition>> candidates;
  if (const gimple::Block& block = function.blocks()[call.shape->block];
      wayOfSuccess(block, function))
    candidates.push_back(block.statements.back().position);
  candidates.push_back(call.end->addressPosition);
  for (std::optional<gimple::BlockId> id = call.shape->block;
       id && llvm::none_of(candidates, isUsers); id = function.blocks()[*id].dominator)
    for (const Statement& statement : llvm::reverse(function.blocks()[*id].statements))
      if (id != call.shape->block || &statement < call.shape)
        candidates.push_back(statement.position);
  const auto found = llvm::find_if(candidates, isUsers);
  return found == candidates.end() ? SourcePosition() : **found;
}

/// Turns the operands of a call, on one family of paths, into facts.
class LaunchReader {
public:
  LaunchReader(const Call& call, const HostPath& path, const std::vector<Field>& fields)
      : call_(call), path_(path), fields_(fields), shape_(call.shape->operands) {}

  /// Nothing for a launch that the runtime would refuse.
  std::optional<Launch> read() && {
    for (unsigned axis = 0; axis < SharedBytes; ++axis)
      if (const auto size = path_.constant(shape_[axis]); size && *size < 1)
        return std::nullopt;
    readArguments();
    launch_.threads = readShape(Block, "blockDim");
    launch_.grid = readShape(Grid, "gridDim");
    if (launch_.threads && launch_.threads->count() > mostThreads)
      return std::nullopt;
    if (const auto bytes = path_.constant(shape_[SharedBytes]); bytes && *bytes > 0)
      launch_.sharedBytes = *bytes;
    readAttributes();
    for (std::string& condition : path_.conditions(names_))
      if (!llvm::is_contained(launch_.assumptions, condition))
        launch_.assumptions.push_back(std::move(condition));
    return std::move(launch_);
  }

private:
  /// Empty if the probe has not seen it.
  std::string wordAt(const Field& field, unsigned offset) const {
    const std::string position = std::to_string(field.position);
    const auto scalar = call_.scalars.find(position);
    const auto word = call_.words.find({position, std::to_string(offset / 4 * 4)});
    if (field.isScalar)
      return scalar == call_.scalars.end() ? "" : scalar->second;
    return word == call_.words.end() ? "" : word->second;
  }

  std::optional<std::int64_t> constantOf(const Field& field) const {
    const auto low = path_.constant(wordAt(field, field.offset));
    if (!low || field.isScalar)
      return low;
    if (field.offset % 4 + field.bytes <= 4)
      return field.bytes == 4 ? *low
                              : *low >> field.offset % 4 * 8 &
                                    llvm::maskTrailingOnes<std::uint32_t>(8 * field.bytes);
    const auto high = path_.constant(wordAt(field, field.offset + 4));
    if (!high || field.bytes != 8 || field.offset % 4 != 0)
      return std::nullopt;
    return llvm::Make_64(*high, *low);
  }

  /// `kernel<<<...>>>(nullptr, 0)` only instantiates a template, and its arguments mean nothing.
  bool isPlaceholder() const {
    const auto pointers = llvm::make_filter_range(
        fields_, [](const Field& field) { return field.kind == Field::Kind::Pointer; });
    return !pointers.empty() &&
           llvm::all_of(pointers, [&](const Field& field) { return constantOf(field) == 0; });
  }

  void readInteger(const Field& field) {
    if (const auto value = constantOf(field))
      return launch_.params.push_back({std::to_string(field.position), field.offset, *value});
    const std::string value = wordAt(field, field.offset);
    if (value.empty() || (!field.isScalar && (field.bytes < 4 || field.offset % 4 != 0)))
      return;
    if (const auto [named, isNew] = names_.emplace(path_.resolve(value), field.name); !isNew)
      launch_.assumptions.push_back(field.name + " == " + named->second);
    else if (const std::int64_t factor = path_.knownFactor(value); factor > 1)
      launch_.assumptions.push_back(field.name + " % " + std::to_string(factor) + " == 0");
  }

  void readArguments() {
    bool knowsEarlierMaps = true;
    const bool hasRealArguments = !isPlaceholder();
    for (const Field& field : fields_) {
      if (field.kind == Field::Kind::Integer && hasRealArguments)
        readInteger(field);
      if (field.kind != Field::Kind::TensorMap)
        continue;
      const auto bytes = path_.constant(wordAt(field, field.offset + 4));
      knowsEarlierMaps &=
          path_.constant(wordAt(field, field.offset)) == tensorMapTag && bytes.value_or(0) > 0;
      if (knowsEarlierMaps)
        launch_.tensorMapBytes.push_back(*bytes);
    }
  }

  /// The shape, if it is constant. If not, assumptions say what is known of it.
  std::optional<Dim3> readShape(unsigned first, const std::string& object) {
    std::array<std::optional<std::int64_t>, 3> sizes;
    for (unsigned axis = 0; axis < 3; ++axis)
      sizes[axis] = path_.constant(shape_[first + axis]);
    if (llvm::all_of(sizes, [](const auto& size) { return size && llvm::isUInt<31>(*size); }))
      return Dim3{static_cast<unsigned>(*sizes[0]), static_cast<unsigned>(*sizes[1]),
                  static_cast<unsigned>(*sizes[2])};
    for (unsigned axis = 0; axis < 3; ++axis) {
      const std::string name = object + "." + "xyz"[axis];
      const std::string& value = shape_[first + axis];
      if (const auto text = path_.spell(value, names_)) {
        launch_.assumptions.push_back(
            name + " == " +
            (StringRef(*text).find_first_of("&|") == StringRef::npos ? *text : "(" + *text + ")"));
      } else if (first == Block) {
        names_.emplace(path_.resolve(value), name);
        if (path_.isPowerOfTwo(value))
          launch_.assumptions.push_back("(" + name + " & (" + name + " - 1)) == 0");
        if (const std::int64_t factor = path_.knownFactor(value); factor > 1)
          launch_.assumptions.push_back(name + " % " + std::to_string(factor) + " == 0");
      }
    }
    return std::nullopt;
  }

  void readAttributes() {
    const auto count = path_.constant(shape_[AttributeCount]);
    std::int64_t others = 0;
    for (const Statement* attribute : call_.attributes) {
      const auto operand = [&](unsigned index) {
        return path_.constant(attribute->operands[index]);
      };
      if (!count || operand(0) >= count || !operand(1))
        continue;
      others += operand(1) != clusterAttribute;
      // A flag that is known only at run time may well be set.
      launch_.dependent |= operand(1) == dependentLaunchAttribute && operand(2) != 0;
      const auto size = [&](unsigned axis) {
        return static_cast<unsigned>(
            std::clamp<std::int64_t>(operand(2 + axis).value_or(0), 0, mostCtas + 1));
      };
      if (const Dim3 cluster{size(0), size(1), size(2)};
          operand(1) == clusterAttribute && cluster.count() > 0 && cluster.count() <= mostCtas)
        launch_.cluster = cluster;
    }
    if (others == count)
      launch_.cluster = Dim3();
  }

  const Call& call_;
  const HostPath& path_;
  const std::vector<Field>& fields_;
  const std::vector<std::string>& shape_;
  ValueNames names_;
  Launch launch_;
};

/// The values that must be told apart: the kernel first, since the limit on paths cuts the last.
std::vector<std::string> decidingValues(const Call& call) {
  std::vector<std::string> values{call.kernel};
  for (const unsigned operand : {+Block, Block + 1, Block + 2, +AttributeCount})
    values.push_back(call.shape->operands[operand]);
  for (const Statement* attribute : call.attributes)
    llvm::append_range(values, llvm::drop_begin(attribute->operands));
  values.push_back(call.shape->operands[SharedBytes]);
  return values;
}

void forEachMarker(StringRef dump, StringRef name, std::size_t operands,
                   llvm::function_ref<void(const Statement&, const gimple::Function&)> visit) {
  for (const StringRef text : gimple::functionsWith(dump, "<__warplint_" + name.str()))
    for (const gimple::Function function(text); const gimple::Block& block : function.blocks())
      for (const Statement& statement : block.statements)
        if (isMarker(statement, name, operands))
          visit(statement, function);
}

KernelSymbols kernelSymbols(StringRef dump, const Declarations& declarations, Unit unit) {
  KernelSymbols kernels;
  // A kernel that is defined elsewhere has external linkage, and so one symbol on both sides.
  for (const auto& [symbol, fields] : declarations.arguments)
    kernels[symbol] = symbol;
  // Another file's own kernel is not ours, whatever it is called.
  forEachMarker(dump, "kernel", 2, [&](const Statement& marker, const gimple::Function&) {
    kernels[marker.operands[0]] = unit == Unit::Same ? StringRef(marker.operands[1]).trim('"') : "";
  });
  forEachMarker(dump, "launch", 1, [&](const Statement& marker, const gimple::Function& function) {
    if (StringRef(function.symbol()).contains("__device_stub_"))
      kernels[function.symbol()] = kernels[marker.operands[0]];
  });
  return kernels;
}

using Shape = std::tuple<std::string, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned>;

Shape shapeOf(const LaunchSite& site) {
  const Dim3 threads = site.launch.threads.value_or(Dim3{0});
  const Dim3 cluster = site.launch.cluster.value_or(Dim3{0});
  return {site.symbol, threads.x, threads.y, threads.z, cluster.x, cluster.y, cluster.z};
}

bool hasPin(const Launch& launch, const PinnedParam& pin) {
  return llvm::any_of(launch.params, [&](const PinnedParam& other) {
    return other.name == pin.name && other.offset == pin.offset && other.value == pin.value;
  });
}

/// Leaves in `launch` what `other` says too, and returns whether that is all of it.
bool keepCommonFacts(Launch& launch, const Launch& other) {
  const auto keep = [](auto& fact, const auto& otherFact) {
    const auto before = fact;
    if (fact != otherFact)
      fact = {};
    return static_cast<int>(fact != before);
  };
  launch.dependent |= other.dependent;
  return keep(launch.grid, other.grid) + keep(launch.sharedBytes, other.sharedBytes) +
             keep(launch.tensorMapBytes, other.tensorMapBytes) +
             std::erase_if(launch.params, [&](const auto& pin) { return !hasPin(other, pin); }) +
             std::erase_if(
                 launch.assumptions,
                 [&](const auto& text) { return !llvm::is_contained(other.assumptions, text); }) ==
         0;
}

} // namespace

std::vector<LaunchSite> readLaunchSites(std::string_view dump, const Declarations& declarations,
                                        Unit unit) {
  const KernelSymbols kernels = kernelSymbols(dump, declarations, unit);
  std::vector<LaunchSite> sites;
  const auto addSites = [&](const Statement& shape, const gimple::Function& function) {
    const Call call = followLaunch(shape, function, kernels);
    if (!call.end)
      return;
    for (const HostPath& path : HostPath(function, call.end->block).split(decidingValues(call))) {
      const auto kernel = kernels.find(path.resolve(call.kernel));
      const auto fields =
          declarations.arguments.find(kernel == kernels.end() ? "" : kernel->second);
      if (fields == declarations.arguments.end())
        continue;
      if (std::optional<Launch> launch = LaunchReader(call, path, fields->second).read())
        sites.push_back({kernel->second, positionOf(call, function), std::move(*launch)});
    }
  };
  forEachMarker(dump, "shape", ShapeOperands, addSites);
  return sites;
}

std::vector<LaunchSite> distinctSites(std::vector<LaunchSite> sites) {
  const auto bySource = [](const LaunchSite& site) {
    return std::tie(site.position.file, site.position.line, site.position.column);
  };
  std::ranges::stable_sort(sites, {}, bySource);
  std::map<Shape, std::vector<LaunchSite>> byShape;
  for (LaunchSite& site : sites) {
    std::vector<LaunchSite>& alike = byShape[shapeOf(site)];
    const auto same = llvm::find_if(alike, [&](const LaunchSite& kept) {
      Launch first = kept.launch;
      Launch second = site.launch;
      return keepCommonFacts(first, site.launch) && keepCommonFacts(second, kept.launch);
    });
    if (same == alike.end())
      alike.push_back(std::move(site));
    else
      same->launch.dependent |= site.launch.dependent;
  }
  std::vector<LaunchSite> distinct;
  for (auto& [shape, alike] : byShape) {
    if (alike.size() > mostLaunchesOfAShape) {
      for (const LaunchSite& other : llvm::drop_begin(alike))
        keepCommonFacts(alike.front().launch, other.launch);
      alike.resize(1);
    }
    std::ranges::move(alike, std::back_inserter(distinct));
  }
  std::ranges::stable_sort(distinct, {}, bySource);
  return distinct;
}

} // namespace warplint::tools
