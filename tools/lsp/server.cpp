// The main thread only reads messages and keeps the documents. Each check comes in two jobs: one
// for the diagnostics, and then, if there are findings, a slower one for their fixes.

#include "tools/lsp/server.h"

#include "core/json_text.h"
#include "core/paths.h"
#include "reports/writers.h"
#include "tools/lsp/document.h"
#include "tools/lsp/job.h"
#include "tools/lsp/protocol.h"
#include "tools/lsp/worker.h"

#include <llvm/Support/LSP/Transport.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace warplint::lsp {
namespace {

using Reply = llvm::lsp::Callback<json::Value>;

/// LLVM's own records lack keys that this server needs.
struct Params {
  json::Value value = nullptr;

  std::string uri() const {
    return lookUp(value, {"textDocument", "uri"}).getAsString().value_or("").str();
  }
};

// NOLINTNEXTLINE(readability-identifier-naming): LLVM finds it by this name.
bool fromJSON(const json::Value& value, Params& params, json::Path /*path*/) {
  params.value = value;
  return true;
}

/// LLVM's transport stops alike at "exit" and at a message that is no request, and its parser
/// recurses without a limit.
class GuardedInput : public llvm::lsp::JSONTransportInput {
public:
  bool hasError() const override { return input_.hasError(); }
  bool isEndOfInput() const override { return input_.isEndOfInput(); }

  llvm::LogicalResult readDelimitedMessage(std::string& message) override {
    return readStandardMessage(message);
  }

  llvm::LogicalResult readStandardMessage(std::string& message) override {
    constexpr int deepest = 256;
    constexpr std::size_t longestExit = 256;
    isAtExit_ = false;
    if (llvm::failed(input_.readStandardMessage(message)) || nestsDeeperThan(message, deepest))
      return llvm::failure();
    if (message.size() < longestExit)
      if (const auto parsed = llvm::expectedToOptional(json::parse(message)))
        isAtExit_ = member<std::string>(*parsed, "method") == "exit";
    return llvm::success();
  }

  bool isAtExit() const { return isAtExit_; }

private:
  llvm::lsp::JSONTransportInputOverFile input_{stdin};
  bool isAtExit_ = false;
};

class Server {
public:
  Server(llvm::lsp::MessageHandler& handler, std::vector<std::string> flags)
      : flags_(std::move(flags)),
        publish_(handler.outgoingNotification<json::Value>("textDocument/publishDiagnostics")),
        progress_(handler.outgoingNotification<json::Value>("$/progress")),
        createProgress_(handler.outgoingRequest<json::Value, Params>(
            "window/workDoneProgress/create",
            [this](const json::Value& id, llvm::Expected<Params> answer) {
              if (llvm::expectedToOptional(std::move(answer)))
                beginProgress(id);
            })),
        register_(handler.outgoingRequest<json::Value, Params>(
            "client/registerCapability", [](const json::Value&, llvm::Expected<Params> answer) {
              llvm::consumeError(answer.takeError());
            })) {
    handler.method("initialize", this, &Server::initialize);
    handler.method("shutdown", this, &Server::shutDown);
    handler.method("textDocument/codeAction", this, &Server::codeActions);
    handler.method("textDocument/hover", this, &Server::hover);
    handler.notification("initialized", this, &Server::watchSettings);
    handler.notification("textDocument/didOpen", this, &Server::open);
    handler.notification("textDocument/didChange", this, &Server::change);
    handler.notification("textDocument/didSave", this, &Server::save);
    handler.notification("textDocument/didClose", this, &Server::close);
    handler.notification("workspace/didChangeWatchedFiles", this, &Server::checkAll);
  }

  bool isShutDown() const { return isShutDown_; }

private:
  struct Request {
    json::Value params;
    Reply reply;
  };

  struct Open {
    Document document;
    /// Names the latest check, so that the result of an earlier one is dropped.
    std::uint64_t ticket = 0;
    bool isBeingChecked = false;
    /// Requests for code actions, which wait for that check.
    std::vector<Request> waiting;
  };

  void initialize(const Params& params, Reply reply) {
    const std::scoped_lock lock(mutex_);
    const auto can = [&](std::initializer_list<llvm::StringRef> keys) {
      return lookUp(lookUp(params.value, {"capabilities"}), keys).getAsBoolean().value_or(false);
    };
    showsProgress_ = can({"window", "workDoneProgress"});
    watchesFiles_ = can({"workspace", "didChangeWatchedFiles", "dynamicRegistration"});
    const llvm::ArrayRef<json::Value> folders =
        elementsOf(lookUp(params.value, {"workspaceFolders"}));
    const auto root = folders.empty() ? member<std::string>(params.value, "rootUri")
                                      : member<std::string>(folders.front(), "uri");
    if (const std::optional<std::string> path = pathOf(root.value_or("")))
      workspace_ = absolutePath(*path);

    constexpr int incremental = 2;
    reply(json::Object{
        {"serverInfo", json::Object{{"name", "warplint"}, {"version", reports::toolVersion()}}},
        {"capabilities",
         json::Object{{"textDocumentSync",
                       json::Object{{"openClose", true}, {"change", incremental}, {"save", true}}},
                      {"codeActionProvider",
                       json::Object{{"codeActionKinds", {"quickfix", "source.fixAll.warplint"}}}},
                      {"hoverProvider", true}}}});
  }

