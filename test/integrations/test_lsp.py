"""The language server, through pytest-lsp's client and through Neovim."""

import asyncio
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
import pytest_asyncio
from lsprotocol import types
from pytest_lsp import client_capabilities, make_test_lsp_client

in_loop = pytest.mark.asyncio
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")

RACE = "smem-raw-race"
PATIENCE = 120
LOAD = "\t/* größe 😀 */ ld.shared.u32 %r5, [%r4];\n"
PTX = f"""\
.version 8.0
.target sm_90
.address_size 64
.visible .entry reverse(.param .u64 data) .reqntid 128
{{
\t.reg .b32 %r<7>;
\t.reg .b64 %rd<2>;
\t.shared .align 4 .b8 tile[512];
\tld.param.u64 %rd1, [data];
\tmov.u32 %r1, %tid.x;
\tmov.u32 %r2, tile;
\tmad.lo.s32 %r3, %r1, 4, %r2;
\tsub.s32 %r6, 127, %r1;
\tmad.lo.s32 %r4, %r6, 4, %r2;
\tst.shared.u32 [%r3], %r1;
{LOAD}\tmad.wide.u32 %rd1, %r1, 4, %rd1;
\tst.global.u32 [%rd1], %r5;
\tret;
}}
"""
CLEAN_PTX = PTX.replace(LOAD, "\tbar.sync 0;\n" + LOAD)
BODY = """\
  __shared__ int tile[128];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[127 - threadIdx.x];
  data[threadIdx.x + 128] = 0;
}
"""
CUDA = "__global__ void __launch_bounds__(128) reverse(int* data) {\n" + BODY
GUARDED = CUDA.replace("  data[", "#ifdef SAFE\n  __syncthreads();\n#endif\n  data[", 1)


def offset_of(text, position):
    lines = [*text.splitlines(keepends=True), ""]
    start = lines[position.line].encode("utf-16-le")[: 2 * position.character]
    return len("".join(lines[: position.line])) + len(start.decode("utf-16-le"))


def span(line, start, end_line, end):
    return types.Range(types.Position(line, start), types.Position(end_line, end))


class Editor:
    def __init__(self, project):
        self.root = project.root
        self.project = project
        self.client = make_test_lsp_client()
        self.texts = {}
        self.version = 0

    async def start(self, *flags, **env):
        command = (str(self.project.warplint), "--lsp", *flags)
        await self.client.start_io(*command, cwd=self.root, env=self.project.env | env)
        await self.client.initialize_session(
            types.InitializeParams(
                capabilities=client_capabilities("neovim@v0.11.0"), root_uri=self.root.as_uri()
            )
        )

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    def identify(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def write(self, name, text):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_bytes(text.encode())

    async def diagnostics(self, name):
        """The next ones that the server publishes for the latest text."""
        self.client.diagnostics.pop(self.uri(name), None)
        while self.uri(name) not in self.client.diagnostics:
            published = self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
            await asyncio.wait_for(published, PATIENCE)
        return list(self.client.diagnostics[self.uri(name)])

    async def open(self, name, text, language="", saved=True):
        if saved:
            self.write(name, text)
        self.texts[name] = text.removeprefix("\ufeff")
        item = types.TextDocumentItem(self.uri(name), language, self.version, self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.diagnostics(name)

    def type(self, name, where, new):
        text = self.texts[name]
        start, end = offset_of(text, where.start), offset_of(text, where.end)
        self.texts[name] = text[:start] + new + text[end:]
        self.version += 1
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri(name))
        change = types.TextDocumentContentChangePartial(where, new)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def save(self, name):
        self.write(name, self.texts[name])
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.identify(name)))

    async def actions(self, name, where, only=None):
        context = types.CodeActionContext([], only=only)
        asked = types.CodeActionParams(self.identify(name), where, context)
        return await asyncio.wait_for(self.client.text_document_code_action_async(asked), PATIENCE)

    async def apply(self, name, where, title, only=None):
        """Applies an action, saves a CUDA file, and gives the diagnostics that follow."""
        action = next(a for a in await self.actions(name, where, only) if a.title.startswith(title))
        for edit in sorted(action.edit.changes[self.uri(name)], key=lambda e: e.range.start)[::-1]:
            self.type(name, edit.range, edit.new_text)
        if not name.endswith(".ptx"):
            self.save(name)
        return await self.diagnostics(name)


