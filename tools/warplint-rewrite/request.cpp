#include "tools/warplint-rewrite/request.h"

#include "tools/common/command_line.h"
#include "tools/common/nearest.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace warplint::tools {

std::optional<RewriteRequest> parseRequest(std::span<char* const> arguments) {
  CLI::App app("Repairs a GPU kernel, and emits it as source, PTX or a cubin.", "warplint-rewrite");
  app.footer("Exit status: 0 the output is written; 1 it is written, but still has an error;\n"
             "2 bad usage or bad input, and nothing is written.");
  RewriteRequest request;
  app.add_option("INPUT", request.input, "PTX, TTGIR or upstream MLIR; - for standard input")
      ->type_name("")
      ->required();
  addValueFlag(app, "--emit", "KIND", "source, ptx or cubin", [&](const std::string& kind) {
    request.product = static_cast<Product>(choose("kind", kind, {"source", "ptx", "cubin"}));
  })->required();
  app.add_option("-o,--output", request.output, "The file to write; - for standard output")
      ->type_name("OUTPUT")
      ->required();
  app.add_option("--fixes", request.report, "Apply the fixes of this JSON report, and no others")
      ->type_name("REPORT");
  app.add_flag_callback(
      "--unsafe-fixes", [&] { request.allowed = Safety::Unsafe; },
      "Also apply fixes that change a count, schedule or layout, or narrow a fence");
  app.add_option("--config", request.configuration, "Use this configuration, not the nearest")
      ->type_name("FILE");
  app.add_option("--ptxas", request.ptxas, "The ptxas that assembles a cubin")->type_name("PATH");
  app.add_option("--python", request.python, "The Python whose Triton compiles TTGIR")
      ->type_name("PATH");
  addLaunchFlags(app, request.options);
  app.get_option("--target")
      ->description(
          "The GPU to emit code for, such as sm_90a or sm_100a; by default the input's own");
  if (!parseArguments(app, arguments))
    return std::nullopt;
  return request;
}

} // namespace warplint::tools
