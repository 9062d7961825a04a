// A small report with every field filled in, and the files that it points into.
#pragma once

#include "reports/format.h"

#include <map>
#include <string>

namespace warplint::reports {

struct Sample {
  std::map<std::string, std::string> files{{"k.cu", "__global__ void k() {\n"
                                                    "  tile[x] = 1;\n"
                                                    "  out[x] = tile[x ^ 1];\n"
                                                    "}\n"},
                                           {"k.ptx", ".entry k() {\n"
                                                     "\tst.shared.u32 [%r1], 1;\n"
                                                     "\tld.shared.u32 %r2, [%r3];\n"
                                                     "}\n"}};
  Report report;

  Sample() {
    const Location store{"k.ptx", 2, 2, 2, 25};
    const Location load{"k.ptx", 3, 2, 3, 27};
    const SourcePosition storeSource{"k.cu", 2, 3};
    const SourcePosition loadSource{"k.cu", 3, 12};
    report.inputs = {{"k.ptx", "00ff", std::nullopt}};
    report.kernels = {{.name = "k",
                       .symbol = "_Z1kv",
                       .location = {"k.ptx", 1, 8, 1, 9},
                       .stage = "final",
                       .exploration = {"64x1x1 threads", {{{"n", -3}}}, {{"k.ptx", 4, 1, 4, 2}}}}};
    report.fixes = {{"add a barrier", Safety::Safe, {{"k.ptx", 38, 0, "\tbar.sync 0;\n"}}}};
    report.findings = {
        {.rule = "smem-raw-race",
         .pattern = "unordered",
         .message = "a read races with a write",
         .kernels = {0},
         .fingerprint = "abc-1",
         .fixes = {0},
         .advice = "add __syncthreads()",
         .location = load,
         .source = loadSource,
         .related = {{"the write", store, storeSource}},
         .witness = {.accesses = {{"write", "st.shared", "thread 32", "", {1, 2}, store},
                                  {"read", "ld.shared", "thread 0", "TMA", {}, load}},
                     .bytes = WitnessBytes{"shared", "tile", 1, 128, 4},
                     .arguments = {{"n", -3}},
                     .guesses = {"64 threads"},
                     .timeline = {{"warp 1", "st.shared", true, store, storeSource},
                                  {"warp 0", "ld.shared", true, load, loadSource}},
                     .edges = {{"warp 0", "barrier 1", "32 of 64"}}}}};
  }

  Finding& finding() { return report.findings.front(); }

  RenderContext context() const {
    return {.readFile = [this](const std::string& file) {
      return files.contains(file) ? std::optional(files.at(file)) : std::nullopt;
    }};
  }

  std::string as(Format format) const { return render(report, format, context()); }
};

} // namespace warplint::reports
