"""The command line: exit status, selection, output, and bad usage."""

import os
import pty
import subprocess

import pytest
from kernels import CLEAN, HEADER, MLIR_KERNELS, ONE_WARP, PARTIAL, RACE, RACY, entry, ptx


@pytest.mark.parametrize(
    ("text", "fail_on", "status"),
    [
        (CLEAN, "error,warning,incomplete", 0),
        (RACY, None, 1),
        (RACY, "never", 0),
        (RACY, "incomplete", 0),
        (PARTIAL, None, 0),
        (PARTIAL, "error,incomplete", 1),
    ],
    ids=["clean", "error", "never", "unnamed", "partial", "incomplete"],
)
def test_exit_status_follows_fail_on(work, text, fail_on, status):
    work.write("k.ptx", text)
    work.run("k.ptx", *(["--fail-on", fail_on] if fail_on else []), status=status)


def test_the_rules_are_listed_as_json(work):
    rules = {rule["name"]: rule for rule in work.report("--list-rules")["rules"]}
    assert list(rules) == [line.split()[0] for line in work.run("--list-rules").stdout.splitlines()]
    assert "unordered" in [pattern["name"] for pattern in rules["smem-raw-race"]["patterns"]]


def test_errors_that_fail_on_warning_lets_pass_are_pointed_out(work):
    work.write("bad.ptx", RACY)
    work.write("good.ptx", CLEAN)
    assert "give error,warning" in work.run("bad.ptx", "--fail-on", "warning").stderr
    assert work.run("good.ptx", "--fail-on", "warning").stderr == ""
    assert work.run("bad.ptx", "--fail-on", "never").stderr == ""


def test_an_unreadable_input_does_not_stop_the_others(work):
    work.write("k.ptx", RACY)
    done = work.run("gone.ptx", "k.ptx", "--fail-on", "never", status=2)
    assert "gone.ptx" in done.stderr and "No such file" in done.stderr
    assert f"[{RACE}]" in done.stdout


def test_standard_input(work):
    done = work.run("-", input=RACY, status=1)
    assert done.stdout.startswith("<stdin>:")
    assert "ld.shared.u32 %r5, [%r4];" in done.stdout


def test_a_file_named_twice_is_checked_once(work):
    work.write("k.ptx", CLEAN)
    assert work.files("k.ptx", "./k.ptx", ".") == ["k.ptx"]


def test_dashes_before_any_path_end_the_flags(work):
    work.write("-k.ptx", CLEAN)
    assert work.files("--", "-k.ptx") == ["-k.ptx"]


def test_select_and_ignore_take_rules_and_patterns(work):
    work.write("k.ptx", RACY)
    pattern = f"{RACE}/{work.report('k.ptx', status=1)['findings'][0]['pattern']}"
    assert work.rules("k.ptx", "--ignore", f"tmem-race,{RACE}") == []
    assert work.rules("k.ptx", "--select", "tmem-race") == []
    assert work.rules("k.ptx", "--select", RACE, "--ignore", pattern) == []
    assert work.rules("k.ptx", "--select", pattern, "--ignore", RACE, status=1) == [RACE]


def test_kernel_glob(work):
    work.write("k.ptx", HEADER + entry("bad_one") + entry("good_one", barrier=True))
    assert [k["name"] for k in work.report("k.ptx", "--kernel", "good*")["kernels"]] == ["good_one"]
    assert "no kernel matches --kernel other*" in work.refusal("k.ptx", "--kernel", "other*")


def test_threads_give_the_launch(work):
    work.write("k.ptx", ptx(threads=None))
    assert work.rules("k.ptx", "--threads", "32") == ONE_WARP
    assert work.rules("k.ptx", "--threads=128", status=1) == [RACE]


@pytest.mark.parametrize("name", ["0", "reverse_param_0", "param_0", "n", "%n", "1", "captured"])
def test_a_param_that_some_kernel_has_is_taken_quietly(work, name):
    work.write("k.ptx", CLEAN.replace("data", "reverse_param_0"))
    work.write("k.mlir", MLIR_KERNELS)
    assert work.run(".", "--param", f"{name}=1").stderr == ""