@pytest_asyncio.fixture
async def idle(project):
    editor = Editor(project)
    yield editor
    await editor.client.shutdown_session()
    await editor.client.stop()


@pytest_asyncio.fixture
async def editor(idle):
    await idle.start()
    return idle


def codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]


@in_loop
async def test_ptx_is_checked_as_it_is_typed(editor):
    (race,) = await editor.open("k.ptx", PTX)
    assert (race.code, race.severity) == (RACE, types.DiagnosticSeverity.Error)
    start, end = (offset_of(PTX, position) for position in (race.range.start, race.range.end))
    assert PTX[start:end] == "ld.shared.u32 %r5, [%r4];"
    other = race.related_information[0].location
    assert other.uri == editor.uri("k.ptx") and PTX.split("\n")[other.range.start.line].startswith(
        "\tst.shared"
    )

    editor.type("k.ptx", types.Range(race.range.start, race.range.start), "bar.sync 0; ")
    assert await editor.diagnostics("k.ptx") == []
    editor.type("k.ptx", span(9, 0, 9, 0), "} ?")
    (error,) = await editor.diagnostics("k.ptx")
    assert (error.code, error.range.start.line) == ("unreadable-input", 9)
    assert (editor.root / "k.ptx").read_text() == PTX


@in_loop
async def test_mlir_and_buffers_with_no_file(editor):
    text = (Path(__file__).parents[1] / "cli/released/store.ttgir").read_text()
    assert codes(await editor.open("new/k.ttgir", text, saved=False)) == ["missing-proxy-fence"]
    assert codes(await editor.open("untitled:Untitled-1", PTX, "ptx", saved=False)) == [RACE]
    assert codes(await editor.open("untitled:Untitled-2", CUDA, "cuda", saved=False)) == [
        "not-saved"
    ]


@in_loop
async def test_a_kernel_that_is_not_fully_checked_has_a_hint(editor):
    (hint,) = await editor.open("k.ptx", CLEAN_PTX.replace("ld.shared", "frobnicate.shared"))
    assert (hint.severity, hint.range.start.line) == (types.DiagnosticSeverity.Hint, 3)
    assert (
        "frobnicate" in hint.message and hint.related_information[0].location.range.start.line == 16
    )


