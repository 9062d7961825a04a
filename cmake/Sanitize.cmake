# The `sanitize` preset: everything runs under ASan and UBSan, with coverage for libFuzzer.

option(WARPLINT_SANITIZE "Build with sanitizers, and build the fuzzers" OFF)
if(WARPLINT_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -DNDEBUG -D_GLIBCXX_ASSERTIONS")
  # Tracing comparisons would slow the interpreters several times over.
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
                      -fno-sanitize-coverage=trace-cmp)
  add_link_options(-fsanitize=address,undefined)
endif()
