"""warplint.toml and [tool.warplint]."""

import pytest
from kernels import CLEAN, HEADER, PARTIAL, RACE, RACY, entry

IGNORE = f'ignore = ["{RACE}"]\n'


def test_the_nearest_configuration_counts(work):
    work.write("warplint.toml", IGNORE)
    work.write("old/deep/k.ptx", RACY)
    work.write("old/pyproject.toml", '[project]\nname = "other"\n')
    work.write("new/k.ptx", RACY)
    work.write("new/pyproject.toml", "[tool.warplint]\nversion = 1\n")
    findings = work.report(".", status=1)["findings"]
    assert [finding["location"]["file"] for finding in findings] == ["new/k.ptx"]
    assert work.rules(".", "--config", "warplint.toml") == []


def test_an_input_outside_the_project_gets_the_working_folders_configuration(work):
    work.write("project/warplint.toml", IGNORE)
    work.write("elsewhere/k.ptx", RACY)
    assert work.rules("../elsewhere", cwd="project") == []
    assert work.rules("-", cwd="project", input=RACY) == []


def test_levels(work):
    work.write("k.ptx", RACY)
    pattern = work.report("k.ptx", status=1)["findings"][0]["pattern"]
    work.write("warplint.toml", f'[rules]\n{RACE} = "warning"\n')
    assert work.report("k.ptx")["findings"][0]["severity"] == "warning"
    work.run("k.ptx", "--fail-on", "warning", status=1)
    work.write("warplint.toml", f'[rules]\n{RACE} = "off"\n')
    assert work.rules("k.ptx") == []
    work.write("warplint.toml", f'[rules]\n{RACE} = "off"\n"{RACE}/{pattern}" = "note"\n')
    assert work.report("k.ptx")["findings"][0]["severity"] == "note"


def test_flags_win(work):
    work.write("k.ptx", RACY)
    work.write("partial.ptx", PARTIAL)
    work.write("warplint.toml", IGNORE + 'fail-on = ["error", "incomplete"]\n')
    assert work.rules("k.ptx", "--select", RACE, status=1) == [RACE]
    work.run("partial.ptx", status=1)
    work.run("partial.ptx", "--fail-on", "error")


def test_launches_by_glob(work):
    work.write("k.ptx", HEADER + entry("narrow", threads=None) + entry("wide", threads=None))
    work.write(
        "warplint.toml",
        '[[kernels]]\nname = "nar*"\nthreads = 32\nparams = { data = 0x1000 }\n'
        '[[kernels]]\nname = "*"\nthreads = [128, 1]\n',
    )
    report = work.report("k.ptx", status=1)
    races = [finding for finding in report["findings"] if finding["rule"] == RACE]
    assert [finding["kernels"] for finding in races] == [[1]]
    assert RACE not in work.rules("k.ptx", "--threads", "32")


@pytest.mark.parametrize(
    ("glob", "left"),
    [
        ("vendor", ["a.ptx", "src/b.gen.ptx"]),
        ("vendor/", ["a.ptx", "src/b.gen.ptx"]),
        ("vendor/**", ["a.ptx", "src/b.gen.ptx", "src/vendor/c.ptx"]),
        ("**/vendor/*.ptx", ["a.ptx", "src/b.gen.ptx"]),
        ("*.gen.ptx", ["a.ptx", "src/vendor/c.ptx", "vendor/d.ptx"]),
        ("./src", ["a.ptx", "vendor/d.ptx"]),
    ],
)
def test_exclude(work, glob, left):
    for name in ("a.ptx", "src/b.gen.ptx", "src/vendor/c.ptx", "vendor/d.ptx"):
        work.write(name, CLEAN)
    work.write("warplint.toml", f'exclude = ["{glob}"]\n')
    assert work.files(".") == left


def test_an_excluded_file_that_is_named_is_passed_over_aloud(work):
    work.write("vendor/k.ptx", RACY)
    work.write("warplint.toml", 'exclude = ["vendor"]\n')
    assert "vendor/k.ptx is excluded by warplint.toml" in work.refusal("vendor/k.ptx")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ('\nexlude = ["a"]', 2, "did you mean 'exclude'"),
        ('ignore = [\n"tmem-race",\n"smem-raw-rac"]', 3, f"did you mean '{RACE}'"),
        ('[rules]\nmissing-proxy-fense = "off"', 2, "did you mean 'missing-proxy-fence'"),
        ('[rules]\ntmem-race = "warn"', 2, "did you mean 'warning'"),
        ('[[kernels]]\nname = "k"\nthread = 32', 3, "did you mean 'threads'"),
        ('[[kernels]]\nname = "k"\nthreads = 4096', 3, "the most is 1024"),
        ("\n[[kernels]]\nthreads = 32", 2, "needs a 'name'"),
        ('strict = "yes"', 1, "expected true or false"),
        ('exclude = "vendor"', 1, "expected an array"),
        ("a = 1\nversion = 2", 2, "not version 2"),
        ("strict = true\nselect = [", 2, "end-of-file"),
    ],
)
def test_a_broken_configuration_names_its_line(work, text, line, message):
    work.write("k.ptx", CLEAN)
    work.write("warplint.toml", text)
    refusal = work.refusal("k.ptx")
    assert refusal.startswith(f"warplint.toml:{line}: error:") and message in refusal


def test_a_missing_configuration_or_a_bad_baseline_is_refused(work):
    work.write("k.ptx", CLEAN)
    assert "gone.toml" in work.refusal("k.ptx", "--config", "gone.toml")
    assert "--write-baseline" in work.refusal("k.ptx", "--baseline", "gone.json")
    work.write("broken.json", '{"version": 1,\n"accepted": [}')
    assert "broken.json:2" in work.refusal("k.ptx", "--baseline", "broken.json")


def test_no_baseline_is_written_from_half_of_the_inputs(work):
    work.write("k.ptx", RACY)
    assert "was not written" in work.refusal("k.ptx", "gone.ptx", "--write-baseline", "b.json")
    assert not (work.root / "b.json").exists()