  void watchSettings(const Params& /*params*/) {
    if (!watchesFiles_)
      return;
    json::Array watchers;
    for (const char* name : {"warplint.toml", "pyproject.toml", "compile_commands.json"})
      watchers.push_back(json::Object{{"globPattern", std::string("**/") + name}});
    const json::Value registration =
        json::Object{{"id", "settings"},
                     {"method", "workspace/didChangeWatchedFiles"},
                     {"registerOptions", json::Object{{"watchers", std::move(watchers)}}}};
    register_(json::Object{{"registrations", json::Array({registration})}}, "settings");
  }

  void shutDown(const Params& /*params*/, Reply reply) {
    const std::scoped_lock lock(mutex_);
    isShutDown_ = true;
    for (auto& [uri, open] : documents_)
      cancel(open);
    documents_.clear();
    reply(nullptr);
  }

  void open(const Params& params) {
    const std::scoped_lock lock(mutex_);
    const json::Value& item = lookUp(params.value, {"textDocument"});
    const std::string uri = params.uri();
    const std::string language = member<std::string>(item, "languageId").value_or("");
    const std::string unsaved = extensionOf(uri).empty() ? "untitled." + language : uri;
    const std::string path = absolutePath(
        pathOf(uri).value_or("<unsaved>/" + llvm::sys::path::filename(unsaved).str()), workspace_);
    const std::optional<DocumentKind> kind = kindOf(path, language);
    if (!kind || uri.empty())
      return;
    Open& open = documents_[uri];
    open.document = {*kind, uri, path, member<std::string>(item, "text").value_or(""),
                     member<std::int64_t>(item, "version").value_or(0)};
    check(open);
  }

  void change(const Params& params) {
    const std::scoped_lock lock(mutex_);
    Open* open = find(params.uri());
    if (!open)
      return;
    Document& document = open->document;
    for (const json::Value& change : elementsOf(lookUp(params.value, {"contentChanges"})))
      document.change(change);
    document.version = lookUp(params.value, {"textDocument", "version"}).getAsInteger().value_or(0);
    if (document.kind == DocumentKind::Ir) {
      document.result = nullptr;
      check(*open);
    } else {
      answer(*open, /*mayWait=*/false);
    }
  }

  /// A header may be part of any open unit, and a unit may be what an open header is checked by.
  void save(const Params& params) {
    const std::scoped_lock lock(mutex_);
    Open* saved = find(params.uri());
    if (!saved || saved->document.kind == DocumentKind::Ir)
      return;
    check(*saved);
    for (auto& [uri, open] : documents_)
      if (&open != saved && open.document.kind != DocumentKind::Ir &&
          (open.document.kind == DocumentKind::Header ||
           saved->document.kind == DocumentKind::Header))
        check(open);
  }

  void close(const Params& params) {
    const std::scoped_lock lock(mutex_);
    if (Open* open = find(params.uri())) {
      cancel(*open);
      documents_.erase(params.uri());
      publish_(json::Object{{"uri", params.uri()}, {"diagnostics", json::Array()}});
    }
  }

  void checkAll(const Params& /*params*/) {
    const std::scoped_lock lock(mutex_);
    for (auto& [uri, open] : documents_)
      check(open);
  }

  void hover(const Params& params, Reply reply) {
    const std::scoped_lock lock(mutex_);
    const Open* open = find(params.uri());
    const std::optional<Position> position = member<Position>(params.value, "position");
    reply(open && position ? open->document.hover(*position) : nullptr);
  }

  void codeActions(const Params& params, Reply reply) {
    const std::scoped_lock lock(mutex_);
    Open* open = find(params.uri());
    if (!open)
      return reply(json::Array());
    open->waiting.push_back({params.value, std::move(reply)});
    answer(*open, /*mayWait=*/true);
  }

  // The functions from here on are called with the lock held, unless they take it.

  Open* find(const std::string& uri) {
    const auto found = documents_.find(uri);
    return found == documents_.end() ? nullptr : &found->second;
  }

  void answer(Open& open, bool mayWait) {
    const auto openText = [&](const std::string& uri) -> const std::string* {
      const std::string file = realPath(pathOf(uri).value_or(""));
      for (const auto& [otherUri, other] : documents_)
        if (realPath(other.document.path) == file)
          return &other.document.text;
      return nullptr;
    };
    for (Request& request : std::exchange(open.waiting, {})) {
      if (mayWait && (open.isBeingChecked || open.document.awaitsFixes(request.params)))
        open.waiting.push_back(std::move(request));
      else
        request.reply(open.document.actions(request.params, openText));
    }
  }

  void cancel(Open& open) {
    for (Worker* worker : {&irWorker_, &cudaWorker_, &fixWorker_})
      worker->cancel(open.document.uri);
    answer(open, /*mayWait=*/false);
  }

