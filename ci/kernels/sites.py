"""Finds the barriers, fences and waits of a PTX file, and draws a sample of them."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

# Left out: fences that only --strict asks for (fence.mbarrier_init, tcgen05.fence), fences for
# global memory, and barriers that also return a value.
KINDS = {
    "block barrier": r"(?:bar|barrier)(?:\.cta)?\.sync",
    "warp barrier": r"bar\.warp\.sync",
    "cluster barrier": r"barrier\.cluster\.wait",
    "mbarrier wait": r"mbarrier\.(?:try|test)_wait",
    "proxy fence": r"fence\.proxy\.(?:async|tensormap)",
    "wgmma fence": r"wgmma\.fence",
    "copy wait": r"cp\.async\.(?:bulk\.)?wait_(?:group|all)",
    "wgmma wait": r"wgmma\.wait_group",
    "tcgen05 wait": r"tcgen05\.wait",
}
_STATEMENT = re.compile(
    r"(?P<guard>@!?[%\w]+\s+)?(?<![\w.])(?P<opcode>(?:"
    + "|".join(KINDS.values())
    + r")[\w.:]*)(?P<operands>[^;]*);"
)
_ENTRY = re.compile(r"\.entry\s+([\w$]+)")
_COMMENT = re.compile(r"//.*")
_FILE = re.compile(r'\.file\s+(\d+)\s+"([^"]*)"')
_LOCATION = re.compile(r"\.loc\s+(\d+)\s+(\d+)")
# Symbols hold hashes of paths and addresses of Python objects, which differ between builds.
_NOT_CODE = re.compile(r"\.loc\s.*|(?<![\w.:])[A-Za-z_$][\w$]{19,}|\s")


@dataclass(frozen=True)
class Site:
    path: Path
    kernel: str
    #: DIGEST:N, for the Nth site of any kernel whose code has this digest.
    name: str
    kind: str
    line: int
    source: str
    statement: str
    span: tuple[int, int]
    replacement: str

    def deleted(self) -> str:
        """The file's text without this site. All lines keep their numbers."""
        text, (start, end) = self.path.read_text(), self.span
        return text[:start] + self.replacement + "\n" * text.count("\n", start, end) + text[end:]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _kernels(text: str) -> Iterator[tuple[str, int, int]]:
    """The symbol of each kernel, and the offsets of its start and end."""
    for entry in _ENTRY.finditer(text):
        depth = 0
        for brace in re.compile("[{}]").finditer(text, entry.end()):
            depth += 1 if brace[0] == "{" else -1
            if depth == 0:
                yield entry[1], entry.start(), brace.end()
                break


def _replacement(kind: str, statement: re.Match[str]) -> str:
    if kind != "mbarrier wait":
        return ""
    # The code round it goes on as if the phase had ended.
    predicate = statement["operands"].split(",")[0].strip()
    return f"{statement['guard'] or ''}setp.eq.u32 {predicate}, 0, 0;"


def sites(path: Path) -> Iterator[Site]:
    text = _COMMENT.sub(lambda comment: " " * len(comment[0]), path.read_text())
    files = {number: Path(name).name for number, name in _FILE.findall(text)}
    for kernel, start, end in _kernels(text):
        digest = _digest(_NOT_CODE.sub("", text[start:end]))
        line, counted = 1, 0
        for number, statement in enumerate(_STATEMENT.finditer(text, start, end), 1):
            line += text.count("\n", counted, statement.start())
            counted = statement.start()
            kind = next(kind for kind in KINDS if re.match(KINDS[kind], statement["opcode"]))
            last = max(text.rfind(word, start, counted) for word in (".loc\t", ".loc "))
            location = _LOCATION.match(text, max(start, last))
            yield Site(
                path,
                kernel,
                f"{digest}:{number}",
                kind,
                line,
                f"{files.get(location[1], '?')}:{location[2]}" if location else "",
                " ".join(statement[0].split()),
                statement.span(),
                _replacement(kind, statement),
            )


def sample(paths: Iterable[Path], size: int, seed: int) -> list[Site]:
    """Kinds take turns, and so do kernels within a kind, or unrolled loops would fill the sample.

    A larger sample holds every smaller one of the same seed.
    """

    def take_turns(groups: Iterable[list[Site]]) -> list[Site]:
        turns = [(turn, site) for group in groups for turn, site in enumerate(group)]
        return [site for _, site in sorted(turns, key=lambda pair: (pair[0], rank(pair[1])))]

    def rank(site: Site) -> str:
        return _digest(f"{seed} {site.name}")

    distinct = {site.name: site for path in paths for site in sites(path)}
    kinds: dict[str, dict[tuple[Path, str], list[Site]]] = {}
    for site in sorted(distinct.values(), key=rank):
        kinds.setdefault(site.kind, {}).setdefault((site.path, site.kernel), []).append(site)
    return take_turns(take_turns(kernels.values()) for kernels in kinds.values())[:size]
