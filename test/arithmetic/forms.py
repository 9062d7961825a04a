"""The instructions of the arithmetic table, and the operands that each is tried on."""

import random
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

FLOAT_BITS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64, "f16x2": 32, "bf16x2": 32}
INTEGERS = [f"{sign}{bits}" for bits in (16, 32, 64) for sign in "us"]
ROUNDINGS = ["rn", "rz", "rm", "rp"]


@dataclass(frozen=True)
class Form:
    """PTX that reads `a` to `d` and writes `x`. A register's suffix is its width, or `p`."""

    code: str
    operands: tuple[str, ...]


def width(kind: str) -> str:
    if kind == "pred":
        return "p"
    if kind in FLOAT_BITS:
        return str(FLOAT_BITS[kind])
    if kind.endswith("x2"):
        return "16" if kind.startswith("e") else "32"
    digits = kind.lstrip("ubstfnz")
    return str(max(int(digits), 16)) if digits.isdigit() else "32"


def form(opcode: str, result: str, *operands: str, tail: str = "") -> Form:
    sources = [f"{name}{width(kind)}" for name, kind in zip("abcd", operands, strict=False)]
    x = f"x{width(result)}"
    code = f"{opcode} {', '.join([x, *sources])}{tail};"
    # Which NaN an instruction gives is left open, so all count as one.
    if result in ("f16", "bf16", "f32", "f64"):
        code += f" setp.nan.{result} q, {x}, {x}; selp.b{width(result)} {x}, -1, {x}, q;"
    return Form(code, operands)


def integer_forms() -> Iterator[Form]:
    for t in INTEGERS:
        for op in ["add", "sub", "mul.lo", "mul.hi", "min", "max"]:
            yield form(f"{op}.{t}", t, t, t)
        for op in ["mad.lo", "mad.hi", "sad"]:
            yield form(f"{op}.{t}", t, t, t, t)
        for op in ["div", "rem"]:
            yield form(f"{op}.{t}", t, t, f"nz{t[1:]}")
        if t[0] == "s":
            yield from (form(f"{op}.{t}", t, t) for op in ["abs", "neg"])
        if t[1:] != "64":
            wide = f"{t[0]}{2 * int(t[1:])}"
            yield form(f"mul.wide.{t}", wide, t, t)
            yield form(f"mad.wide.{t}", wide, t, t, wide)
    for op in ["add.sat", "sub.sat", "min.relu", "max.relu"]:
        yield form(f"{op}.s32", "s32", "s32", "s32")
    for op in ["mad.hi.sat", "mad24.hi.sat"]:
        yield form(f"{op}.s32", "s32", "s32", "s32", "s32")
    for t, half in product(["u32", "s32"], ["lo", "hi"]):
        yield form(f"mul24.{half}.{t}", t, t, t)
        yield form(f"mad24.{half}.{t}", t, t, t, t)
    for op, first, second in product(["dp4a", "dp2a.lo", "dp2a.hi"], *[["u32", "s32"]] * 2):
        yield form(f"{op}.{first}.{second}", "u32", "u32", "u32", "u32")
    for op, t in product(["add", "min", "max"], ["u16x2", "s16x2"]):
        yield form(f"{op}.{t}", t, t, t)
    yield from (form(f"{op}.relu.s16x2", "u32", "s16x2", "s16x2") for op in ["min", "max"])


def carry_forms() -> Iterator[Form]:
    for t in ["u32", "s32", "u64"]:
        a, b, c, d, x = (f"{name}{t[1:]}" for name in "abcdx")
        starts = [f"{op}.cc.{t} {x}, {a}, {b};" for op in ["add", "sub"]]
        starts += [f"mad.{half}.cc.{t} {x}, {a}, {b}, {c};" for half in ["lo", "hi"]]
        for start, op in product(starts, ["addc", "subc"]):
            yield Form(f"{start} {op}.{t} {x}, {x}, {d};", (t,) * 4)
        for start, op in [(starts[0], "addc"), (starts[1], "subc")]:
            yield Form(f"{start} {op}.cc.{t} {c}, {c}, {d}; {op}.{t} {x}, {c}, 0;", (t,) * 4)
        for half in ["lo", "hi"]:
            middle = f"madc.{half}.cc.{t} {x}, {b}, {c}, {d};"
            yield Form(f"{starts[0]} {middle} addc.{t} {x}, {x}, 0;", (t,) * 4)


