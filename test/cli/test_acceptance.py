"""A comment or a baseline entry covers its own accesses, and no others."""

import json

import pytest
from kernels import HEADER, LOAD, RACE, RACY, entry, needs_nvcc, ptx

IGNORE = f" // warplint: ignore[{RACE}]"
STORE = "  s[threadIdx.x] = d[threadIdx.x];"
FIRST = "  hint[threadIdx.x] = s[0];"
SECOND = "  d[threadIdx.x] = s[127 - threadIdx.x];"


def kernel(*lines):
    head = "__global__ void __launch_bounds__(128) k(int* d, int* hint) {\n  __shared__ int s[128];"
    return "\n".join([head, *lines, "}\n"])


def lines_of(findings):
    return [finding["source"]["line"] for finding in findings]


@needs_nvcc
@pytest.mark.parametrize(
    ("lines", "reported", "suppressed"),
    [
        ((STORE, FIRST + IGNORE, SECOND), [5], [4]),
        ((STORE, FIRST, SECOND + IGNORE), [4], [5]),
        ((STORE, FIRST + IGNORE, SECOND + IGNORE), [], [4]),
        ((STORE + IGNORE, FIRST, SECOND), [], [4]),
    ],
)
def test_a_comment_silences_only_the_races_of_its_line(work, lines, reported, suppressed):
    work.write("k.cu", kernel(*lines))
    for _ in ("fresh", "cached"):
        report = work.report("k.cu", "--no-fixes", status=len(reported))
        assert (lines_of(report["findings"]), lines_of(report["suppressed"])) == (
            reported,
            suppressed,
        )


def test_the_same_holds_with_no_line_information(work):
    second = "\tld.shared.u32 %r0, [%r2];\n\tadd.u32 %r5, %r5, %r0;\n"
    work.write("k.ptx", RACY.replace(LOAD, LOAD[:-1] + IGNORE + "\n" + second))
    (finding,) = work.report("k.ptx", status=1)["findings"]
    assert "[%r2]" in work.read("k.ptx").split("\n")[finding["location"]["line"] - 1]
    work.run("--fix", "k.ptx")


@needs_nvcc
def test_an_entry_accepts_only_its_own_lines_in_its_own_file(work):
    def new(path, *lines):
        work.write(path, kernel(*lines))
        flags = ["--baseline", "base.json", "--no-fixes", "--fail-on", "never"]
        return lines_of(work.report(path, *flags)["findings"])

    work.write("a/k.cu", kernel(STORE, FIRST))
    work.run("a", "--write-baseline", "base.json")
    assert new("a/k.cu", "", STORE + " // fill", "\t" + FIRST.replace(" = ", "=")) == []
    assert new("a/k.cu", STORE, FIRST, SECOND) == [5]
    assert new("a/k.cu", STORE, SECOND) == [4]
    assert new("b/k.cu", STORE, FIRST) == [4]
    (work.root / "a/k.cu").unlink()
    assert new("b/k.cu", STORE, FIRST) == []


def accepted(work):
    return [each["kernel"] for each in json.loads(work.read("base.json"))["accepted"]]


@pytest.mark.parametrize(
    "narrowed",
    [["a.ptx"], [".", "--kernel", "one"], [".", "--select", "tmem-race"], [".", "--ignore", RACE]],
)
def test_writing_with_a_filter_keeps_what_was_not_looked_at(work, narrowed):
    work.write("a.ptx", HEADER + entry("one") + entry("two"))
    work.write("b.ptx", ptx("one"))
    work.run(".", "--write-baseline", "base.json")
    before = work.read("base.json")
    work.run(*narrowed, "--write-baseline", "base.json")
    assert accepted(work) == ["one", "one", "two"]
    assert work.rules(".", "--baseline", "base.json") == []
    work.run(".", "--write-baseline", "base.json")
    assert work.read("base.json") == before


def test_writing_drops_what_is_repaired_or_gone(work):
    work.write("a.ptx", HEADER + entry("repaired") + entry("deleted") + entry("stays"))
    work.write("b.ptx", ptx("in_deleted_file"))
    work.run(".", "--write-baseline", "base.json")
    work.write("a.ptx", HEADER + entry("repaired", barrier=True) + entry("stays"))
    (work.root / "b.ptx").unlink()
    work.run(".", "--write-baseline", "base.json")
    assert accepted(work) == ["stays"]


def test_a_file_that_is_no_baseline_is_not_replaced(work):
    work.write("k.ptx", RACY)
    work.write("notes.txt", "keep me")
    assert "delete the file" in work.refusal("k.ptx", "--write-baseline", "notes.txt")
    assert work.read("notes.txt") == "keep me"


def test_a_baseline_has_standard_output_to_itself(work):
    work.write("k.ptx", RACY)
    done = work.run("k.ptx", "--write-baseline", "-")
    assert len(json.loads(done.stdout)["accepted"]) == 1
    assert "1 kernel checked" in done.stderr
