"""--fix and --diff on IR, and how files are replaced."""

import resource
import stat
import sys
from pathlib import Path

import pytest
from kernels import CLEAN, HEADER, PARTIAL, RACE, RACY, entry


def test_fix_repairs_once_and_leaves_clean_files_alone(work):
    racy, clean = work.write("racy.ptx", RACY), work.write("clean.ptx", CLEAN)
    untouched = clean.stat().st_ino
    assert "racy.ptx: fixed:" in work.run("--fix", ".").stderr
    assert work.read("racy.ptx").count("\n") == RACY.count("\n") + 1
    repaired = racy.stat().st_ino
    assert work.run("--fix", ".").stderr == ""
    assert (racy.stat().st_ino, clean.stat().st_ino) == (repaired, untouched)
    assert sorted(path.name for path in work.root.iterdir()) == ["clean.ptx", "racy.ptx"]


def test_reports_carry_fixes_unless_told_not_to(work):
    work.write("k.ptx", RACY)
    assert len(work.report("k.ptx", status=1)["fixes"]) == 1
    assert work.report("k.ptx", "--no-fixes", status=1)["fixes"] == []


@pytest.mark.parametrize("name", ["k.ptx", "sub dir/kérnel one.ptx", 'quo"te\\d\t.ptx'])
def test_diff_applies_and_equals_the_fix(work, name):
    text = (HEADER + entry("first") + entry("second")).rstrip()
    work.write(name, text)
    work.write("twin.ptx", text)
    done = work.run("--diff", name, status=1)
    assert f"[{RACE}]" in done.stderr
    assert work.read(name) == text
    work.apply(done.stdout)
    work.run("--fix", "twin.ptx")
    assert work.read(name) == work.read("twin.ptx") != text
    assert work.run("--diff", name).stdout == ""


def test_diff_applies_in_a_subfolder_of_a_repository(work):
    work.execute("git", "init", "-q")
    work.write("sub/k.ptx", RACY)
    work.apply(work.run("--diff", "k.ptx", cwd="sub", status=1).stdout, cwd="sub")
    work.run("sub/k.ptx")


def test_diff_of_a_file_outside_the_working_folder_says_where_it_applies(work):
    work.execute("git", "init", "-q")
    work.write("src/k.ptx", RACY)
    (work.root / "build").mkdir()
    done = work.run("--diff", "../src/k.ptx", cwd="build", status=1)
    assert f"apply the patch in {work.root}\n" in done.stderr
    work.apply(done.stdout)
    work.run("src/k.ptx")


def test_fix_filters_standard_input(work):
    repaired = work.run("--fix", "-", input=RACY).stdout
    assert repaired.startswith(HEADER)
    work.run("-", input=repaired)


def test_fix_leaves_what_is_switched_off(work):
    work.write("k.ptx", RACY)
    work.run("--fix", "k.ptx", "--ignore", RACE)
    assert work.read("k.ptx") == RACY


def test_fix_keeps_the_mode_and_symbolic_links(work):
    target = work.write("real/k.ptx", RACY)
    target.chmod(0o750)
    (work.root / "link.ptx").symlink_to("real/k.ptx")
    work.run("--fix", "link.ptx")
    assert (work.root / "link.ptx").is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o750
    work.run("real/k.ptx")


def test_a_read_only_file_is_reported_and_left_whole(work):
    work.write("k.ptx", RACY).chmod(0o444)
    done = work.run("--fix", "k.ptx", status=2)
    assert "read-only" in done.stderr and "fixed" not in done.stderr
    assert f"[{RACE}]" in done.stdout
    assert work.read("k.ptx") == RACY


def test_a_write_that_fails_part_way_leaves_the_old_file(work):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    work.write("k.ptx", RACY)
    assert "cannot write" in work.refusal("--fix", "k.ptx", preexec_fn=limit_file_size)
    assert work.read("k.ptx") == RACY
    assert [path.name for path in work.root.iterdir()] == ["k.ptx"]


def test_the_documented_loop_repairs_or_says_what_is_left(work):
    page = (Path(__file__).parents[2] / "docs/automation.md").read_text()
    script = page.split("```python\n")[1].split("```")[0] + "print(judge('k.ptx'))"
    for text, left in [(RACY, "[]"), (PARTIAL, "frobnicate"), ("?", "k.ptx:1:")]:
        work.write("k.ptx", text)
        done = work.execute(sys.executable, "-c", script, env={"PATH": str(work.command.parent)})
        assert left in done.stdout