def bit_forms() -> Iterator[Form]:
    for t in ["b16", "b32", "b64"]:
        yield from (form(f"{op}.{t}", t, t, t) for op in ["and", "or", "xor"])
        yield from (form(f"{op}.{t}", t, t) for op in ["not", "cnot"])
        yield from (form(f"{op}.{t}", t, t, "count") for op in ["shl", "shr"])
        yield form(f"selp.{t}", t, t, t, "pred")
    yield from (form(f"shr.{t}", t, t, "count") for t in ["s16", "s32", "s64"])
    yield from (form(f"{op}.pred", "pred", "pred", "pred") for op in ["and", "or", "xor"])
    yield form("not.pred", "pred", "pred")
    for t in ["b32", "b64"]:
        yield from (form(f"{op}.{t}", "u32", t) for op in ["popc", "clz"])
        yield form(f"brev.{t}", t, t)
        yield form(f"bfi.{t}", t, t, t, "byte", "byte")
    for t in INTEGERS[2:]:
        yield from (form(f"{op}.{t}", "u32", t) for op in ["bfind", "bfind.shiftamt"])
        yield form(f"bfe.{t}", t, t, "byte", "byte")
    for mode in ["clamp", "wrap"]:
        yield form(f"bmsk.{mode}.b32", "b32", "count", "count")
        yield from (form(f"szext.{mode}.{t}", t, t, "count") for t in ["u32", "s32"])
        yield from (form(f"shf.{way}.{mode}.b32", "b32", "b32", "b32", "count") for way in "lr")
    yield form("fns.b32", "b32", "b32", "lane", "offset")
    for mode in ["", ".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16"]:
        yield form(f"prmt.b32{mode}", "b32", "any", "any", "any")
    for table in [0x00, 0x1A, 0x80, 0x96, 0xCA, 0xFE]:
        yield form("lop3.b32", "b32", "b32", "b32", "b32", tail=f", {table}")
    for op, results in product(["or", "and"], ["x32|q", "_|xp"]):
        yield Form(f"lop3.{op}.b32 {results}, a32, b32, c32, 0x80, dp;", ("b32",) * 3 + ("pred",))
    yield from (form(f"slct.b32.{t}", "b32", "b32", "b32", t) for t in ["s32", "f32"])
    yield form("slct.ftz.b64.f32", "b64", "b64", "b64", "f32")


def move_forms() -> Iterator[Form]:
    yield Form("mov.b64 x64, {a32, b32};", ("b32", "b32"))
    yield Form("mov.b64 x64, {a16, b16, c16, d16};", ("b16",) * 4)
    yield Form("mov.b64 {_, x32}, a64;", ("b64",))
    yield Form("mov.b64 {_, _, x16, _}, a64;", ("b64",))
    yield Form(".reg .b128 w; mov.b128 w, {a64, b64}; mov.b128 {_, x64}, w;", ("b64", "b64"))
    pair = ("b32", "b32")
    yield Form(".reg .v2 .b32 v; mov.b32 v.x, a32; mov.b32 v.y, b32; sub.s32 x32, v.r, v.g;", pair)
    yield Form(
        ".reg .v2 .b32 v, w; mov.v2.b32 v, {a32, b32}; mov.v2.b32 w, v; mov.b64 x64, w;", pair
    )
    yield Form(".reg .v4 .u32 v; mov.v4.u32 v, %tid; add.u32 x32, v.x, v.y;", ())


def comparison_forms() -> Iterator[Form]:
    ordered = ["eq", "ne", "lt", "le", "gt", "ge"]
    for t, test in product(["s16", "u32", "s32", "s64"], ordered):
        yield form(f"setp.{test}.{t}", "pred", t, t)
    yield from (form(f"setp.{test}.u64", "pred", "u64", "u64") for test in ["lo", "ls", "hi", "hs"])
    for test in [*ordered, *(f"{test}u" for test in ordered), "num", "nan"]:
        yield form(f"setp.{test}.f32", "pred", "f32", "f32")
    for t, test in product(["f64", "f16", "bf16"], ["lt", "geu"]):
        yield form(f"setp.{test}.{t}", "pred", t, t)
    yield form("setp.eq.ftz.f32", "pred", "f32", "f32")
    for op, results in product(["and", "or", "xor"], ["xp|q", "q|xp"]):
        yield Form(f"setp.lt.{op}.s32 {results}, a32, b32, !cp;", ("s32", "s32", "pred"))
    for t, results in product(["f16x2", "bf16x2"], ["xp|q", "q|xp"]):
        yield Form(f"setp.lt.{t} {results}, a32, b32;", (t, t))
    pairs = [("u32", "s32"), ("f32", "u64"), ("s32", "f32"), ("f16", "f32"), ("bf16", "s32")]
    pairs += [("u16", "f16"), ("f16x2", "f16x2"), ("u32", "f16x2"), ("bf16x2", "bf16x2")]
    yield from (form(f"set.lt.{to}.{t}", to, t, t) for to, t in pairs)
    yield form("set.ge.and.u32.s32", "u32", "s32", "s32", "pred")
    classes = ["finite", "infinite", "number", "notanumber", "normal", "subnormal"]
    yield from (form(f"testp.{c}.{t}", "pred", t) for c, t in product(classes, ["f32", "f64"]))


