"""Seeded tests of what must, and must not, change a verdict. WARPLINT names the binary."""

import json
import os
import subprocess
from pathlib import Path
from random import Random

import pytest
from pipelines import HEADER, random_pipeline
from rewrites import add_blank_lines, move_instructions, rename_registers

ROOT = Path(__file__).resolve().parents[2]
WARPLINT = os.environ.get("WARPLINT", ROOT / "build/bin/warplint")
SEEDS = range(int(os.environ.get("PIPELINES", "40")))
RULE_TESTS = sorted((ROOT / "test/lit/ptx").glob("*.ptx"))


def lint(text):
    command = [WARPLINT, "--format", "json", "--no-cache", "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def verdicts(text):
    """For each kernel: its status, and the rules and severities of its findings."""
    report = lint(text)
    return [
        (
            kernel["status"],
            {
                (f["rule"], f["severity"])
                for f in report["findings"]
                if kernel["id"] in f["kernels"]
            },
        )
        for kernel in report["kernels"]
    ]


def with_mutants(pipeline, first_warp=0):
    """The right kernel, then one kernel for each edge."""
    return HEADER + "".join(
        pipeline.kernel(f"without_{edge}", edge, first_warp) for edge in [None, *pipeline.edges()]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_pipeline_is_quiet_until_an_edge_is_removed(seed):
    pipeline = random_pipeline(seed)
    first_warp = Random(seed).randrange(pipeline.threads // 32)
    for order in (0, first_warp):
        right, *mutants = verdicts(with_mutants(pipeline, order))
        assert right == ("checked", set())
        for edge, (_, found) in zip(pipeline.edges(), mutants, strict=True):
            assert pipeline.rules_without(edge) & {rule for rule, _ in found}, pipeline.body[edge]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_warps_does_not_change_which_kernels_have_errors(seed):
    def has_error(first_warp):
        return [
            any(severity == "error" for _, severity in found)
            for _, found in verdicts(with_mutants(pipeline, first_warp))
        ]

    pipeline = random_pipeline(seed)
    assert has_error(0) == has_error(Random(seed).randrange(1, pipeline.threads // 32))


@pytest.mark.parametrize("rewrite", [rename_registers, move_instructions, add_blank_lines])
@pytest.mark.parametrize("file", RULE_TESTS, ids=lambda file: file.name)
def test_a_rewrite_changes_no_verdict_and_no_fingerprint(file, rewrite):
    def fingerprints(text):
        return sorted(finding["fingerprint"] for finding in lint(text)["findings"])

    text = file.read_text()
    rewritten = rewrite(text, Random(file.name))
    assert rewritten != text
    assert verdicts(rewritten) == verdicts(text)
    assert fingerprints(rewritten) == fingerprints(text)


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_rewriting_a_pipeline_changes_no_verdict(seed):
    text = with_mutants(random_pipeline(seed))
    random = Random(seed)
    assert verdicts(rename_registers(move_instructions(text, random), random)) == verdicts(text)
