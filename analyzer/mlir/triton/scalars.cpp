// The scalars that steer a Triton kernel: its arguments, its place in the grid, and what it loads.
#include "analyzer/mlir/interpreter/arithmetic.h"
#include "analyzer/mlir/interpreter/unknowns.h"
#include "analyzer/mlir/triton/semantics.h"

namespace warplint::ir {
namespace {

/// The text of an argument's attribute, such as " = 16 : i32} ...", if it has it.
std::optional<llvm::StringRef> argumentAttribute(const Module& module, mlir::Value argument,
                                                 llvm::StringRef name) {
  const llvm::StringRef rest =
      module.source->text().substr(module.argumentNames.lookup(argument).end);
  const llvm::StringRef own = rest.take_until([](char c) { return c == '%' || c == '\n'; });
  const std::size_t found = own.find(name);
  return found == llvm::StringRef::npos ? std::nullopt
                                        : std::optional(own.substr(found + name.size()));
}

/// What an argument is promised to be a multiple of.
unsigned divisibilityOf(const Module& module, mlir::Value argument) {
  llvm::StringRef text =
      argumentAttribute(module, argument, "tt.divisibility").value_or("").ltrim(" =");
  unsigned number = 0;
  return text.consumeInteger(10, number) ? 1 : number;
}

/// The axis is printed as a letter, or in the generic form as a number.
unsigned axisOf(const Module& module, mlir::Operation* op) {
  const auto& words = module.textOf(op)->words;
  const std::int64_t stated =
      words.empty() || words.front().empty()
          ? integerAttribute(op, op->hasAttr("dim") ? "dim" : "axis").value_or(0)
          : words.front().front() - 'x';
  return static_cast<unsigned>(stated) % 3;
}

Behaviour gridQuery(const Module& module, mlir::Operation* op, Scalar (*read)(Context&, unsigned)) {
  const unsigned axis = axisOf(module, op);
  return computation({}, [=](Context& context) { return context.set(0, read(context, axis)); });
}

bool readsRank(const Module& module, mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (name == "nvg.cluster_id" || name == "nvgpu.cluster_id")
    return true;
  const auto [instruction, source] = assemblyOf(module, op).split(',');
  return instruction.trim().starts_with("mov.") && source.trim(" ;") == "%cluster_ctarank";
}

} // namespace

// An answer stands as the number of its request, so that all who read it agree on what it says.
std::optional<Behaviour> TritonSemantics::cancellationQuery(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  const bool asksIfCancelled = name == "ttng.clc_is_canceled";
  if ((!asksIfCancelled && name != "ttng.clc_get_program_id") || op->getNumOperands() == 0)
    return std::nullopt;
  const mlir::Value answer = op->getOperand(0);
  return computation(answer, [=, axis = axisOf(module, op)](Context& context) {
    const std::int64_t request = context[answer].bits;
    if (!asksIfCancelled)
      return context.set(0, sumOf(context, clusterIndex(context, axis), {axis == 0 ? request : 0}));
    const Scalar available = cancelledClusters(context);
    explore::Terms& terms = context.run.terms;
    return context.set(
        0, {request <= available.bits ? 1 : 0, available.origins, 0,
            terms.make(explore::Operator::Less, {}, terms.constant(request - 1), available.term)});
  });
}

Behaviour TritonSemantics::scalarBehaviour(mlir::Operation* op) {
  if (std::optional<Behaviour> arithmetic = arithmeticBehaviour(op))
    return std::move(*arithmetic);
  if (llvm::all_of(op->getResultTypes(), llvm::IsaPred<mlir::TensorType, mlir::FloatType>))
    return {};
  const llvm::StringRef name = op->getName().getStringRef();
  const mlir::Value first = op->getNumOperands() > 0 ? op->getOperand(0) : nullptr;
  if (name == "tt.get_program_id")
    return gridQuery(module, op, clusterIndex);
  if (name == "tt.get_num_programs")
    return gridQuery(module, op, clusterCount);
  if (std::optional<Behaviour> query = cancellationQuery(op))
    return std::move(*query);
  if (readsRank(module, op))
    return computation({}, [](Context& context) { return context.set(0, {context.cta()}); });
  const bool fromScalar = first && !mlir::isa<mlir::TensorType, mlir::FloatType>(first.getType());
  if (fromScalar && (name == "tt.bitcast" || name == "tt.int_to_ptr" || name == "tt.ptr_to_int"))
    return forwarding(op);
  if (name == "ub.poison")
    return {};
  if (const mlir::Type pointee = first ? pointeeOf(first.getType()) : nullptr)
    if (std::optional<Behaviour> behaviour = pointerBehaviour(op, pointee))
      return std::move(*behaviour);
  return computation({}, [op](Context& context) {
    for (const mlir::OpResult value : op->getResults())
      if (isScalarInteger(value.getType()))
        context.set(value.getResultNumber(), opaqueInteger(context, value));
    return Flow::Next;
  });
}

std::optional<Behaviour> TritonSemantics::pointerBehaviour(mlir::Operation* op,
                                                           mlir::Type pointee) {
  const llvm::StringRef name = op->getName().getStringRef();
  const mlir::Value pointer = op->getOperand(0);
  const mlir::Value result = op->getResult(0);
  const mlir::Value operand = op->getNumOperands() > 1 ? op->getOperand(1) : nullptr;
  if (name == "tt.addptr" && operand)
    return computation(
        {pointer, operand}, [=, size = std::max(elementBits(pointee) / 8, 1U)](Context& context) {
          const Scalar base = context[pointer];
          const Scalar offset = context[operand];
          const std::uint64_t sum =
              static_cast<std::uint64_t>(base.bits) + boundedProduct(offset.bits, size);
          return context.set(0, {static_cast<std::int64_t>(sum), base.origins | offset.origins});
        });
  if (!isScalarInteger(result.getType()))
    return std::nullopt;
  if (name == "tt.load" && integerAttribute(op, "isVolatile") != 1)
    return computation(pointer, [=](Context& context) {
      return context.set(0, globalInteger(context, result, context[pointer]));
    });
  // A scheduler of tiles hands them out from a counter, and this block gets them all.
  if (name == "tt.atomic_rmw" && operand && llvm::is_contained(module.textOf(op)->words, "add"))
    return computation({pointer, operand}, [=, this](Context& context) {
      std::int64_t& counter = counters_[{context.cta(), context[pointer].bits}];
      const std::int64_t sum =
          wrapTo(result.getType(), static_cast<std::uint64_t>(counter) + context[operand].bits);
      Scalar before = sumOf(context, globalInteger(context, result, context[pointer]),
                            {std::exchange(counter, sum)});
      before.bits = wrapTo(result.getType(), before.bits);
      return context.set(0, before);
    });
  return std::nullopt;
}

Behaviour TritonSemantics::behaviourOf(mlir::Value argument) {
  if (isMemDesc(argument.getType()))
    return computation({}, [buffer = allocate(argument, nullptr)](Context& context) {
      return context.set(0, buffer.value_or(Scalar()));
    });
  Behaviour behaviour = kernelArgument(module, argument, launch_, divisibilityOf(module, argument));
  // A map that is passed by value needs no fence. One behind a plain pointer does.
  const auto parameter = mlir::dyn_cast<mlir::BlockArgument>(argument);
  if (parameter && pointeeOf(argument.getType()) &&
      !argumentAttribute(module, argument, "tt.nv_tma_desc"))
    behaviour.run = [number = parameter.getArgNumber()](Context& context) {
      return context.set(0, {globalAddress(number) | globalMapBit});
    };
  return behaviour;
}

} // namespace warplint::ir
