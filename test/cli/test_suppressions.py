"""`warplint: ignore[RULE] REASON` in the IR and in the source."""

import json

import pytest
from kernels import CLEAN, LOAD, PARTIAL, RACE, RACY, ptx

WORDS = f"warplint: ignore[{RACE}] a stale value is fine"
UNUSED = "unused-suppression"


def above(text, words=WORDS):
    return text.replace(LOAD, f"\t// {words}\n{LOAD}")


@pytest.mark.parametrize(
    "text",
    [
        above(RACY),
        above(RACY, WORDS + "\n\t// and more on why"),
        above(RACY, f"warplint: ignore[{RACE}, {RACE}] a stale value is fine"),
        RACY.replace(LOAD, f"{LOAD[:-1]} /* {WORDS} */\n"),
        RACY.replace("[%r3], %r1;", f"[%r3], %r1; // {WORDS}"),
    ],
    ids=["above", "long", "list", "beside", "other-access"],
)
def test_a_comment_in_the_ir_silences_and_reaches_sarif(work, text):
    work.write("k.ptx", text)
    (result,) = json.loads(work.run("k.ptx", "--format", "sarif").stdout)["runs"][0]["results"]
    assert result["suppressions"][0]["kind"] == "inSource"
    assert result["suppressions"][0]["justification"] == "a stale value is fine"
    work.run("--fix", "k.ptx")
    assert work.read("k.ptx") == text


def test_a_comment_for_another_rule_or_line_silences_nothing(work):
    work.write("k.ptx", above(RACY, "warplint: ignore[tmem-race]"))
    assert work.rules("k.ptx", status=1) == [RACE, UNUSED]
    work.write("k.ptx", RACY.replace("\n" + LOAD, f" // {WORDS}\n{LOAD}"))
    assert work.rules("k.ptx", status=1) == [RACE, UNUSED]


def test_an_unused_comment_is_a_note_on_its_line(work):
    text = above(CLEAN)
    work.write("k.ptx", text)
    (note,) = work.report("k.ptx")["findings"]
    assert (note["rule"], note["severity"]) == (UNUSED, "note")
    assert WORDS in text.split("\n")[note["location"]["line"] - 1]


def test_a_comment_is_not_unused_if_its_rule_had_no_chance(work):
    work.write("k.ptx", above(CLEAN))
    assert work.rules("k.ptx", "--ignore", RACE) == []
    assert work.rules("k.ptx", "--ignore", UNUSED) == []
    work.write("k.ptx", f"// {WORDS}\n{PARTIAL}")
    assert work.rules("k.ptx") == []


def test_a_comment_in_the_source_serves_all_that_is_compiled_from_it(work):
    work.write("src/k.py", f"store()\n# {WORDS}\nload()\n\n# {WORDS}\nanother_kernel()\n")
    work.write("racy.ptx", ptx(source="src/k.py", lines=(1, 3)))
    work.write("clean.ptx", ptx(barrier=True, source="src/k.py", lines=(1, 3)))
    assert work.rules("clean.ptx", "racy.ptx") == []
    (note,) = work.report("clean.ptx")["findings"]
    assert (note["rule"], note["source"]["line"]) == (UNUSED, 2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("warplint: ignore[smem-raw-rac]", f"did you mean '{RACE}'"),
        ("warplint: ignore this", "must name its rule"),
    ],
)
def test_a_faulty_comment_is_refused_with_its_line(work, words, message):
    work.write("k.cu", f"store();\nload(); // {words}\n")
    work.write("k.ptx", ptx(source="k.cu", lines=(1, 2)))
    done = work.run("k.ptx", status=2)
    assert done.stderr.startswith("k.cu:2:") and message in done.stderr
    assert f"[{RACE}]" in done.stdout
