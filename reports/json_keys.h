// The keys of each record in the JSON report. The writer and the reader both walk this one list,
// so they cannot disagree.
//
// `keys.required` names a key that a report must have; `keys.optional` one that is always written,
// but that a script which edits a report may leave out.
#pragma once

#include "warplint/report.h"

#include <concepts>
#include <type_traits>

namespace warplint::reports {

/// `Record`, const for the writer and mutable for the reader.
template <class T, class Record>
concept Like = std::same_as<std::remove_const_t<T>, Record>;

void listKeys(auto& keys, Like<Location> auto& location) {
  keys.required("file", location.file);
  keys.required("line", location.line);
  keys.required("column", location.column);
  keys.optional("endLine", location.endLine);
  keys.optional("endColumn", location.endColumn);
}

void listKeys(auto& keys, Like<SourcePosition> auto& position) {
  keys.required("file", position.file);
  keys.required("line", position.line);
  keys.required("column", position.column);
}

void listKeys(auto& keys, Like<InputError> auto& error) {
  keys.required("message", error.message);
  keys.required("location", error.location);
}

void listKeys(auto& keys, Like<Input> auto& input) {
  keys.required("file", input.file);
  keys.required("sha256", input.sha256);
  keys.optional("error", input.error);
}

void listKeys(auto& keys, Like<Reason> auto& reason) {
  keys.required("code", reason.code);
  keys.required("message", reason.message);
  keys.required("location", reason.location);
}

void listKeys(auto& keys, Like<Argument> auto& argument) {
  keys.required("name", argument.name);
  keys.required("value", argument.value);
  keys.optional("real", argument.real);
}

void listKeys(auto& keys, Like<Assumption> auto& assumption) {
  keys.required("kind", assumption.kind);
  keys.required("message", assumption.message);
  keys.optional("location", assumption.location);
}

void listKeys(auto& keys, Like<SetAsideRun> auto& run) {
  keys.optional("arguments", run.arguments);
  keys.required("why", run.why);
}

void listKeys(auto& keys, Like<Exploration> auto& exploration) {
  keys.optional("launch", exploration.launch);
  keys.optional("runs", exploration.runs);
  keys.optional("unreached", exploration.unreached);
  keys.optional("setAside", exploration.setAside);
  keys.optional("events", exploration.events);
  keys.optional("eventsRun", exploration.eventsRun);
}

void listKeys(auto& keys, Like<Kernel> auto& kernel) {
  keys.required("name", kernel.name);
  keys.optional("symbol", kernel.symbol);
  keys.required("location", kernel.location);
  keys.optional("stage", kernel.stage);
  keys.required("status", kernel.status);
  keys.optional("reason", kernel.reason);
  keys.optional("exploration", kernel.exploration);
  keys.optional("assumptions", kernel.assumptions);
}

void listKeys(auto& keys, Like<WitnessAccess> auto& access) {
  keys.required("action", access.action);
  keys.required("operation", access.operation);
  keys.required("agent", access.agent);
  keys.optional("unit", access.unit);
  keys.optional("trips", access.trips);
  keys.required("location", access.location);
}

void listKeys(auto& keys, Like<WitnessBytes> auto& bytes) {
  keys.required("space", bytes.space);
  keys.optional("buffer", bytes.buffer);
  keys.optional("cta", bytes.cta);
  keys.required("offset", bytes.offset);
  keys.required("size", bytes.size);
}

void listKeys(auto& keys, Like<WitnessStep> auto& step) {
  keys.required("lane", step.lane);
  keys.required("label", step.label);
  keys.optional("conflicting", step.conflicting);
  keys.required("location", step.location);
  keys.optional("source", step.source);
}

void listKeys(auto& keys, Like<WitnessEdge> auto& edge) {
  keys.required("from", edge.from);
  keys.required("to", edge.to);
  keys.optional("label", edge.label);
}

void listKeys(auto& keys, Like<Witness> auto& witness) {
  keys.optional("accesses", witness.accesses);
  keys.optional("bytes", witness.bytes);
  keys.optional("arguments", witness.arguments);
  keys.optional("guesses", witness.guesses);
  keys.optional("timeline", witness.timeline);
  keys.optional("edges", witness.edges);
  keys.optional("assume", witness.assume);
}

void listKeys(auto& keys, Like<Related> auto& related) {
  keys.required("message", related.message);
  keys.required("location", related.location);
  keys.optional("source", related.source);
}

void listKeys(auto& keys, Like<Suppression> auto& suppression) {
  keys.required("kind", suppression.kind);
  keys.optional("reason", suppression.reason);
}

void listKeys(auto& keys, Like<Finding> auto& finding) {
  keys.required("rule", finding.rule);
  keys.optional("pattern", finding.pattern);
  keys.required("severity", finding.severity);
  keys.required("message", finding.message);
  keys.optional("kernels", finding.kernels);
  keys.optional("fingerprint", finding.fingerprint);
  keys.optional("fixes", finding.fixes);
  keys.optional("advice", finding.advice);
  keys.required("location", finding.location);
  keys.optional("source", finding.source);
  keys.optional("related", finding.related);
  keys.optional("witness", finding.witness);
  keys.optional("suppression", finding.suppression);
}

void listKeys(auto& keys, Like<Edit> auto& edit) {
  keys.required("file", edit.file);
  keys.required("offset", edit.offset);
  keys.required("length", edit.length);
  keys.required("text", edit.text);
}

void listKeys(auto& keys, Like<Fix> auto& fix) {
  keys.required("title", fix.title);
  keys.required("safety", fix.safety);
  keys.required("edits", fix.edits);
}

} // namespace warplint::reports
