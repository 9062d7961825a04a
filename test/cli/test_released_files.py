"""A configuration, a baseline and a report that version 0.1.0 wrote. Never write them anew."""

import json
import shutil
from pathlib import Path

import pytest
from kernels import RACE, needs_nvcc


@pytest.fixture
def old(work):
    shutil.copytree(Path(__file__).parent / "released", work.root, dirs_exist_ok=True)
    return work


@needs_nvcc
def test_the_baseline_accepts_all_that_it_did_under_its_configuration(old):
    old.write("third_party/broken.ptx", "")
    report = old.report(".")
    assert report["findings"] == []
    assert len(report["suppressed"]) == len(json.loads(old.read("baseline.json"))["accepted"]) == 4
    levels = {finding["rule"]: finding["severity"] for finding in report["suppressed"]}
    assert levels == {RACE: "error", "missing-proxy-fence": "warning"}


@needs_nvcc
def test_its_entry_still_follows_a_line_that_is_moved_and_edited(old):
    old.write("k.cu", "\n\n" + old.read("k.cu").replace("first", "head"))
    assert old.rules("k.cu") == []


def test_its_entries_outlive_a_partial_rewrite(old):
    before = json.loads(old.read("baseline.json"))["accepted"]
    old.run("store.ttgir", "--write-baseline", "baseline.json")
    after = json.loads(old.read("baseline.json"))["accepted"]
    assert [entry for entry in after if entry["kernel"] != "store"] == [
        entry for entry in before if entry["kernel"] != "store"
    ]
    assert old.rules("plain.ptx", "store.ttgir") == []


def test_the_report_repairs_its_input(old):
    rewrite = old.command.with_name("warplint-rewrite")
    old.execute(rewrite, "plain.ptx", "--fixes", "report.json", "--emit", "source", "-o", "new.ptx")
    assert old.read("new.ptx").count("bar.sync") == 2


def key_paths(value, path=""):
    if isinstance(value, dict):
        return {path}.union(*(key_paths(each, f"{path}.{key}") for key, each in value.items()))
    if isinstance(value, list):
        return {path}.union(*(key_paths(each, path) for each in value))
    return {path}


def test_a_report_has_every_key_that_it_had(old):
    (old.root / "warplint.toml").unlink()
    report = old.report("plain.ptx", "--threads", "128", status=1)
    assert key_paths(json.loads(old.read("report.json"))) <= key_paths(report)
