"""Writes a kernel of language.py as PTX."""

from itertools import count

from language import ARGUMENTS, Barrier, If, Load, Loop, Return, Store

HEADER = ".version 8.0\n.target sm_90\n.address_size 64\n"
ARITHMETIC = {
    "+": "add.s32",
    "-": "sub.s32",
    "*": "mul.lo.s32",
    "&": "and.b32",
    "^": "xor.b32",
    ">>": "shr.s32",
}
CONDITIONS = {
    "<": "setp.lt.s32",
    ">": "setp.gt.s32",
    ">=": "setp.ge.s32",
    "==": "setp.eq.s32",
    "!=": "setp.ne.s32",
    "&&": "and.pred",
    "||": "or.pred",
}
SPECIAL = {"x": "%tid.x", "y": "%tid.y", "width": "%ntid.x"}


class _Writer:
    def __init__(self):
        self.lines = []
        self.numbers = count()

    def assign(self, opcode, *operands, kind="r"):
        register = f"%{kind}{next(self.numbers)}"
        self.lines.append(f"{opcode} {register}, {', '.join(operands)};")
        return register

    def value(self, expression):
        if isinstance(expression, int):
            return str(expression)
        if expression in SPECIAL:
            return self.assign("mov.u32", SPECIAL[expression])
        if isinstance(expression, str):
            return f"%{expression}"
        symbol, left, right = expression
        operands = (self.value(left), self.value(right))
        if symbol in CONDITIONS:
            return self.assign(CONDITIONS[symbol], *operands, kind="p")
        return self.assign(ARITHMETIC[symbol], *operands)

    def address(self, index):
        return self.assign("mad.lo.s32", self.value(index), "4", "%base")

    def statement(self, statement, guard=""):
        add, label = self.lines.append, f"L{next(self.numbers)}"
        match statement:
            case Store(index):
                add(f"{guard}add.s32 %v, %v, 1;")
                add(f"{guard}st.shared.u32 [{self.address(index)}], %v;")
            case Load(index):
                add(f"{guard}ld.shared.u32 %loaded, [{self.address(index)}];")
                add(f"{guard}add.s32 %v, %v, %loaded;")
            case Barrier():
                add(f"{guard}bar.sync 0;")
            case Return():
                add(f"{guard}ret;")
            case If(condition, body, predicated=True):
                self.block(body, f"@{self.value(condition)} ")
            case If(condition, body):
                add(f"@!{self.value(condition)} bra {label};")
                self.block(body)
                add(f"{label}:")
            case Loop(bound, step, body):
                # Tested before the first trip and after each, as compilers leave a loop.
                add("mov.u32 %i, 0;")
                add(f"@!{self.value(('<', 'i', bound))} bra {label}_end;")
                add(f"{label}:")
                self.block(body)
                add(f"add.s32 %i, %i, {step};")
                add(f"@{self.value(('<', 'i', bound))} bra {label};")
                add(f"{label}_end:")

    def block(self, body, guard=""):
        for statement in body:
            self.statement(statement, guard)


def entry(kernel, name):
    """Argument 0 is the output, and ARGUMENTS follow."""
    writer = _Writer()
    writer.lines += [f"ld.param.u32 %{each}, [{each}];" for each in kernel.values]
    writer.lines.append(f"mov.u32 %t, {writer.value(kernel.thread)};")
    writer.lines += ["mov.u32 %base, s;", "mov.u32 %v, %t;"]
    writer.block(kernel.body)
    slot = writer.assign("mad.lo.s32", writer.assign("mov.u32", "%ctaid.x"), "1024", "%t")
    registers = next(writer.numbers)
    lines = (
        f".reg .pred %p<{registers}>;",
        f".reg .b32 %r<{registers}>;",
        ".reg .b32 %a, %b, %n, %i, %t, %v, %base, %loaded;",
        ".reg .b64 %out;",
        f".shared .align 4 .b8 s[{4 * kernel.words}];",
        *writer.lines,
        "ld.param.u64 %out, [out];",
        "cvta.to.global.u64 %out, %out;",
        f"mad.wide.u32 %out, {slot}, 4, %out;",
        "st.global.u32 [%out], %v;",
        "ret;",
    )
    parameters = "".join(f", .param .u32 {each}" for each in ARGUMENTS)
    width, height = kernel.shape
    directive = {
        None: "",
        "maxntid": f".maxntid {width * height}, 1, 1\n",
        "reqntid": f".reqntid {width}, {height}, 1\n",
    }[kernel.directive]
    body = "".join(f"  {line}\n" for line in lines)
    return f".visible .entry {name}(.param .u64 out{parameters})\n{directive}{{\n{body}}}\n"