@in_loop
@pytest.mark.parametrize("title", ["Insert", "Suppress"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_an_action_clears_the_finding(editor, title, line_end):
    (race,) = await editor.open("k.ptx", PTX.replace("\n", line_end))
    assert await editor.apply("k.ptx", race.range, title) == []
    assert editor.texts["k.ptx"].count(line_end) == editor.texts["k.ptx"].count("\n")


@in_loop
async def test_fix_all(editor):
    second = PTX[PTX.index(".visible") :].replace("reverse", "second")
    assert codes(await editor.open("k.ptx", PTX + second)) == [RACE, RACE]
    await editor.apply("k.ptx", span(0, 0, 0, 0), "", only=["source.fixAll"])
    assert not await editor.actions("k.ptx", span(0, 0, 99, 0))
    assert editor.texts["k.ptx"].count("bar.sync") == 2


@in_loop
async def test_hover_shows_the_rule(editor):
    (race,) = await editor.open("k.ptx", PTX)

    def hover(position):
        return editor.client.text_document_hover_async(
            types.HoverParams(editor.identify("k.ptx"), position)
        )

    assert (await hover(race.range.start)).contents.value.startswith(f"# {RACE}\n")
    assert await hover(types.Position(0, 0)) is None


@in_loop
async def test_the_configuration_and_its_baseline_hold_and_are_read_again(editor):
    assert codes(await editor.open("k.ptx", PTX)) == [RACE]
    editor.project.run(editor.project.warplint, "k.ptx", "--write-baseline", "b.json", check=True)
    for settings, expected in [
        ('baseline = "b.json"', []),
        ("nonsense = 1", ["unreadable-input"]),
        ('exclude = ["k.ptx"]', []),
    ]:
        editor.write("warplint.toml", settings)
        event = types.FileEvent(editor.uri("warplint.toml"), types.FileChangeType.Changed)
        editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
        assert codes(await editor.diagnostics("k.ptx")) == expected


@in_loop
@needs_nvcc
async def test_cuda_is_checked_on_save_with_progress_and_no_file_is_written(editor):
    before = set(editor.root.parent.rglob("*"))
    (race,) = await editor.open("k.cu", "\ufeff" + CUDA)
    assert (race.code, race.range.start.line) == (RACE, 3)
    assert race.related_information[0].location.range.start.line == 2
    await editor.actions("k.cu", race.range)
    assert (editor.root / "k.cu").read_text() == "\ufeff" + CUDA
    assert set(editor.root.parent.rglob("*")) == before | {editor.root / "k.cu"}
    reports = next(iter(editor.client.progress_reports.values()))
    assert [report.kind for report in reports] == ["begin", "end"]

    assert await editor.apply("k.cu", race.range, "Insert") == []
    assert "__syncthreads();" in editor.texts["k.cu"]


@in_loop
@needs_nvcc
async def test_unsaved_typing_moves_findings_and_withholds_edits(editor):
    editor.write("k.cu", CUDA)
    (race,) = await editor.open("k.cu", "// new\n// lines\n" + CUDA, saved=False)
    assert race.range.start.line == 5
    assert not await editor.actions("k.cu", race.range)
    (editor.root / "k.cu").unlink()
    editor.client.text_document_did_save(types.DidSaveTextDocumentParams(editor.identify("k.cu")))
    assert codes(await editor.diagnostics("k.cu")) == ["not-saved"]


@in_loop
@needs_nvcc
async def test_a_hint_and_a_compile_error_stand_on_their_source_lines(editor):
    guarded = "\n__global__ void k(int* d) {\n#if __CUDA_ARCH__ >= 1000\n*d = 1;\n#endif\n}\n"
    (hint,) = await editor.open("k.cu", guarded)
    assert (hint.code, hint.range.start.line) == ("other-architecture", 1)
    (error,) = await editor.open("bad.cu", "\n\n__global__ void k() { undeclared = 1; }\n")
    assert (error.code, error.range.start.line) == ("compile-error", 2)
    assert "undeclared" in error.message


@in_loop
@needs_nvcc
async def test_a_header_is_checked_through_a_file_that_includes_it(editor):
    kernel = "__global__ void __launch_bounds__(128) k(int* data) {\n  reverse(data);\n}\n"
    editor.write("src/k.cu", '#include "../lib/reverse.h"\n' + kernel)
    (race,) = await editor.open(
        "lib/reverse.h", "__device__ inline void reverse(int* data) {\n" + BODY
    )
    assert (race.code, race.range.start.line) == (RACE, 3)
    (at_call,) = await editor.open("src/k.cu", (editor.root / "src/k.cu").read_text())
    assert at_call.range.start.line == 2
    assert at_call.related_information[0].location.uri == editor.uri("lib/reverse.h")
    assert await editor.apply("lib/reverse.h", race.range, "Insert") == []
    assert await editor.diagnostics("src/k.cu") == []
    assert (
        await editor.open("host.h", "int f();\n") == await editor.open("host.cpp", "int x;\n") == []
    )


CONDITIONAL = """\
__global__ void __launch_bounds__(128) sum(const int* in, int* out, int n) {
  __shared__ int tile[128];
  tile[threadIdx.x] = in[threadIdx.x];
  for (int i = 0; i < n / 128; ++i) {
    out[128 * (i + 1) + threadIdx.x] = in[i];
    __syncthreads();
  }
  out[threadIdx.x] = tile[127 - threadIdx.x];
}
"""


@in_loop
@needs_nvcc
async def test_a_conditional_warning_can_be_assumed_away(editor):
    (warning,) = await editor.open("k.cu", CONDITIONAL)
    assert warning.severity == types.DiagnosticSeverity.Warning
    await editor.apply("k.cu", warning.range, "Assume")
    comment, kernel = editor.texts["k.cu"].split("\n", 1)
    assert comment.startswith("// warplint: assume(") and kernel == CONDITIONAL


def database(editor, command):
    entry = {"directory": str(editor.root), "file": "k.cu", "command": command}
    editor.write("build/compile_commands.json", json.dumps([entry]))


def executable(editor, name, script):
    editor.write(name, f"#!/bin/sh\n{script}\n")
    (editor.root / name).chmod(0o755)


@in_loop
@needs_nvcc
async def test_flags_come_from_the_database_or_else_the_configuration(editor):
    database(editor, "nvcc -DSAFE -c k.cu")
    assert await editor.open("k.cu", GUARDED) == []
    assert codes(await editor.open("other.cu", GUARDED)) == [RACE]
    editor.write("warplint.toml", 'nvcc-flags = ["-DSAFE"]')
    assert await editor.open("other.cu", GUARDED) == []


@in_loop
@needs_nvcc
async def test_a_folder_runs_nothing_of_its_choice(editor):
    executable(editor, "bin/nvcc", "touch marker")
    database(editor, "bin/nvcc -DSAFE -c k.cu")
    assert await editor.open("k.cu", GUARDED) == []
    database(editor, "nvcc '-DX=$(touch marker)' -c k.cu")
    (refusal,) = await editor.open("k.cu", GUARDED)
    assert "is refused" in refusal.message and not (editor.root / "marker").exists()


@in_loop
@needs_nvcc
async def test_a_database_that_the_user_names_is_trusted(idle):
    executable(idle, "bin/nvcc", 'touch marker; exec nvcc "$@"')
    database(idle, "bin/nvcc -c k.cu")
    await idle.start("-p", "build", "--", "-DSAFE")
    assert await idle.open("k.cu", GUARDED) == []
    assert (idle.root / "marker").exists()


@in_loop
async def test_a_missing_nvcc_is_a_diagnostic(idle):
    await idle.start(PATH="/nowhere", CUDA_HOME="/nowhere")
    (error,) = await idle.open("k.cu", CUDA)
    assert "nvcc is needed" in error.message


async def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.02)


@in_loop
async def test_a_compile_holds_nothing_up_and_a_newer_save_cancels_it(idle):
    executable(idle, "bin/nvcc", "echo $$ >> pids; exec sleep 1000")
    idle.write("pids", "")
    await idle.start(PATH=f"{idle.root}/bin:{os.defpath}")
    compiling = asyncio.create_task(idle.open("k.cu", CUDA))

    def compilers():
        return [Path("/proc", pid).exists() for pid in (idle.root / "pids").read_text().split()]

    await until(lambda: compilers() == [True])
    compiling.cancel()
    assert codes(await idle.open("k.ptx", PTX)) == [RACE]
    idle.save("k.cu")
    await until(lambda: compilers() == [False, True])
    idle.client.text_document_did_close(types.DidCloseTextDocumentParams(idle.identify("k.cu")))
    await until(lambda: compilers() == [False, False])


def test_malformed_messages_and_unknown_methods_are_survived(project):
    def request(method, params=None, **more):
        return json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more})

    document = {"textDocument": {"uri": "file:///k.ptx", "text": PTX}}
    backwards = {"start": {"line": 9, "character": 0}, "end": {"line": 1, "character": 0}}
    beyond = {"start": {"line": 10**12, "character": 5}, "end": {"line": 10**12, "character": 9}}
    changes = [3, {"range": backwards, "text": "x"}, {"range": beyond, "text": "x"}]
    messages = [
        request("initialize", 7, id=1),
        *["{", "[]", "3", "{}", '{"jsonrpc": "2.0", "id": 99}', "[" * 100000],
        request("textDocument/didOpen", {"textDocument": 3}),
        request("textDocument/didOpen", document),
        request("textDocument/didChange", document | {"contentChanges": changes}),
        request("textDocument/didSave"),
        request("no/such/notification"),
        request("no/such/method", id=2),
        request("textDocument/hover", document | {"position": "here"}, id=3),
        request("textDocument/codeAction", document, id=4),
        request("shutdown", id=5),
        request("exit"),
    ]
    stream = b"".join(
        b"Content-Length: %d\r\n\r\n%s" % (len(m.encode()), m.encode()) for m in messages
    )
    done = subprocess.run(
        [project.warplint, "--lsp"], input=stream, capture_output=True, timeout=PATIENCE
    )
    replies = [
        json.loads(part.partition(b"\r\n\r\n")[2])
        for part in done.stdout.split(b"Content-Length")[1:]
    ]
    failed = {reply["id"]: "error" in reply for reply in replies if "id" in reply}
    assert (done.returncode, failed) == (0, {1: False, 2: True, 3: False, 4: False, 5: False})


