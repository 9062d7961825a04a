"""Problem matchers, Vim and Emacs, on real text output."""

import json
import re

import pytest


def expected_problems(project):
    """(file, line, severity, code) of each finding, and of each kernel not fully checked."""
    report = project.report()
    problems = set()
    for finding in report["findings"]:
        source, location = finding["source"], finding["location"]
        file = project.path(source["file"]) if source else location["file"]
        problems.add((file, (source or location)["line"], finding["severity"], finding["rule"]))
    for reason in (kernel["reason"] for kernel in report["kernels"] if kernel["reason"]):
        problems.add(
            (reason["location"]["file"], reason["location"]["line"], "note", reason["code"])
        )
    assert {severity for _, _, severity, _ in problems} >= {"error", "note"}
    return problems


def matched_problems(patterns, output):
    problems = set()
    for pattern in patterns:
        for match in re.finditer(pattern["regexp"], output, re.MULTILINE):
            severity = match[pattern["severity"]] if "severity" in pattern else "note"
            file, line, code = (match[pattern[key]] for key in ("file", "line", "code"))
            assert int(match[pattern["column"]]) >= 1
            assert match[pattern["message"]]
            problems.add((file, int(line), severity, code))
    return problems


def github_patterns(checkout):
    matchers = json.loads((checkout / "ci/matchers/github.json").read_text())["problemMatcher"]
    return [matcher["pattern"][0] for matcher in matchers]


def vscode_patterns(checkout):
    (task,) = json.loads((checkout / "ci/matchers/tasks.json").read_text())["tasks"]
    return [matcher["pattern"] for matcher in task["problemMatcher"]]


@pytest.mark.parametrize("patterns", [github_patterns, vscode_patterns])
@pytest.mark.parametrize("options", [[], ["--verbose"]])
def test_matchers_find_each_problem_and_nothing_else(project, checkout, patterns, options):
    output = project.lint(*options)
    assert matched_problems(patterns(checkout), output) == expected_problems(project)


@pytest.mark.parametrize("patterns", [github_patterns, vscode_patterns])
def test_matchers_find_an_unreadable_input(project, checkout, patterns):
    (project.root / "cut.ptx").write_text(".version 8.0\n.entry k( {")
    errors = project.run(project.warplint, "cut.ptx").stderr
    assert matched_problems(patterns(checkout), errors) == {
        ("cut.ptx", 2, "error", "unreadable-input")
    }


def headlines(output):
    """FILE:LINE of each line that starts a diagnostic."""
    return re.findall(r"^(\S.*?:\d+):\d+: (?:error|warning|note): ", output, re.MULTILINE)


def test_vim_lists_every_diagnostic_and_nothing_else(project, program):
    output = project.lint()
    (project.root / "errors.txt").write_text(output)
    places = "map(filter(getqflist(), 'v:val.valid'), {_, e -> bufname(e.bufnr) . ':' . e.lnum})"
    commands = ["+cgetfile errors.txt", f"+call writefile({places}, 'seen.txt')", "+qa!"]
    project.run(program("vim"), "--clean", "-es", *commands, check=True, LC_ALL="C.UTF-8")
    assert (project.root / "seen.txt").read_text().splitlines() == headlines(output)


EMACS_SCRIPT = """
(progn
  (insert-file-contents "errors.txt")
  (compilation-mode)
  (compilation--ensure-parse (point-max))
  (while (not (eobp))
    (when-let ((found (get-text-property (point) 'compilation-message)))
      (let ((place (compilation--message->loc found)))
        (princ (format "%s:%d\\n" (caar (compilation--loc->file-struct place))
                       (compilation--loc->line place)))))
    (forward-line)))
"""


def test_emacs_lists_every_diagnostic_and_nothing_else(project, program):
    output = project.lint()
    (project.root / "errors.txt").write_text(output)
    command = [program("emacs"), "--quick", "--batch", "--eval", EMACS_SCRIPT]
    seen = project.run(*command, check=True, LC_ALL="C.UTF-8").stdout
    assert seen.splitlines() == headlines(output)
