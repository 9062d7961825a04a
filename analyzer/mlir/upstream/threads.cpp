// Thread and block ids, and the operations by which the lanes of a warp exchange values.
#include "analyzer/mlir/interpreter/unknowns.h"
#include "analyzer/mlir/upstream/semantics.h"

#include <llvm/ADT/StringSwitch.h>

namespace warplint::ir {
namespace {

using sync::warpSize;

std::int64_t sizeAlong(const Dim3& shape, unsigned axis) {
  return axis == 0 ? shape.x : axis == 1 ? shape.y : shape.z;
}

std::int64_t coordinate(const Dim3& shape, std::int64_t linear, unsigned axis) {
  for (unsigned lower = 0; lower < axis; ++lower)
    linear /= sizeAlong(shape, lower);
  return linear % sizeAlong(shape, axis);
}

/// The name that PTX has for what a `gpu` operation reads.
llvm::StringRef specialRegister(llvm::StringRef name) {
  return llvm::StringSwitch<llvm::StringRef>(name)
      .Case("gpu.thread_id", "tid")
      .Case("gpu.block_dim", "ntid")
      .Case("gpu.block_id", "ctaid")
      .Case("gpu.grid_dim", "nctaid")
      .Case("gpu.cluster_id", "clusterid")
      .Case("gpu.cluster_dim", "nclusterid")
      .Case("gpu.cluster_block_id", "cluster.ctaid")
      .Case("gpu.cluster_dim_blocks", "cluster.nctaid")
      .Case("gpu.lane_id", "laneid")
      .Case("gpu.subgroup_id", "warpid")
      .Case("gpu.subgroup_size", "warpsize")
      .Case("gpu.num_subgroups", "nwarpid")
      .Case("gpu.global_id", "global")
      .Default("");
}

Scalar scaled(Scalar value, std::int64_t factor, std::int64_t offset) {
  value.bits = boundedProduct(value.bits, factor) + offset;
  return value;
}

/// The lane that a shuffle reads, within segments of `width` lanes; nothing if it is outside.
std::optional<unsigned> shuffleSource(llvm::StringRef mode, std::int64_t lane, std::int64_t offset,
                                      std::int64_t width) {
  const std::int64_t start = lane / width * width;
  offset = static_cast<std::int32_t>(offset);
  const std::int64_t source = mode == "up"     ? lane - offset
                              : mode == "down" ? lane + offset
                              : mode == "idx"  ? start + (offset & (width - 1))
                                               : lane ^ offset;
  return source >= start && source < std::min<std::int64_t>(start + width, warpSize)
             ? std::optional<unsigned>(source)
             : std::nullopt;
}

/// Runs whether or not its result is needed, since the lanes meet at it.
Behaviour meeting(llvm::ArrayRef<mlir::Value> needs, std::function<Flow(Context&)> run) {
  Behaviour behaviour = computation(needs, [run = std::move(run)](Context& context) {
    if (context.hasWholeWarp())
      context.machine.threads.meet(context.actor().warp);
    return run(context);
  });
  behaviour.role = Behaviour::Role::Check;
  return behaviour;
}

Behaviour shuffle(mlir::Operation* op, bool isNvvm) {
  const mlir::Value value = op->getOperand(isNvvm ? 1 : 0);
  const mlir::Value offset = op->getOperand(isNvvm ? 2 : 1);
  const mlir::Value extent = op->getOperand(isNvvm ? 3 : 2);
  const std::string mode = enumAttribute(op, isNvvm ? "kind" : "mode");
  return meeting({value, offset, extent}, [=](Context& context) {
    const auto sourceOf = [&](unsigned lane) {
      const std::int64_t stated = context[extent][lane].bits;
      const std::int64_t width = isNvvm ? warpSize - (stated >> 8 & (warpSize - 1)) : stated;
      return shuffleSource(mode, lane, context[offset][lane].bits,
                           std::clamp<std::int64_t>(width, 1, warpSize));
    };
    context.computeEach(
        0, [&](unsigned lane) { return context[value][sourceOf(lane).value_or(lane)]; });
    return context.computeEach(1, [&](unsigned lane) { return Scalar{sourceOf(lane) ? 1 : 0}; });
  });
}

Behaviour vote(mlir::Operation* op) {
  const mlir::Value predicate = op->getOperand(1);
  return meeting(predicate, [predicate, kind = enumAttribute(op, "kind")](Context& context) {
    Scalar result;
    sync::LaneMask votes = 0;
    for (const unsigned lane : sync::LanesOf(context.lanes())) {
      votes |= context[predicate][lane].bits ? sync::laneBit(lane) : 0;
      result.origins |= context[predicate][lane].origins;
    }
    const bool all = votes == context.lanes();
    const bool holds = kind == "all" ? all : kind == "any" ? votes != 0 : all || votes == 0;
    result.bits = kind == "ballot" ? static_cast<std::int32_t>(votes) : holds ? 1 : 0;
    return context.set(0, result);
  });
}

Behaviour reduction(mlir::Value value) {
  return meeting(value, [value](Context& context) {
    std::uint64_t hash = 0;
    for (const unsigned lane : sync::LanesOf(context.lanes()))
      hash += exec::scramble(context[value][lane].bits);
    return context.set(0, dataValue(context, value.getType(), hash));
  });
}

} // namespace

Behaviour UpstreamSemantics::identity(llvm::StringRef quantity, unsigned axis) const {
  const std::int64_t threads = sizeAlong(shape_.threads, axis);
  const std::int64_t ctas = sizeAlong(shape_.cluster, axis);
  const unsigned warps = machineShape().warpsPerCta();
  const auto uniform = [](auto valueOf) {
    return computation({},
                       [valueOf](Context& context) { return context.set(0, valueOf(context)); });
  };
  const auto eachLane = [](auto valueOf) {
    return computation({}, [valueOf](Context& context) {
      return context.computeEach(0, [&](unsigned lane) { return valueOf(context, lane); });
    });
  };
  const auto thread = [=, shape = shape_.threads](Context& context, unsigned lane) {
    return Scalar{coordinate(shape, context.agent.index % warps * warpSize + lane, axis)};
  };
  const auto rank = [=, shape = shape_.cluster](Context& context) {
    return Scalar{coordinate(shape, context.cta(), axis)};
  };
  const auto block = [=](Context& context) {
    return scaled(clusterIndex(context, axis), ctas, rank(context).bits);
  };

  if (quantity == "tid")
    return eachLane(thread);
  if (quantity == "laneid")
    return eachLane([](Context&, unsigned lane) { return Scalar{lane}; });
  if (quantity == "global")
    return eachLane([=](Context& context, unsigned lane) {
      return scaled(block(context), threads, thread(context, lane).bits);
    });
  if (quantity == "ctaid")
    return uniform(block);
  if (quantity == "cluster.ctaid")
    return uniform(rank);
  if (quantity == "cluster.ctarank")
    return uniform([](Context& context) { return Scalar{context.cta()}; });
  if (quantity == "clusterid")
    return uniform([=](Context& context) { return clusterIndex(context, axis); });
  if (quantity == "nctaid" || quantity == "nclusterid")
    return uniform([=, factor = quantity == "nctaid" ? ctas : 1](Context& context) {
      return scaled(clusterCount(context, axis), factor, 0);
    });
  if (quantity == "warpid")
    return uniform([=](Context& context) { return Scalar{context.agent.index % warps}; });
  const std::int64_t size =
      llvm::StringSwitch<std::int64_t>(quantity)
          .Case("ntid", threads)
          .Case("cluster.nctaid", ctas)
          .Case("cluster.nctarank", static_cast<std::int64_t>(shape_.cluster.count()))
          .Case("warpsize", warpSize)
          .Case("nwarpid", warps)
          .Default(0);
  return size > 0 ? uniform([size](Context&) { return Scalar{size}; }) : Behaviour();
}

UpstreamSemantics::Answer UpstreamSemantics::identity(mlir::Operation* op) const {
  llvm::StringRef name = op->getName().getStringRef();
  std::string axis;
  if (!name.consume_front("nvvm.read.ptx.sreg.")) {
    name = specialRegister(name);
    axis = name.empty() ? "" : enumAttribute(op, "dimension");
  } else if (name.rsplit('.').second.size() == 1) {
    axis = name.take_back();
    name = name.drop_back(2);
  }
  Behaviour behaviour = name.empty() ? Behaviour()
                                     : identity(name, axis == "y"   ? 1
                                                      : axis == "z" ? 2
                                                                    : 0);
  return behaviour.run ? Answer(std::move(behaviour)) : std::nullopt;
}

UpstreamSemantics::Answer UpstreamSemantics::exchange(mlir::Operation* op) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (name == "gpu.shuffle" || name == "nvvm.shfl.sync")
    return shuffle(op, name != "gpu.shuffle");
  if (name == "nvvm.vote.sync")
    return vote(op);
  if (name == "gpu.subgroup_reduce" || name == "nvvm.redux.sync")
    return reduction(op->getOperand(0));
  if (name == "gpu.subgroup_broadcast") {
    const mlir::Value value = op->getOperand(0);
    const mlir::Value lane = optionalOperand(op, 1);
    return meeting({value, lane}, [=](Context& context) {
      return context.set(
          0,
          context[value][context.control(lane, sync::firstLane(context.lanes())) & (warpSize - 1)]);
    });
  }
  if (name != "nvvm.elect.sync")
    return std::nullopt;
  return meeting({}, [](Context& context) {
    return context.computeEach(
        0, [&](unsigned lane) { return Scalar{lane == sync::firstLane(context.lanes()) ? 1 : 0}; });
  });
}

} // namespace warplint::ir