def test_a_param_that_no_kernel_has_gets_a_note(work):
    work.write("k.ptx", RACY)
    for _ in ("analysed", "cached"):
        notes = work.run("k.ptx", "--param", "size=1", "--param", "1=1", status=1).stderr
        assert "--param size has no effect" in notes and "--param 1 has no effect" in notes
    work.write("k.mlir", MLIR_KERNELS)
    assert "--param sum has no effect" in work.run("k.mlir", "--param", "sum=1").stderr


def test_a_slip_does_not_cost_the_baseline(work):
    work.write("k.ptx", RACY)
    work.run("k.ptx", "--write-baseline", "base.json")
    accepted = work.read("base.json")
    assert "not written" in work.refusal("k.ptx", "--write-baseline", "base.json", "--kernel", "x")
    assert "same file" in work.refusal("k.ptx", "--write-baseline", "base.json", "-o", "base.json")
    assert work.read("base.json") == accepted


def test_output_goes_to_a_file_but_never_over_an_input(work):
    work.write("k.ptx", RACY)
    assert work.run("k.ptx", "--output", "report.txt", status=1).stdout == ""
    assert f"[{RACE}]" in work.read("report.txt")
    for flag in ("--output", "--write-baseline"):
        assert "reads the file" in work.refusal("k.ptx", flag, "./k.ptx")
    assert work.read("k.ptx") == RACY
    assert "no/report.txt" in work.refusal("k.ptx", "--output", "no/report.txt")


def test_every_listed_rule_can_be_explained(work):
    names = [line.split()[0] for line in work.run("--list-rules").stdout.splitlines()]
    assert RACE in names
    for name in names:
        assert name in work.run("--explain", name).stdout
    assert f"{RACE}/" in work.run("--list-rules", "--verbose").stdout
    assert work.run("--version").stdout.startswith("warplint 0.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--formt", "json"], "did you mean '--format'"),
        (["-arch=sm_90a"], "flags for nvcc go last, after '--'"),
        (["-I", "include"], "flags for nvcc go last, after '--'"),
        (["--format", "serif"], "did you mean 'sarif'"),
        (["--select", "smem-raw-rac"], f"did you mean '{RACE}'"),
        (["--ignore", "recursive-call/cal-cycle"], "did you mean 'recursive-call/call-cycle'"),
        (["--explain", "proxy-fence"], "did you mean 'missing-proxy-fence'"),
        (["--fail-on", "warnings"], "did you mean 'warning'"),
        (["--fail-on", "never,error"], "cannot be joined"),
        (["--ir-stage", "finale"], "did you mean 'final'"),
        (["--target", "sm90a"], "did you mean 'sm_90a'"),
        (["--threads", "0"], "--threads: '0' is no shape"),
        (["--threads", "64,64"], "the most is 1024"),
        (["--cluster", "1,1,1,1"], "is no shape"),
        (["--shared-bytes", "48k"], "no number of bytes"),
        (["--param", "n"], "NAME[+OFFSET]=VALUE"),
        (["--jobs", "0"], "no number of jobs"),
        (["--kernel", "a["], "no glob"),
        (["--fix", "--diff"], "excludes"),
        (["--output"], "--output"),
    ],
)
def test_bad_usage(work, arguments, message):
    work.write("k.ptx", CLEAN)
    assert message in work.refusal("k.ptx", *arguments)


def test_no_input_is_bad_usage(work):
    assert "nothing to check" in work.refusal()


def test_a_terminal_gets_colour_and_a_progress_bar(work):
    work.write("a.ptx", RACY)
    work.write("b.ptx", CLEAN)
    piped = work.run(".", status=1)
    assert "\x1b" not in piped.stdout and piped.stderr == ""

    screen, terminal = pty.openpty()
    environment = {**work.environment, "TERM": "xterm", "NO_COLOR": ""}
    subprocess.run(
        [work.command, "."], cwd=work.root, env=environment, stdout=terminal, stderr=terminal
    )
    shown = b""
    while b"skipped" not in shown:
        shown += os.read(screen, 4096)
    assert b"2/2 files" in shown and b"\x1b[1" in shown
