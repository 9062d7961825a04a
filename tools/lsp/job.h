// One check of one document. Each runs in a process of its own, so that it can be cancelled at any
// point, and neither its memory nor a crash stays with the server.
#pragma once

#include "tools/check/session.h"
#include "tools/inputs/plan.h"
#include "tools/lsp/protocol.h"

#include <stop_token>
#include <string>
#include <vector>

namespace warplint::lsp {

enum class DocumentKind {
  /// PTX or MLIR, which is checked as it is typed.
  Ir,
  /// These two are checked as they are saved.
  Unit,
  Header
};

struct Job {
  DocumentKind kind = DocumentKind::Ir;
  std::string uri;
  std::string path;
  /// The editor's text, for IR.
  std::string text;
  /// Where to seek the files that include a header; these are tried first.
  std::string workspace;
  std::vector<std::string> openUnits;
  bool withFixes = false;
};

/// Runs this program again, with `--lsp-job` before the server's own `flags`. The result is what
/// `present` gives, or null if the job was stopped.
json::Value runJob(const Job& job, const std::vector<std::string>& flags,
                   const std::stop_token& stop);

/// What the server's flags ask of every check.
struct JobSettings {
  tools::InputRequest request;
  tools::CheckSettings check;
  std::string config;
  std::string baseline;
  unsigned jobs = 1;
};

/// The other end of `runJob`: takes the value of `--lsp-job`, and prints the result.
void serveJob(const std::string& description, const JobSettings& settings);

} // namespace warplint::lsp
