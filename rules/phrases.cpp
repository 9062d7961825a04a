#include "rules/phrases.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Path.h>

namespace warplint::rules {
namespace {

/// The first that starts an instruction is its short name.
constexpr std::string_view shortOperations[] = {
    "cp.async.bulk.tensor",
    "cp.async.bulk.wait_group",
    "cp.async.bulk.commit_group",
    "cp.async.bulk",
    "cp.async.ca",
    "cp.async.cg",
    "cp.async.mbarrier.arrive",
    "cp.reduce.async.bulk.tensor",
    "cp.reduce.async.bulk",
    "st.async",
    "red.async",
    "ldmatrix",
    "stmatrix",
    "mbarrier.arrive.expect_tx",
    "mbarrier.arrive",
    "mbarrier.expect_tx",
    "mbarrier.init",
    "mbarrier.inval",
    "mbarrier.test_wait",
    "mbarrier.try_wait",
    "wgmma.mma_async",
    "wgmma.wait_group",
    "tcgen05.alloc",
    "tcgen05.commit",
    "tcgen05.cp",
    "tcgen05.dealloc",
    "tcgen05.ld",
    "tcgen05.mma",
    "tcgen05.st",
    "tensormap.cp_fenceproxy",
    "tensormap.replace",
    "clusterlaunchcontrol.try_cancel",
    "setmaxnreg.inc",
};

std::string tripsPhrase(const sync::Trips& trips) {
  std::string text = trips.depth == 1 ? "loop trip " : "loop trips ";
  for (unsigned level = 0; level < trips.depth; ++level)
    text += (level == 0 ? "" : "/") + std::to_string(trips.counts[level]);
  return text;
}

std::string range(const std::string& noun, std::uint64_t first, std::uint64_t size) {
  if (size <= 1)
    return noun + " " + std::to_string(first);
  return noun + "s " + std::to_string(first) + ".." + std::to_string(first + size - 1);
}

std::string threadIndex(unsigned linear, const Dim3& block) {
  if (block.y == 1 && block.z == 1)
    return std::to_string(linear);
  std::string text =
      "(" + std::to_string(linear % block.x) + "," + std::to_string(linear / block.x % block.y);
  if (block.z > 1)
    text += "," + std::to_string(linear / block.x / block.y);
  return text + ")";
}

/// The path with its indices filled in, if the byte at `offset` of the variable is in one of these.
std::optional<std::string> elementAt(const SharedElements& elements, std::uint64_t offset) {
  if (offset < elements.offset)
    return std::nullopt;
  offset -= elements.offset;
  std::string text;
  llvm::StringRef path = elements.path;
  for (const auto [count, stride] : elements.dimensions) {
    if (stride == 0 || (count != 0 && offset / stride >= count))
      return std::nullopt;
    const auto [before, after] = path.split("[]");
    text += before.str() + "[" + std::to_string(offset / stride) + "]";
    path = after;
    offset %= stride;
  }
  return offset < elements.elementBytes ? std::optional(text + path.str()) : std::nullopt;
}

} // namespace

std::string_view shortOperation(std::string_view operation) {
  for (const std::string_view name : shortOperations)
    if (operation.starts_with(name) &&
        (operation.size() == name.size() || operation[name.size()] == '.'))
      return name;
  return operation;
}

std::string_view actionName(sync::Action action) {
  switch (action) {
  case sync::Action::Read: return "read";
  case sync::Action::Write: return "write";
  case sync::Action::Update: return "update";
  case sync::Action::Init: return "init";
  case sync::Action::Inval: return "inval";
  case sync::Action::Arrive: return "arrive";
  case sync::Action::Wait: return "wait";
  case sync::Action::Fence: return "fence";
  case sync::Action::Exit: return "exit";
  }
  return {};
}

std::string_view actionVerb(sync::Action action) {
  switch (action) {
  case sync::Action::Read: return "reads";
  case sync::Action::Write: return "writes";
  case sync::Action::Update: return "updates";
  case sync::Action::Init: return "initialises";
  case sync::Action::Inval: return "invalidates";
  case sync::Action::Arrive: return "arrives on";
  case sync::Action::Wait: return "waits on";
  case sync::Action::Fence: return "fences";
  case sync::Action::Exit: return "gives up";
  }
  return {};
}

std::string_view unitName(sync::Unit unit) {
  switch (unit) {
  case sync::Unit::Thread: return {};
  case sync::Unit::CpAsync: return "cp.async";
  case sync::Unit::StAsync: return "st.async";
  case sync::Unit::Bulk: return "TMA";
  case sync::Unit::Wgmma: return "wgmma";
  case sync::Unit::TensorCore: return "tensor core";
  case sync::Unit::TmemLoad: return "tcgen05.ld";
  case sync::Unit::TmemStore: return "tcgen05.st";
  }
  return {};
}

const exec::Site* Phrases::site(const sync::Party& party) const {
  const auto found = kernel_.sites.find(party.site);
  return found == kernel_.sites.end() ? nullptr : &found->second;
}

std::string Phrases::operation(const sync::Party& party) const {
  const exec::Site* place = site(party);
  return std::string(place ? shortOperation(place->operation) : actionName(party.action));
}

std::string Phrases::ofCta(unsigned cta) const {
  return kernel_.cluster.count() > 1 ? " of CTA " + std::to_string(cta) : "";
}

std::string Phrases::warp(const sync::Party& party) const {
  const bool named = party.warp < kernel_.warpNames.size();
  return (named ? kernel_.warpNames[party.warp] : "warp " + std::to_string(party.warp)) +
         ofCta(party.cta);
}

std::string Phrases::thread(const sync::Party& party) const {
  if (!kernel_.warpNames.empty())
    return warp(party);
  return "thread " + threadIndex(party.warp * sync::warpSize + party.lane, kernel_.threads) +
         ofCta(party.cta);
}

std::string Phrases::agent(const sync::Party& party) const {
  if (!kernel_.warpNames.empty())
    return warp(party);
  return thread(party) + " (warp " + std::to_string(party.warp) + ")";
}

std::string Phrases::party(const sync::Party& party) const {
  const std::string trips = party.trips.depth == 0 ? "" : ", " + tripsPhrase(party.trips);
  return operation(party) + " (" + thread(party) + trips + ")";
}

std::string Phrases::noun(const sync::Party& party) const {
  std::string name = operation(party);
  if (party.unit == sync::Unit::Bulk)
    return "TMA copy";
  if (party.unit == sync::Unit::TensorCore)
    return name.ends_with("gen5_mma") ? "MMA" : name;
  if (party.unit != sync::Unit::Thread)
    return std::string(unitName(party.unit));
  const llvm::StringRef spelt = name;
  if (spelt.starts_with("barrier.cluster") || spelt.contains("cluster_"))
    return "cluster barrier";
  if (spelt.starts_with("bar.warp"))
    return "warp barrier";
  if (spelt.starts_with("bar") || spelt.ends_with(".barrier") || spelt.ends_with("local_barrier"))
    return "barrier";
  // These do more than their action tells.
  for (const char* family : {"wgmma", "tcgen05", "tensormap", "setmaxnreg", "cluster", "cp."})
    if (spelt.starts_with(family))
      return name;
  switch (party.action) {
  case sync::Action::Read: return "load";
  case sync::Action::Write: return "store";
  case sync::Action::Update: return spelt.starts_with("mbarrier") ? name : "atomic";
  case sync::Action::Arrive: return "arrival";
  default: return std::string(actionName(party.action));
  }
}

std::string Phrases::place(const sync::Party& party, const sync::Party& from) const {
  const exec::Site* there = site(party);
  const exec::Site* here = site(from);
  if (!there)
    return "the kernel's last line";
  const SourcePosition& shown = there->shown;
  const std::string line = "line " + std::to_string(shown.line);
  if (here && here->shown.file == shown.file)
    return here->shown.line == shown.line ? "this line" : line;
  return shown.file.empty() ? line : line + " of " + llvm::sys::path::filename(shown.file).str();
}

std::string Phrases::relation(const sync::Party& party, const sync::Party& from) const {
  if (party.unit != sync::Unit::Thread)
    return (noun(party) == "MMA" ? "an " : "a ") + noun(party);
  if (party.cta != from.cta)
    return "another CTA";
  if (party.warp != from.warp)
    return party.warp < kernel_.warpNames.size() && warp(party) != warp(from) ? warp(party)
                                                                              : "another warp";
  return party.lane == from.lane && kernel_.warpNames.empty() ? "the same thread"
                                                              : "another thread";
}

const exec::Buffer* Phrases::bufferAt(std::uint32_t offset) const {
  for (const exec::Buffer& buffer : kernel_.buffers)
    if (offset >= buffer.offset && offset - buffer.offset < buffer.size)
      return &buffer;
  return nullptr;
}

std::optional<std::string> Phrases::element(std::uint32_t offset) const {
  if (const exec::Buffer* buffer = bufferAt(offset))
    for (const SharedElements& elements : buffer->elements)
      if (const std::optional<std::string> name = elementAt(elements, offset - buffer->offset))
        return "`" + *name + "`";
  return std::nullopt;
}

std::string Phrases::withMbarrierName(const std::string& text) const {
  auto [before, after] = llvm::StringRef(text).split("the mbarrier at offset ");
  std::uint32_t offset = 0;
  const auto name = after.consumeInteger(10, offset) ? std::nullopt : element(offset);
  return name ? before.str() + *name + after.str() : text;
}

WitnessBytes Phrases::locate(const sync::Extent& extent) const {
  WitnessBytes bytes{.space = extent.space == sync::Space::Shared ? "shared" : "tensor",
                     .cta = sync::rankOf(extent.address),
                     .offset = sync::offsetOf(extent.address),
                     .size = extent.size};
  if (const exec::Buffer* buffer = bufferAt(bytes.offset);
      buffer && extent.space == sync::Space::Shared) {
    bytes.buffer = buffer->name;
    bytes.offset -= buffer->offset;
  }
  return bytes;
}

Phrases::Memory Phrases::memory(const sync::Extent& extent) const {
  const WitnessBytes place = locate(extent);
  const std::string cta = kernel_.cluster.count() > 1 ? " in CTA " + std::to_string(place.cta) : "";
  const bool isPlural = place.size > 1;
  if (extent.space == sync::Space::Tensor)
    return {range("tensor-memory column", place.offset, place.size) + cta, isPlural};
  if (place.buffer.empty())
    return {range("shared byte", place.offset, place.size) + cta, isPlural};
  // Of several elements the first will do: the witness has the whole range.
  if (const std::optional<std::string> name = element(sync::offsetOf(extent.address)))
    return {*name + cta};
  return {range("byte", place.offset, place.size) + " of `" + place.buffer + "`" + cta, isPlural};
}

} // namespace warplint::rules
