"""Folders, Triton's cache, --jobs and the result cache."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from kernels import CLEAN, ONE_WARP, PARTIAL, RACE, RACY, ptx


def fill(work, count=12):
    for index in range(count):
        work.write(f"d{index % 3}/k{index}.ptx", ptx(f"k{index}", barrier=index % 2 == 0))
    work.write("partial.ptx", PARTIAL)


def cache_entries(work):
    return sorted(work.cache.glob("llvmcache-*"))


def test_a_folder_is_walked_in_the_order_of_names(work):
    for name in ("b/Z.PTX", "a.ptx", "b/c/d.ptx", ".git/x.ptx", "venv/x.ptx", "notes.txt"):
        work.write(name, CLEAN)
    work.write("venv/pyvenv.cfg", "")
    assert work.files(".") == ["a.ptx", "b/Z.PTX", "b/c/d.ptx"]


def test_a_folder_with_no_kernel_is_an_error(work):
    work.write("empty/notes.txt", "")
    work.write("functions/f.ptx", ".version 8.0\n.target sm_90\n.func f() { ret; }\n")
    assert "empty:1:1: error: the folder holds no kernel" in work.refusal("empty")
    assert "no kernel" in work.refusal("functions")


def test_bad_entries_do_not_stop_the_rest(work):
    work.write("z.ptx", RACY)
    work.write("cut.ptx", RACY[: len(RACY) // 2])
    (work.root / "loop").symlink_to(".")
    (work.root / "self.ptx").symlink_to("self.ptx")
    os.mkfifo(work.root / "pipe.ptx")
    report = work.report(".", status=2)
    errors = {entry["file"]: bool(entry["error"]) for entry in report["inputs"]}
    assert errors == {"cut.ptx": True, "self.ptx": True, "z.ptx": False}
    assert [finding["rule"] for finding in report["findings"]] == [RACE]


def triton_entry(work, folder, warps):
    work.write(f"{folder}/reverse.ptx", ptx(threads=None, source="k.py", lines=(3, 4)))
    metadata = {"name": "reverse", "num_warps": warps, "num_ctas": 1, "shared": 0}
    work.write(f"{folder}/reverse.json", json.dumps(metadata))


def test_tritons_metadata_gives_the_launch(work):
    triton_entry(work, "ONE", warps=1)
    assert work.rules("ONE") == ONE_WARP
    triton_entry(work, "ONE", warps=4)
    assert work.report("ONE", status=1)["findings"][0]["severity"] == "error"
    assert work.rules("ONE", "--threads", "32") == ONE_WARP


def test_a_bug_in_many_specialisations_is_reported_once(work):
    for folder in ("A", "B", "C"):
        triton_entry(work, folder, warps=4)
    work.write("D/tmp.pid_7_abc/reverse.ptx", RACY[:100])
    work.write("E/reverse.ptx", CLEAN)
    work.write("E/reverse.json", '{"num_warps": 4, "sha')
    (finding,) = work.report(".", status=1)["findings"]
    assert finding["kernels"] == [0, 1, 2]


@pytest.mark.parametrize("form", ["text", "json", "sarif", "html"])
def test_output_depends_on_neither_jobs_nor_cache(work, form):
    fill(work)
    runs = [["--jobs", "1", "--no-cache"], ["--jobs", "7", "--no-cache"], ["--jobs", "2"], []]
    outputs = {work.run(".", "-v", "--format", form, *flags, status=1).stdout for flags in runs}
    assert len(outputs) == 1


def test_a_second_run_is_served_from_the_cache(work):
    work.write("k.ptx", RACY)
    work.run("k.ptx", "--no-cache", status=1)
    assert not work.cache.exists()
    work.run("k.ptx", status=1)
    (entry,) = cache_entries(work)
    written = entry.stat().st_ino
    work.run("k.ptx", status=1)
    assert [path.stat().st_ino for path in cache_entries(work)] == [written]


def test_the_cache_is_never_stale(work):
    work.write("k.cu", "store();\nload();\n")
    work.write("k.ptx", ptx(threads=None, source="k.cu", lines=(1, 2)))
    work.write("warplint.toml", '[[kernels]]\nname = "*"\nthreads = 32\n')
    assert work.rules("k.ptx") == ONE_WARP
    work.write("warplint.toml", '[[kernels]]\nname = "*"\nthreads = 128\n')
    work.write("k.cu", f"store();\nload(); // warplint: ignore[{RACE}]\n")
    assert work.report("k.ptx")["fixes"] == []
    work.write("k.cu", "store();\nload();\n")
    assert len(work.report("k.ptx", status=1)["fixes"]) == 1
    work.write("k.ptx", CLEAN)
    assert work.rules("k.ptx") == []


def test_a_damaged_or_unusable_cache_changes_nothing(work):
    work.write("k.ptx", RACY)
    expected = work.run("k.ptx", status=1).stdout
    (entry,) = cache_entries(work)
    whole = entry.read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], whole.replace(b"reverse", b"perverse")):
        entry.write_bytes(damaged)
        assert work.run("k.ptx", status=1).stdout == expected
    done = work.run("k.ptx", status=1, env={"WARPLINT_CACHE_DIR": "k.ptx/cache"})
    assert (done.stdout, done.stderr) == (expected, "")


def test_concurrent_runs_share_a_cache(work):
    fill(work)
    expected = work.run(".", "--no-cache", status=1).stdout
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda _: work.run(".", status=1).stdout, range(12))) == {expected}
