"""The interpreter must compute what the GPU did, for every row of the table.

Each form becomes a kernel with two stores out of bounds: one that the rows with the GPU's result
reach, and one that the others do. The first must be an error, and the second never run.
"""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from kernels import HEADER, array, body, load
from record import instructions

TABLE = Path(os.environ.get("ARITHMETIC_TABLE", Path(__file__).with_name("h100.jsonl")))
LINES = [json.loads(line) for line in TABLE.read_text().splitlines()]
FORMS = [line for line in LINES if "code" in line]
COLUMNS = {line["column"]: line["values"].split() for line in LINES if "column" in line}
VERDICT = """  setp.eq.u64 q, x64, d64;
  @q st.shared.u16 [cell+4], 0;
  @!q st.shared.u32 [cell+4], 0;
  ret;
}
"""


def replay(forms: list[Any], folder: Path) -> list[str]:
    """Returns a line for each form that the interpreter gets wrong, or does not compute."""
    text = HEADER + ".shared .align 4 .b32 cell;\n"
    text += "".join(array(name, (int(v, 16) for v in values)) for name, values in COLUMNS.items())
    for number, form in enumerate(forms):
        results = [int(value, 16) for value in form["results"].split()]
        text += array(f"results{number}", results)
        text += f".entry form{number}() .reqntid {len(results)} {{\n"
        text += body(form["code"], form["operands"]) + load("d64", f"results{number}") + VERDICT
    (folder / "table.ptx").write_text(text)
    command = [os.environ["WARPLINT"], "--format", "json", "--no-cache", "table.ptx"]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    assert len(report["kernels"]) == len(forms), report["inputs"]

    agreeing, faults = set(), {}
    for finding in report["findings"]:
        access = finding["witness"]["accesses"][0]
        for number in finding["kernels"]:
            if access["operation"].endswith("u32"):
                faults[number] = f"differs in {access['agent']}"
            elif finding["severity"] == "error":
                agreeing.add(number)
    return [
        f"{form['code']} {faults.get(number, 'is not computed')}"
        for number, form in enumerate(forms)
        if number in faults or number not in agreeing
    ]


def test_the_table_holds_every_form() -> None:
    assert [(form["code"], form["operands"]) for form in FORMS] == instructions()
    assert sum(len(form["results"].split()) for form in FORMS) >= 5000


def test_every_row_agrees(tmp_path: Path) -> None:
    assert replay(FORMS, tmp_path) == []


def test_one_wrong_row_is_noticed(tmp_path: Path) -> None:
    results = FORMS[0]["results"].split()
    results[-1] = f"{int(results[-1], 16) ^ 1:x}"
    assert len(replay([FORMS[0] | {"results": " ".join(results)}], tmp_path)) == 1
