// The libFuzzer target. It is built once for each FUZZED_LANGUAGE.
#include "test/fuzz/check_input.h"
#include "test/fuzz/mutate.h"

#include <algorithm>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// One mutation in four is libFuzzer's own, which works on bytes and mostly tests the reader.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  std::mt19937 random(seed);
  if (random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, most);
  std::string text(data, data + size);
  warplint::fuzz::mutate(text, random);
  text.resize(std::min(text.size(), most));
  std::ranges::copy(text, data);
  return text.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  warplint::fuzz::checkInput({data, data + size}, warplint::Language::FUZZED_LANGUAGE);
  return 0;
}
