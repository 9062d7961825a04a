"""The GitHub Action's main step: annotations, a SARIF log and a job summary.

It succeeds whatever warplint finds, so that the log is still uploaded. A later step fails the job.
"""

from __future__ import annotations

import json
import os
import shlex
import string
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

Json = dict[str, Any]

# A job summary may hold 1 MiB.
MAX_ROWS = 200
MAX_MESSAGE_LENGTH = 600


def escape(text: str) -> str:
    """Keep text from being read as Markdown, as HTML or as the end of a table cell."""
    special = set(string.punctuation) - set(",.;'()-/=")
    shown = (c if c.isprintable() else " " for c in text)
    return "".join(f"&#{ord(c)};" if c in special else c for c in shown)


def first_line(message: Json) -> str:
    text: str = message["text"].partition("\n")[0]
    return text.replace("{{", "{").replace("}}", "}")[:MAX_MESSAGE_LENGTH]


def place(location: Json) -> str:
    """A file and line, linked to the commit if the file is in the repository."""
    artifact = location["physicalLocation"]["artifactLocation"]
    line = location["physicalLocation"]["region"]["startLine"]
    path = unquote(artifact["uri"].removeprefix("file://"))
    text = escape(f"{path}:{line}")
    if "uriBaseId" not in artifact or not os.path.isfile(path):
        return text
    commit = "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/blob/{GITHUB_SHA}".format_map(os.environ)
    return f"[{text}]({commit}/{quote(path)}#L{line})"


def row(entry: Json, name: str) -> str:
    """A result or a notification as a table row."""
    places = entry.get("locations", []) + entry.get("relatedLocations", [])[:1]
    where = "<br>".join(place(location) for location in places)
    return (
        f"| {entry['level']} | {escape(name)} | {where} | {escape(first_line(entry['message']))} |"
    )


def table(title: str, kind: str, rows: list[str]) -> list[str]:
    if not rows:
        return []
    lines = ["", f"### {title}", "", f"| Level | {kind} | Where | What |", "| --- " * 4 + "|"]
    lines += rows[:MAX_ROWS]
    if len(rows) > MAX_ROWS:
        lines += ["", f"{len(rows) - MAX_ROWS} more are in the SARIF log."]
    return lines


def summary(run: Json) -> str:
    notices = run["invocations"][0]["toolExecutionNotifications"]
    lines = ["## warplint", "", escape(run["properties"]["summary"])]
    lines += table("Findings", "Rule", [row(r, r["ruleId"]) for r in run["results"]])
    lines += table("Not checked", "Reason", [row(n, n["descriptor"]["id"]) for n in notices])
    return "\n".join(lines) + "\n"


def drop_suppressed(sarif_file: Path) -> Json:
    """Code scanning ignores `suppressions`, and would raise an alert for each. Returns the run."""
    log = json.loads(sarif_file.read_text(encoding="utf-8"))
    run: Json = log["runs"][0]
    run["results"] = [result for result in run["results"] if not result.get("suppressions")]
    sarif_file.write_text(json.dumps(log), encoding="utf-8")
    return run


def append(variable: str, text: str) -> None:
    """Append to the file that the runner names in an environment variable."""
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


def main() -> None:
    try:
        extra = shlex.split(os.environ["WARPLINT_ARGS"])
    except ValueError as error:
        sys.exit(f"The input 'args' cannot be split into arguments: {error}")
    paths = [line.strip() for line in os.environ["WARPLINT_PATHS"].splitlines() if line.strip()]

    annotate = ["warplint", "--format", "github", *paths, *extra]
    status = subprocess.run(annotate, check=False).returncode
    append("GITHUB_OUTPUT", f"exit-status={status if status >= 0 else 2}\n")

    # This run reads the result cache, and has no failure to tell that the first has not told.
    sarif_file = Path(tempfile.mkdtemp(dir=os.environ["RUNNER_TEMP"]), "warplint.sarif")
    write_log = ["warplint", "--format", "sarif", "--output", str(sarif_file), *paths, *extra]
    subprocess.run(write_log, check=False, capture_output=True)
    if sarif_file.exists():
        append("GITHUB_STEP_SUMMARY", summary(drop_suppressed(sarif_file)))
        append("GITHUB_OUTPUT", f"sarif-file={sarif_file}\n")
    else:
        append("GITHUB_STEP_SUMMARY", "## warplint\n\nNo report was written. The log says why.\n")


if __name__ == "__main__":
    main()
