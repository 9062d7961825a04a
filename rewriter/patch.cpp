#include "rewriter/patch.h"

#include "warplint/repair.h"

#include <algorithm>
#include <ranges>

namespace warplint {
namespace {

bool comesFirst(const Edit& left, const Edit& right) {
  return std::tie(left.file, left.offset, left.length) <
         std::tie(right.file, right.offset, right.length);
}

} // namespace

std::string applyEdits(std::string_view text, std::span<const Edit> edits) {
  std::vector<Edit> sorted(edits.begin(), edits.end());
  std::ranges::stable_sort(sorted, {},
                           [](const Edit& edit) { return std::pair(edit.offset, edit.length); });
  std::string result;
  std::size_t copied = 0;
  for (const Edit& edit : sorted) {
    result.append(text.substr(copied, edit.offset - copied)).append(edit.text);
    copied = edit.offset + edit.length;
  }
  return result.append(text.substr(copied));
}

namespace rewriter {

std::optional<Patch> Patch::of(std::vector<Edit> edits) {
  std::ranges::stable_sort(edits, comesFirst);
  Patch patch;
  for (Edit& edit : edits) {
    Edit* last = patch.edits_.empty() ? nullptr : &patch.edits_.back();
    if (!last || last->file != edit.file || last->offset + last->length < edit.offset) {
      patch.edits_.push_back(std::move(edit));
    } else if (last->offset + last->length == edit.offset) {
      last->length += edit.length;
      last->text += edit.text;
    } else {
      return std::nullopt;
    }
  }
  patch.findStarts();
  return patch;
}

void Patch::findStarts() {
  starts_.clear();
  for (std::size_t index = 0; index < edits_.size(); ++index) {
    starts_.push_back(edits_[index].offset);
    if (const Edit* last = index > 0 ? &edits_[index - 1] : nullptr;
        last && last->file == edits_[index].file)
      starts_.back() += starts_[index - 1] + last->text.size() - (last->offset + last->length);
  }
}

Patch Patch::then(const Patch& next) const {
  Patch sum = *this;
  // Last first, so that the offsets of the others stay true.
  for (const Edit& edit : std::views::reverse(next.edits_))
    sum.absorb(edit);
  sum.findStarts();
  return sum;
}

/// Replaces `next`, and the edits whose new text it touches, by one edit of the original.
void Patch::absorb(const Edit& next) {
  const std::size_t nextEnd = next.offset + next.length;
  Edit joined{next.file, 0, 0, next.text};
  // The stretch of the patched text that `joined` replaces, and how far its ends have moved.
  ByteRange patched{next.offset, nextEnd};
  std::ptrdiff_t shiftOfBegin = 0;
  std::ptrdiff_t shiftOfEnd = 0;
  std::vector<Edit> kept;
  for (Edit& edit : edits_) {
    const std::size_t begin = edit.offset + shiftOfEnd;
    const std::size_t end = begin + edit.text.size();
    if (edit.file != next.file || begin > nextEnd) {
      kept.push_back(std::move(edit));
      continue;
    }
    shiftOfEnd += std::ssize(edit.text) - static_cast<std::ptrdiff_t>(edit.length);
    if (end < next.offset) {
      shiftOfBegin = shiftOfEnd;
      kept.push_back(std::move(edit));
      continue;
    }
    if (begin < next.offset)
      joined.text.insert(0, edit.text, 0, next.offset - begin);
    if (end > nextEnd)
      joined.text.append(edit.text, nextEnd - begin);
    patched = {std::min(patched.begin, begin), std::max(patched.end, end)};
  }
  joined.offset = patched.begin - shiftOfBegin;
  joined.length = patched.end - shiftOfEnd - joined.offset;
  kept.insert(std::ranges::upper_bound(kept, joined, comesFirst), joined);
  edits_ = std::move(kept);
}

std::string Patch::apply(const std::string& file, std::string_view original) const {
  const auto ofFile = std::ranges::equal_range(edits_, file, {}, &Edit::file);
  return applyEdits(original, ofFile);
}

std::optional<std::size_t> Patch::editUpTo(const std::string& file, std::size_t offset) const {
  const auto ofFile = std::ranges::equal_range(edits_, file, {}, &Edit::file);
  const auto first = starts_.begin() + (ofFile.begin() - edits_.begin());
  const auto next = std::upper_bound(first, first + std::ssize(ofFile), offset);
  return next == first ? std::nullopt : std::optional<std::size_t>(next - starts_.begin() - 1);
}

std::size_t Patch::originOf(const std::string& file, std::size_t offset) const {
  const std::optional<std::size_t> index = editUpTo(file, offset);
  if (!index)
    return offset;
  const Edit& edit = edits_[*index];
  const std::size_t end = starts_[*index] + edit.text.size();
  return offset < end ? edit.offset : edit.offset + edit.length + (offset - end);
}

bool Patch::isNew(const std::string& file, std::size_t offset) const {
  const std::optional<std::size_t> index = editUpTo(file, offset);
  return index && offset < starts_[*index] + edits_[*index].text.size();
}

} // namespace rewriter
} // namespace warplint