def float_forms() -> Iterator[Form]:
    modes = [f"{rounding}.{t}" for rounding, t in product(ROUNDINGS, ["f32", "f64"])]
    for mode in [*modes, "rn.ftz.f32"]:
        t = mode[-3:]
        yield from (form(f"{op}.{mode}", t, t, t) for op in ["add", "sub", "mul", "div"])
        yield from (form(f"{op}.{mode}", t, t) for op in ["sqrt", "rcp"])
        yield form(f"fma.{mode}", t, t, t, t)
    for t in ["f16", "bf16", "f16x2", "bf16x2"]:
        yield from (form(f"{op}.rn.{t}", t, t, t) for op in ["add", "sub", "mul"])
        yield from (form(f"fma.rn{relu}.{t}", t, t, t, t) for relu in ["", ".relu"])
    for t in ["f32", "f16"]:
        yield from (form(f"{op}.rn.sat.{t}", t, t, t) for op in ["add", "mul"])
        yield form(f"fma.rn.ftz.sat.{t}", t, t, t, t)
        for op, mode in product(["min", "max"], ["NaN", "ftz", "xorsign.abs"]):
            yield form(f"{op}.{mode}.{t}", t, t, t)
        yield from (form(f"{op}.ftz.{t}", t, t) for op in ["abs", "neg"])
    for t in FLOAT_BITS:
        yield from (form(f"{op}.{t}", t, t, t) for op in ["min", "max"])
        yield from (form(f"{op}.{t}", t, t) for op in ["abs", "neg"])
    yield from (form(f"copysign.{t}", t, t, t) for t in ["f32", "f64"])


def conversion_forms() -> Iterator[Form]:
    integers = ["u8", "s8", *INTEGERS]
    for to, t in product(integers, integers):
        yield form(f"cvt.{to}.{t}", to, t)
        # ptxas refuses `.sat` where the result always fits.
        gain = int(to[1:]) - int(t[1:])
        if (to[0], t[0]) == ("u", "s") or gain < 0 or (gain == 0 and to != t):
            yield form(f"cvt.sat.{to}.{t}", to, t)
    for rounding in ROUNDINGS:
        pairs = [("f32", t) for t in INTEGERS[2:]] + [("f64", "s64"), ("f64", "u64")]
        pairs += [("f16", "s32"), ("bf16", "u32"), ("f32", "f64"), ("f16", "f32"), ("f16", "f64")]
        yield from (form(f"cvt.{rounding}.{to}.{t}", to, t) for to, t in [*pairs, ("bf16", "f32")])
        for to, t in [("s32", "f32"), ("u32", "f64"), *((t, t) for t in ["f16", "f32", "f64"])]:
            yield form(f"cvt.{rounding}i.{to}.{t}", to, t)
    for to, t in product(integers, ["f16", "f32", "f64"]):
        if (to, t) not in [("s32", "f32"), ("u32", "f64")]:
            yield form(f"cvt.rzi.{to}.{t}", to, t)
    yield from (form(f"cvt.rn.f32.{t}", "f32", t) for t in integers[:4])
    for to, t in [("f32", "f16"), ("f32", "bf16"), ("f64", "f32"), ("f64", "f16")]:
        yield form(f"cvt.{to}.{t}", to, t)
    for opcode in ["sat.f32.f32", "ftz.f32.f32", "ftz.f64.f32", "rpi.ftz.s32.f32", "rni.s32.bf16"]:
        yield form(f"cvt.{opcode}", *opcode.split(".")[-2:])
    for mode, to in product(["rn.relu", "rn.satfinite", "rz"], ["f16", "bf16"]):
        yield form(f"cvt.{mode}.{to}x2.f32", f"{to}x2", "f32", "f32")
    for mode in ["rna", "rn", "rz", "rna.satfinite", "rn.relu"]:
        yield form(f"cvt.{mode}.tf32.f32", "f32", "f32")
    for to in ["e4m3x2", "e5m2x2"]:
        yield form(f"cvt.rn.satfinite.{to}.f32", to, "f32", "f32")
        yield form(f"cvt.rn.satfinite.relu.{to}.f16x2", to, "f16x2")
        yield form(f"cvt.rn.f16x2.{to}", "f16x2", "u16")
    yield from (form(f"cvt.pack.sat.{to}.s32", "u32", "s32", "s32") for to in ["u16", "s16"])
    for to in ["u8", "s8", "u4", "s4", "u2", "s2"]:
        yield form(f"cvt.pack.sat.{to}.s32.b32", "u32", "offset", "s32", "b32")


