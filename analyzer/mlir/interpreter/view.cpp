#include "analyzer/mlir/interpreter/view.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace warplint::ir {
namespace {

constexpr std::int64_t addressSpace = std::int64_t{1} << sync::rankShift;
/// Matrix descriptors and swizzles assume this alignment.
constexpr std::int64_t sharedAlignment = 1024;
constexpr std::int64_t tensorAlignment = std::int64_t{sync::tensorColumns} * sync::tensorBands;

} // namespace

std::int64_t boundedProduct(std::int64_t first, std::int64_t second) {
  constexpr std::int64_t bound = std::int64_t{1} << 44;
  std::int64_t product = 0;
  return llvm::MulOverflow(first, second, product) ? bound : std::clamp(product, -bound, bound);
}

std::int64_t Dimension::size() const {
  std::int64_t size = 1;
  for (const Digit& digit : digits)
    size = boundedProduct(size, digit.count);
  return size;
}

std::int64_t Dimension::offsetOf(std::int64_t index) const {
  std::int64_t offset = 0;
  for (const Digit& digit : llvm::drop_end(digits)) {
    const std::int64_t count = std::max<std::int64_t>(digit.count, 1);
    offset += boundedProduct(index % count, digit.stride);
    index /= count;
  }
  return offset + boundedProduct(index, digits.back().stride);
}

Dimension Dimension::prefix(std::int64_t count) const {
  Dimension result{{}};
  for (const Digit& digit : digits) {
    if (count <= digit.count || digit.count <= 0 || &digit == &digits.back()) {
      result.digits.push_back({count, digit.stride});
      break;
    }
    result.digits.push_back(digit);
    count = llvm::divideCeilSigned(count, digit.count);
  }
  return result;
}

View View::dense(unsigned allocation, std::int64_t elementBits,
                 llvm::ArrayRef<std::int64_t> shape) {
  View view{allocation, elementBits, std::vector<Dimension>(shape.size())};
  std::int64_t stride = elementBits;
  for (std::size_t index = shape.size(); index-- > 0;) {
    view.dimensions[index].digits = {{shape[index], stride}};
    stride = boundedProduct(stride, shape[index]);
  }
  return view;
}

std::optional<View> View::reshaped(llvm::ArrayRef<std::int64_t> shape) const {
  // Most significant first, with neighbours joined where they leave no gap.
  std::vector<Digit> left;
  for (const Dimension& dimension : dimensions)
    for (const Digit& digit : llvm::reverse(dimension.digits)) {
      if (!left.empty() && left.back().stride == boundedProduct(digit.count, digit.stride))
        left.back() = {boundedProduct(left.back().count, digit.count), digit.stride};
      else if (digit.count != 1)
        left.push_back(digit);
    }
  View result{allocation, elementBits, std::vector<Dimension>(shape.size())};
  for (std::size_t index = shape.size(); index-- > 0;) {
    std::vector<Digit> digits;
    for (std::int64_t wanted = shape[index]; wanted > 1; wanted /= digits.back().count) {
      const std::int64_t taken = left.empty() ? 0 : std::min(wanted, left.back().count);
      if (taken <= 1 || wanted % taken != 0 || left.back().count % taken != 0)
        return std::nullopt;
      digits.push_back({taken, left.back().stride});
      left.back() = {left.back().count / taken, boundedProduct(left.back().stride, taken)};
      if (left.back().count == 1)
        left.pop_back();
    }
    if (!digits.empty())
      result.dimensions[index].digits = std::move(digits);
  }
  return result;
}

std::int64_t View::elementCount() const {
  std::int64_t count = 1;
  for (const Dimension& dimension : dimensions)
    count = boundedProduct(count, dimension.size());
  return count;
}

std::int64_t View::spanBits() const {
  std::int64_t span = elementBits;
  for (const Dimension& dimension : dimensions)
    for (const Digit& digit : dimension.digits)
      span += boundedProduct(std::max<std::int64_t>(digit.count, 1) - 1, std::abs(digit.stride));
  return span;
}

std::optional<unsigned> Views::allocate(std::string name, sync::Space space, std::int64_t size) {
  const std::int64_t alignment = space == sync::Space::Shared ? sharedAlignment : tensorAlignment;
  const std::int64_t end = ends_[static_cast<unsigned>(space)];
  return place(std::move(name), space, (end + alignment - 1) / alignment * alignment, size);
}

std::optional<unsigned> Views::place(std::string name, sync::Space space, std::int64_t address,
                                     std::int64_t size) {
  if (address < 0 || size < 0 || size > addressSpace || address > addressSpace - size)
    return std::nullopt;
  std::int64_t& end = ends_[static_cast<unsigned>(space)];
  end = std::max(end, address + size);
  allocations_.push_back({std::move(name), space, static_cast<sync::Address>(address),
                          static_cast<std::uint32_t>(size)});
  return allocations_.size() - 1;
}

ViewId Views::intern(const View& view) {
  const auto [entry, isNew] = ids_.try_emplace(view, entries_.size() + 1);
  if (isNew)
    entries_.push_back({&entry->first});
  return entry->second;
}

Scalar Views::start(const View& view) {
  return {allocations_[view.allocation].address, {}, intern(view)};
}

const std::vector<sync::Range>& Views::footprint(ViewId id) {
  auto& [view, footprint] = entries_[id - 1];
  if (!footprint.empty() || view->elementCount() <= 0)
    return footprint;
  std::vector<Digit> digits;
  for (const Dimension& dimension : view->dimensions)
    llvm::append_range(digits, dimension.digits);
  llvm::sort(digits, [](const Digit& a, const Digit& b) { return a.stride < b.stride; });

  // Callers check first that the span fits its allocation, which bounds the number of runs.
  std::int64_t run = view->elementBits;
  std::vector<std::int64_t> starts{0};
  for (const Digit& digit : digits) {
    if (digit.stride <= run) {
      run += std::max<std::int64_t>(digit.stride, 0) * (digit.count - 1);
      continue;
    }
    const std::size_t known = starts.size();
    for (std::int64_t step = 1; step < digit.count; ++step)
      for (std::size_t index = 0; index < known; ++index)
        starts.push_back(starts[index] + step * digit.stride);
    llvm::sort(starts);
    starts.erase(llvm::unique(starts), starts.end());
  }
  const std::int64_t unit = unitBits(allocations_[view->allocation].space);
  for (const std::int64_t start : starts)
    footprint.push_back({static_cast<sync::Address>(start / unit),
                         static_cast<std::uint32_t>(llvm::divideCeil(run, unit))});
  return footprint;
}

} // namespace warplint::ir
