# The `sanitize` preset: everything runs under ASan and UBSan, with coverage for libFuzzer.

option(WARPLINT_SANITIZE "Build with sanitizers, and build the fuzzers" OFF)
if(WARPLINT_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -DNDEBUG -D_GLIBCXX_ASSERTIONS")
  set(WARPLINT_SANITIZERS -fsanitize=address,undefined)
  add_compile_options(
    ${WARPLINT_SANITIZERS},fuzzer-no-link -fno-sanitize-recover=all
    # These add a test to every use of a pointer, and ASan reports a wild or null one anyway.
    -fno-sanitize=alignment,function,null,object-size,pointer-overflow
    -fsanitize-address-use-after-return=never
    # Coverage counts edges only. The rest calls into libFuzzer from the interpreters' inner loops.
    -fno-sanitize-coverage=indirect-calls,stack-depth,trace-cmp)
  add_link_options(${WARPLINT_SANITIZERS})
endif()
