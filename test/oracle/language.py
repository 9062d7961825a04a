"""A small language of kernels with one shared array, whose control depends on no loaded value.

An expression is an integer, a variable's name, or (operator, left, right). The variables are the
arguments a, b and n, the loop's counter i, the thread's x and y, the block's width, and t, which
each kernel defines from those three.
"""

import operator
from dataclasses import dataclass

ARGUMENTS = ("a", "b", "n")
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "^": operator.xor,
    ">>": operator.rshift,
    "<": operator.lt,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "&&": operator.and_,
    "||": operator.or_,
}


@dataclass(frozen=True)
class Store:
    index: object


@dataclass(frozen=True)
class Load:
    index: object


@dataclass(frozen=True)
class Barrier:
    pass


@dataclass(frozen=True)
class Return:
    pass


@dataclass(frozen=True)
class If:
    condition: object
    body: tuple
    #: Guards each instruction with a predicate, where the default is a branch.
    predicated: bool = False


@dataclass(frozen=True)
class Loop:
    bound: object
    step: int
    body: tuple


@dataclass(frozen=True)
class Kernel:
    #: The block that the kernel is written for.
    shape: tuple
    #: "maxntid", "reqntid" or None.
    directive: object
    thread: object
    words: int
    body: tuple
    #: For each argument that is used, values on both sides of all that it decides.
    values: dict


def evaluate(expression, variables):
    if isinstance(expression, tuple):
        symbol, left, right = expression
        return OPERATORS[symbol](evaluate(left, variables), evaluate(right, variables))
    return variables[expression] if isinstance(expression, str) else expression


def _spell(expression, nested=False):
    if not isinstance(expression, tuple):
        return str(expression)
    symbol, left, right = expression
    text = f"{_spell(left, True)} {symbol} {_spell(right, True)}"
    return f"({text})" if nested else text


def _lines(body):
    for statement in body:
        match statement:
            case Store(index):
                yield f"s[{_spell(index)}] = ++v;"
            case Load(index):
                yield f"v += s[{_spell(index)}];"
            case Barrier():
                yield "__syncthreads();"
            case Return():
                yield "return;"
            case If(condition, inner):
                yield f"if ({_spell(condition)})"
                yield from (f"  {line}" for line in _lines(inner))
            case Loop(bound, step, inner):
                yield f"for (i = 0; i < {_spell(bound)}; i += {step})"
                yield from (f"  {line}" for line in _lines(inner))


def describe(kernel):
    """The kernel as C with indentation for braces, for the person who reads a failure."""
    head = f"block {kernel.shape}, {kernel.directive or 'not stated'}; int s[{kernel.words}];"
    return "\n".join((head, f"t = {_spell(kernel.thread)};", *_lines(kernel.body)))
