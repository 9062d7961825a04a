// The ways in which a kernel reads something that the input leaves open.
#pragma once

#include "analyzer/mlir/interpreter/semantics.h"

namespace warplint::ir {

/// An argument of the kernel. An integer is the user's value or an unknown, and `multiple` is what
/// the input promises of it. Any other is a global address of its own.
Behaviour kernelArgument(const Module& module, mlir::Value argument, const Launch& launch,
                         std::int64_t multiple = 1);
/// Far from every other `globalAddress`.
constexpr std::int64_t globalAddress(std::int64_t number) {
  return (number + 1) << 40;
}

/// By `explore::indexName` or `explore::followersName`.
std::optional<exec::InputId> gridInputNamed(exec::Inputs& inputs, std::string_view name);
/// The index of the cluster, or lone block, along an axis from 0 to 2.
Scalar clusterIndex(Context& context, unsigned axis);
/// How many there are along the axis; always more than the index.
Scalar clusterCount(Context& context, unsigned axis);
/// How many requests to cancel another cluster's launch succeed.
Scalar cancelledClusters(Context& context);
/// The integer that `load` finds at a global address that all threads read.
Scalar globalInteger(Context& context, mlir::Value load, const Scalar& address);
/// An integer that is computed from data, and is the same in all threads.
Scalar opaqueInteger(Context& context, mlir::OpResult result);

} // namespace warplint::ir
