"""Files as people save them give the same findings, and a fix in the same style."""

import codecs
import hashlib

import pytest
from kernels import CLEAN, RACE, RACY, ptx

BANNER = "\nFatbin ptx code:\n================\narch = sm_90\ncode version = [8,0]\ncompressed\n\n"
ELF_BANNER = "\nFatbin elf code:\n================\narch = sm_90\nhost = linux\n"

SPELLINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16-le": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "no-last-newline": lambda text: text.rstrip().encode(),
    "trailing-nuls": lambda text: text.encode() + b"\0\0\0",
    "non-ascii": lambda text: (text + "// größe 大小 🙂\n").encode(),
    "latin-1": lambda text: (text + "// größe\n").encode("latin-1"),
}
TEXT_SPELLINGS = [name for name in SPELLINGS if name != "latin-1"]


def places(report):
    return [(f["rule"], f["location"], f["fingerprint"]) for f in report["findings"]]


def with_edits(data, report):
    edits = [edit for fix in report["fixes"] for edit in fix["edits"]]
    for edit in sorted(edits, key=lambda edit: -edit["offset"]):
        start = edit["offset"]
        data = data[:start] + edit["text"].encode() + data[start + edit["length"] :]
    return data


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_findings_fix_and_diff(work, spelling):
    save = SPELLINGS[spelling]
    path = work.write("k.ptx", RACY)
    expected = places(work.report("k.ptx", status=1))
    work.run("--fix", "k.ptx")
    repaired = save(work.read("k.ptx"))

    work.write("k.ptx", save(RACY))
    report = work.report("k.ptx", status=1)
    assert places(report) == expected
    assert report["inputs"][0]["sha256"] == hashlib.sha256(save(RACY)).hexdigest()
    if not spelling.startswith("utf16"):
        assert with_edits(save(RACY), report) == repaired
    work.apply(work.run("--diff", "k.ptx", status=1, text=False).stdout)
    assert path.read_bytes() == repaired

    work.write("k.ptx", save(RACY))
    work.run("--fix", "k.ptx")
    assert path.read_bytes() == repaired


@pytest.mark.parametrize("spelling", TEXT_SPELLINGS)
def test_configuration_and_baseline(work, spelling):
    def save(text):
        return SPELLINGS[spelling](text).replace(b"// ", b"# ")

    work.write("k.ptx", RACY)
    work.run("k.ptx", "--write-baseline", "accepted.json")
    if spelling != "non-ascii":
        work.write("accepted.json", save(work.read("accepted.json")))
    work.write("warplint.toml", save('version = 1\nbaseline = "accepted.json"\n'))
    assert work.rules("k.ptx") == []


@pytest.mark.parametrize("name", ["K.PTX", "kernel", "kernel.txt", "ядро ü.ptx"])
def test_any_name(work, name):
    work.write(name, RACY)
    assert work.rules(name, status=1) == [RACE]


def test_a_cuobjdump_listing_is_checked_and_fixed_module_by_module(work):
    listing = ELF_BANNER + BANNER + ptx("first") + ELF_BANNER + BANNER + ptx("second") + ELF_BANNER
    path = work.write("dump.txt", listing)
    report = work.report("dump.txt", status=1)
    assert [kernel["name"] for kernel in report["kernels"]] == ["first", "second"]
    lines = [listing.split("\n")[f["location"]["line"] - 1] for f in report["findings"]]
    assert len(lines) == 2 and all("ld.shared" in line for line in lines)
    work.run("--fix", "dump.txt")
    assert path.read_bytes() == with_edits(listing.encode(), report)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (CLEAN.encode("utf-16")[:-1], "not valid UTF-16"),
        (ELF_BANNER, "holds no PTX"),
    ],
    ids=["empty", "binary", "cut-off-utf16", "listing-of-sass"],
)
def test_what_is_no_text_of_a_kernel_is_refused(work, content, cause):
    work.write("k.ptx", content)
    message = work.refusal("k.ptx")
    assert message.startswith("k.ptx:") and cause in message


def test_a_file_past_the_size_limit_is_refused(work):
    with work.write("k.ptx", CLEAN).open("r+b") as file:
        file.truncate(300 << 20)
    assert "larger than the limit of 256 MiB" in work.refusal("k.ptx")
