// Editing, publishing and acquiring tensor maps.
#include "analyzer/ptx/run/addresses.h"
#include "analyzer/ptx/run/effects.h"

#include <llvm/Support/MathExtras.h>

namespace warplint::ptx {
namespace {

/// By the code that `tensormap.replace` takes; the codes after these are packed types.
constexpr std::uint8_t elementBytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4};

std::optional<std::uint32_t> bytesOf(const TensorBox& box) {
  if (!box.rankLessOne || *box.rankLessOne >= box.extents.size() || !box.elementType ||
      *box.elementType >= std::size(elementBytes))
    return std::nullopt;
  constexpr std::uint32_t largestExtent = 256;
  std::uint64_t bytes = elementBytes[*box.elementType];
  for (unsigned axis = 0; axis <= *box.rankLessOne; ++axis) {
    // The hardware ignores the stride of the innermost dimension.
    const std::uint32_t stride = axis == 0 ? 1 : box.strides[axis].value_or(0);
    if (!box.extents[axis] || *box.extents[axis] > largestExtent || stride == 0)
      return std::nullopt;
    bytes *= llvm::divideCeil(*box.extents[axis], stride);
  }
  return bytes >> sync::rankShift ? std::nullopt : std::optional<std::uint32_t>(bytes);
}

void setField(const Step& step, TensorBox& box, unsigned lane) {
  const Lanes value = step.read(step.argumentCount() - 1);
  const auto known = value.taint() ? std::nullopt : std::optional<std::uint32_t>(value[lane]);
  if (step.has(Qualifier::BoxDim))
    box.extents[step.read(1)[lane] % box.extents.size()] = known;
  else if (step.has(Qualifier::ElementStride))
    box.strides[step.read(1)[lane] % box.strides.size()] = known;
  else if (step.has(Qualifier::ElemType))
    box.elementType = known;
  else if (step.has(Qualifier::Rank))
    box.rankLessOne = known;
}

/// What the user, or Triton's cache, says of the maps that the kernel takes by value.
std::optional<std::uint32_t> sizeFromLaunch(const Session& session, std::uint64_t map) {
  const Kernel& kernel = session.kernel;
  std::size_t position = 0;
  for (const Operand& parameter : kernel.function.parameters) {
    if (parameter.kind != Operand::Kind::Variable ||
        kernel.module.variables[parameter.id].size != sync::tensorMapSize)
      continue;
    if (position == session.launch.tensorMapBytes.size())
      break;
    const std::uint64_t bytes = session.launch.tensorMapBytes[position++];
    if (bytes && windowOf(Space::Param) + kernel.layout.addressOf(parameter.id) == map)
      return bytes;
  }
  return std::nullopt;
}

} // namespace

// Small numbers are addresses in parameter or constant space that were never made generic.
bool isMapInGlobalMemory(std::uint64_t map) {
  return spaceOfGeneric(map) == Space::Global && map >> 32;
}

std::optional<std::uint32_t> statedCopySize(const Step& step, std::uint64_t map) {
  if (step.has(Qualifier::Irregular))
    return std::nullopt;
  const auto box = step.world.boxes.find(map);
  return box == step.world.boxes.end() ? sizeFromLaunch(step.world.session, map)
                                       : bytesOf(box->second);
}

void replaceMapField(const Step& step) {
  const LaneArray maps = genericAddresses(step, 0, step.opcode.space);
  forEachDistinct(maps, step.lanes, [&](LaneMask lanes, std::uint64_t map) {
    setField(step, step.world.boxes[map], sync::firstLane(lanes));
    if (spaceOfGeneric(map) != Space::Shared) {
      step.point().isReached = true;
      return step.machine().tensorMaps.edit(step.actor(lanes), map);
    }
    const SharedOperand draft =
        sharedOperand(step, 0, step.opcode.space, sync::tensorMapSize, lanes);
    if (draft.lanes && step.recordsAccesses())
      step.machine().memory.access(step.actor(lanes), {.action = sync::Action::Write},
                                   {draft.first(), sync::tensorMapSize});
  });
}

void publishMap(const Step& step) {
  const unsigned lane = step.firstLane();
  const std::uint64_t map = genericAddresses(step, 0, Space::Global)[lane];
  step.world.boxes[map] = step.world.boxes[genericAddresses(step, 1, Space::Shared)[lane]];
  const SharedOperand draft =
      sharedOperand(step, 1, Space::Shared, sync::tensorMapSize, step.lanes);
  if (draft.lanes && step.recordsAccesses()) {
    const sync::Range bytes{draft.first(), sync::tensorMapSize};
    step.machine().memory.access(step.actor(), {.ranges = {&bytes, 1}});
  }
  step.machine().tensorMaps.edit(step.actor(), map);
  step.machine().tensorMaps.release(step.actor());
}

void fenceMap(const Step& step) {
  if (!step.has(Qualifier::Acquire))
    return step.machine().tensorMaps.release(step.actor());
  forEachDistinct(genericAddresses(step, 0, Space::Generic), step.lanes,
                  [&](LaneMask lanes, std::uint64_t map) {
                    step.machine().tensorMaps.acquire(step.actor(lanes), map);
                  });
}

void noteGlobalStore(const Step& step, const LaneArray& addresses, LaneMask lanes) {
  LaneArray maps{};
  for (const unsigned lane : sync::LanesOf(lanes))
    maps[lane] =
        step.world.session.copySizes.mapAround(addresses[lane], sync::tensorMapSize).value_or(0);
  forEachDistinct(maps, lanes, [&](LaneMask writers, std::uint64_t map) {
    if (isMapInGlobalMemory(map))
      step.machine().tensorMaps.edit(step.actor(writers), map);
  });
}

} // namespace warplint::ptx
