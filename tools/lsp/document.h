// An open document, and the answers that its last check gives.
#pragma once

#include "tools/lsp/job.h"
#include "tools/lsp/line_map.h"
#include "tools/lsp/protocol.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace warplint::lsp {

/// Nothing for a document that is not warplint's concern.
std::optional<DocumentKind> kindOf(const std::string& path, const std::string& languageId);

struct Document {
  DocumentKind kind = DocumentKind::Ir;
  std::string uri;
  std::string path;
  std::string text;
  std::int64_t version = 0;
  /// What `present` gave; null before the first check, and once an edit of IR has outdated it.
  json::Value result = nullptr;

  /// Applies one of the `contentChanges` of an edit.
  void change(const json::Value& change);

  json::Array diagnostics() const;

  /// The page of each rule with a finding at `position`; null if there is none.
  json::Value hover(Position position) const;

  /// Gives the editor's text of a file, if that is open.
  using OpenText = std::function<const std::string*(const std::string& uri)>;

  /// The answer to a request for code actions. An edit is checked only for the text that it was
  /// made for, so it is withheld once that has changed.
  json::Array actions(const json::Value& request, const OpenText& openText) const;

  /// Whether fixes that are still being sought could be part of that answer.
  bool awaitsFixes(const json::Value& request) const;

private:
  LineMap sinceCheck() const;
};

} // namespace warplint::lsp