NEOVIM_SCRIPT = """
local function await(count)
  assert(vim.wait(%d000, function() return #vim.diagnostic.get(0) == count end), 'no news')
end
vim.cmd.edit('k.cu')
await(1)
local found = vim.diagnostic.get(0)[1]
io.stdout:write(found.code, ' ', found.lnum + 1)
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
assert(vim.wait(%d000, function() return vim.bo.modified end), 'no fix')
vim.cmd.write()
await(0)
"""


def snippet(checkout, language):
    return (checkout / "docs/editors.md").read_text().split(f"```{language}\n")[1].split("```")[0]


def with_warplint(project):
    path = f"{project.warplint.parent}:{os.environ['PATH']}"
    return {"PATH": path, "HOME": str(project.root.parent)}


@needs_nvcc
def test_neovim_shows_a_finding_and_its_quick_fix_clears_it(project, checkout, program):
    (project.root / "k.cu").write_text(CUDA)
    script = snippet(checkout, "lua") + NEOVIM_SCRIPT % (PATIENCE, PATIENCE)
    (project.root / "test.lua").write_text(script)
    neovim = program("nvim")
    done = project.run(neovim, "--clean", "--headless", "-l", "test.lua", **with_warplint(project))
    assert (done.returncode, done.stdout) == (0, f"{RACE} 4"), done.stderr
    assert "__syncthreads();" in (project.root / "k.cu").read_text()


EMACS_SCRIPT = """
(find-file "k.ptx")
(apply #'eglot (eglot--guess-contact))
(with-timeout (%d)
  (while (not (flymake-diagnostics))
    (flymake-start)
    (accept-process-output nil 0.1)))
(princ (line-number-at-pos (flymake-diagnostic-beg (car (flymake-diagnostics)))))
"""


def test_emacs_shows_a_finding(project, checkout, program):
    (project.root / "k.ptx").write_text(PTX)
    script = "(package-initialize)\n" + snippet(checkout, "elisp") + EMACS_SCRIPT % PATIENCE
    (project.root / "test.el").write_text(script)
    emacs = program("emacs")
    done = project.run(emacs, "--batch", "--load", "test.el", **with_warplint(project))
    assert done.stdout == "16", done.stderr