def warp_forms() -> Iterator[Form]:
    halves = ".reg .b32 m; and.b32 m, row, 16; shl.b32 m, 0xffff, m;"
    for way, limits in product(["up", "down", "bfly", "idx"], ["31", "0", "0x181f", "c32"]):
        for results in ["x32|q", "d32|xp"]:
            code = f"shfl.sync.{way}.b32 {results}, a32, b32, {limits}, -1;"
            yield Form(code, ("any", "count", "any"))
    for start, mask in [("", "-1"), (f"{halves} ", "m")]:
        codes = [f"vote.sync.{mode}.pred xp, !ap," for mode in ["all", "any", "uni"]]
        for code in [*codes, "vote.sync.ballot.b32 x32, ap,"]:
            yield Form(f"{start}{code} {mask};", ("pred",))
        for t in ["b32", "b64"]:
            yield Form(f"{start}match.any.sync.{t} x32, a{t[1:]}, {mask};", (t,))
        for results, source in product(["x32|q", "d32|xp"], ["a32", "7"]):
            yield Form(f"{start}match.all.sync.b32 {results}, {source}, {mask};", ("b32",))
        ops = ["add.u32", "min.u32", "max.u32", "min.s32", "max.s32", "and.b32", "or.b32"]
        for op in [*ops, "xor.b32"]:
            yield Form(f"{start}redux.sync.{op} x32, a32, {mask};", ("b32",))
    yield from (Form(f"elect.sync {results}, -1;", ()) for results in ["x32|q", "_|xp"])
    yield Form("activemask.b32 x32;", ())
    for name in ["eq", "lt", "le", "gt", "ge"]:
        yield Form(f"mov.u32 x32, %lanemask_{name};", ())
    shuffle = "shfl.sync.bfly.b32 x32, {}, 1, 31, -1;"
    apart = f"@cp bra OTHER; {shuffle.format('a32')} bra JOIN; OTHER: {shuffle.format('b32')} JOIN:"
    yield Form(apart, ("any", "any", "pred"))


def all_forms() -> list[Form]:
    groups = [integer_forms, carry_forms, bit_forms, move_forms, comparison_forms]
    groups += [float_forms, conversion_forms, warp_forms]
    return list(dict.fromkeys(each for group in groups for each in group()))


def draw_float(kind: str, source: random.Random) -> int:
    bits = FLOAT_BITS[kind]
    fraction = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}[kind]
    infinity = (1 << bits - 1) - (1 << fraction)
    one = infinity >> 1 & infinity
    sign = source.getrandbits(1) << bits - 1
    if source.random() < 0.3:
        least = 1 << fraction
        edges = [0, 0, 1, least - 1, least, one, one + 1, one - 1, infinity - 1, infinity]
        return sign | source.choice([*edges, infinity | least >> 1])
    if source.random() < 0.3:
        return sign | source.randrange(infinity)
    values = [0.25, 0.5, 0.75, 1.5, 2.5, 3.0, 127.5, 255.5, 464.0, 32768.0, source.uniform(0, 40)]
    if kind == "f16":
        return sign | int.from_bytes(struct.pack(">e", source.choice(values)), "big")
    value = source.choice([*values, 65520.0, 2.0**23, 2.0**31, 2.0**32, 2.0**63, 2.0**64])
    packed = struct.pack(">d" if kind == "f64" else ">f", value)
    return sign | int.from_bytes(packed[: bits // 8], "big")


def draw(kind: str, source: random.Random) -> int:
    choices = {
        "pred": [0, 1],
        "lane": list(range(32)),
        "byte": [0, 1, 2, 7, 8, 15, 16, 24, 31, 32, 33, 48, 63, 64, 65, 255],
        "count": [0, 1, 2, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 256, 2**31, 2**32 - 1],
        "offset": [step % 2**32 for step in [*range(-4, 5), -32, -9, 8, 16, 32]],
    }
    if kind in choices:
        return source.choice(choices[kind])
    if kind.endswith("x2"):
        return draw(kind[:-2], source) << 16 | draw(kind[:-2], source)
    if kind in FLOAT_BITS:
        return draw_float(kind, source)
    bits = int(width(kind))
    if kind == "any" or source.random() < 0.3:
        return source.getrandbits(bits) | kind.startswith("nz")
    power = source.choice([0, 1, 7, 8, 15, 16, 23, 24, 31, 32, bits - 1, bits - 1, bits])
    value = source.choice([1, -1]) * (2**power + source.choice([-1, 0, 0, 1])) % 2**bits
    return value or int(kind.startswith("nz"))


def column_name(kind: str, position: int) -> str:
    """All the integer types of one width share their operands."""
    is_integer = kind[0] in "usb" and kind[1:].isdigit()
    return f"{'b' + width(kind) if is_integer else kind}_{'abcd'[position]}"


def column(name: str, rows: int) -> list[int]:
    source = random.Random(name)
    return [draw(name[:-2], source) for _ in range(rows)]
