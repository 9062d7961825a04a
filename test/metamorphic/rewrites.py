"""Rewrites of PTX text that keep its meaning."""

import re
from random import Random

ARITHMETIC = re.compile(r"\s*(?:mov|add|mad|mul|rem|div|and|or|xor|shl|setp|cvt|bfe)\.\S+ (.*);\s*")
NAME = re.compile(r"(?<![\w.:%])%?[A-Za-z_]\w*(?![\w.:])")


def rename_registers(text: str, random: Random) -> str:
    declared = {
        name for names in re.findall(r"\.reg \.\w+ ([^;]*);", text) for name in NAME.findall(names)
    }
    numbers = random.sample(range(10 * len(declared)), len(declared))
    renamed = {name: f"%x{number}" for name, number in zip(sorted(declared), numbers, strict=True)}
    return NAME.sub(lambda match: renamed.get(match[0], match[0]), text)


def independent(first: str, second: str) -> bool:
    """Whether one line is arithmetic, the other a plain instruction, and they share no result."""
    for arithmetic, other in ((first, second), (second, first)):
        operands = ARITHMETIC.fullmatch(arithmetic)
        plain = other.partition("//")[0].strip()
        if (
            operands
            and plain.endswith(";")
            and not re.search(r"^\.|\b(?:bra|ret|call|wgmma)\b", plain)
        ):
            result, *sources = NAME.findall(operands[1])
            touched = NAME.findall(plain)
            written = touched[:1] if ARITHMETIC.fullmatch(other) else touched
            return result not in touched and not set(sources) & set(written)
    return False


def move_instructions(text: str, random: Random) -> str:
    lines = text.split("\n")
    for _ in range(4 * len(lines)):
        index = random.randrange(len(lines) - 1)
        if independent(lines[index], lines[index + 1]):
            lines[index], lines[index + 1] = lines[index + 1], lines[index]
    return "\n".join(lines)


def add_blank_lines(text: str, random: Random) -> str:
    fillers = ["", "", "\n", "// a comment\n"]
    return "".join(random.choice(fillers) + line for line in text.splitlines(keepends=True))
