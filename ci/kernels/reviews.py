"""Reads reviews.toml. What it does not list counts against warplint."""

from fnmatch import fnmatch
from pathlib import Path

import tomllib

from .lint import Finding
from .sites import Site

_REVIEWS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())


def is_true(path: Path, finding: Finding) -> bool:
    return any(
        fnmatch(str(path), f"*/{review['files']}")
        and finding.rule.partition("/")[0] == review["rule"]
        and fnmatch(finding.source, review.get("source", "*"))
        for review in _REVIEWS["true"]
    )


def is_redundant(site: Site) -> bool:
    return any(site.name in review["sites"] for review in _REVIEWS.get("redundant", []))