  void check(Open& open) {
    cancel(open);
    const Document& document = open.document;
    const bool isIr = document.kind == DocumentKind::Ir;
    Job job{document.kind, document.uri, document.path, isIr ? document.text : "", workspace_};
    if (document.kind == DocumentKind::Header)
      for (const auto& [uri, other] : documents_)
        if (other.document.kind == DocumentKind::Unit)
          job.openUnits.push_back(realPath(other.document.path));
    open.ticket = ++lastTicket_;
    open.isBeingChecked = true;
    submit(isIr ? irWorker_ : cudaWorker_, std::move(job), open.ticket);
  }

  void submit(Worker& worker, Job job, std::uint64_t ticket) {
    const std::string uri = job.uri;
    worker.submit(uri, [this, job = std::move(job), ticket](const std::stop_token& stop) {
      const std::string token = requestProgress(job, ticket);
      json::Value result = runJob(job, flags_, stop);
      const std::scoped_lock lock(mutex_);
      if (Open* open = find(job.uri); open && open->ticket == ticket && !result.getAsNull())
        finish(*open, job, std::move(result));
      endProgress(token);
    });
  }

  void finish(Open& open, Job job, json::Value result) {
    Document& document = open.document;
    // Should the search for fixes fail, the diagnostics and their other actions still hold.
    if (job.withFixes && lookUp(result, {"texts"}).getAsNull())
      document.result.getAsObject()->erase("wantsFixes");
    else
      document.result = std::move(result);
    open.isBeingChecked = false;
    if (!job.withFixes)
      publish_(json::Object{{"uri", document.uri},
                            {"version", document.version},
                            {"diagnostics", document.diagnostics()}});
    if (member<bool>(document.result, "wantsFixes").value_or(false) && !isShutDown_) {
      job.withFixes = true;
      submit(fixWorker_, std::move(job), open.ticket);
    }
    answer(open, /*mayWait=*/true);
  }

  /// IR is checked at every keystroke, too often to announce.
  std::string requestProgress(const Job& job, std::uint64_t ticket) {
    const std::scoped_lock lock(mutex_);
    if (!showsProgress_ || job.kind == DocumentKind::Ir)
      return {};
    std::string token = (job.withFixes ? "warplint-fix-" : "warplint-") + std::to_string(ticket);
    activities_[token] = {(job.withFixes ? "seeking fixes for " : "checking ") +
                          llvm::sys::path::filename(job.path).str()};
    createProgress_(json::Object{{"token", token}}, token);
    return token;
  }

  /// A token may be used only once the client has accepted it.
  void beginProgress(const json::Value& token) {
    const std::scoped_lock lock(mutex_);
    const auto activity = activities_.find(token.getAsString().value_or("").str());
    if (activity == activities_.end())
      return;
    activity->second.hasBegun = true;
    progress_(json::Object{{"token", token},
                           {"value", json::Object{{"kind", "begin"},
                                                  {"title", "warplint"},
                                                  {"message", toText(activity->second.message)}}}});
  }

  void endProgress(const std::string& token) {
    if (const auto activity = activities_.extract(token); activity && activity.mapped().hasBegun)
      progress_(json::Object{{"token", token}, {"value", json::Object{{"kind", "end"}}}});
  }

  struct Activity {
    std::string message;
    bool hasBegun = false;
  };

  const std::vector<std::string> flags_;
  llvm::lsp::OutgoingNotification<json::Value> publish_;
  llvm::lsp::OutgoingNotification<json::Value> progress_;
  llvm::lsp::OutgoingRequest<json::Value> createProgress_;
  llvm::lsp::OutgoingRequest<json::Value> register_;

  std::mutex mutex_;
  std::string workspace_;
  bool showsProgress_ = false;
  bool watchesFiles_ = false;
  bool isShutDown_ = false;
  std::map<std::string, Open> documents_;
  std::map<std::string, Activity> activities_;
  std::uint64_t lastTicket_ = 0;

  // A compile must not hold up typing, nor a search for fixes either. The workers come last, so
  // that they end first, and the one that the others submit to outlives them.
  Worker fixWorker_;
  Worker cudaWorker_;
  Worker irWorker_;
};

} // namespace

int serve(const std::vector<std::string>& flags) {
  // A client that has gone shows as the end of the input.
  std::signal(SIGPIPE, SIG_IGN);
  auto owned = std::make_unique<GuardedInput>();
  const GuardedInput& input = *owned;
  llvm::lsp::JSONTransport transport(std::move(owned), llvm::outs());
  llvm::lsp::MessageHandler handler(transport);
  bool wasOrderly = false;
  {
    Server server(handler, flags);
    while (!input.isAtExit() && !input.isEndOfInput() && !input.hasError())
      llvm::consumeError(transport.run(handler));
    wasOrderly = server.isShutDown();
  }
  llvm::outs().clear_error();
  return wasOrderly ? 0 : 1;
}

} // namespace warplint::lsp
