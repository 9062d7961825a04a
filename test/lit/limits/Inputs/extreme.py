"""Lints one input that is past a limit, under a 2 GB memory cap.

    extreme.py CASE

Prints how it ended: `refused: CAUSE`, or the status of the kernel with its reason.
"""

import json
import resource
import subprocess
import sys
from collections.abc import Callable

MEMORY_CAP = 2 << 30
MANY = 100_000


def ptx(body: str, before: str = "", threads: str = "64") -> str:
    return f""".version 8.0
.target sm_90a
.address_size 64
.shared .align 4 .b8 tile[4096];
{before}
.entry k(.param .u64 pointer) .reqntid {threads} {{
.reg .b32 t, a;
.reg .b64 i;
.reg .pred p;
mov.u32 t, %tid.x;
mov.u32 a, tile;
mad.lo.u32 a, t, 4, a;
{body}
ret;
}}
"""


def ttgir(body: str) -> str:
    return f"""module attributes {{"ttg.num-warps" = 4 : i32, ttg.target = "cuda:90"}} {{
tt.func public @k(%c: i1) {{
{body}
tt.return
}}
}}
"""


def doubling_calls(depth: int) -> str:
    """Each function calls the one before it twice, so inlining them all takes 2^depth copies."""
    callers = (
        f".func f{n}() {{ call f{n - 1}; call f{n - 1}; ret; }}" for n in range(1, depth + 1)
    )
    return ptx(f"call f{depth};", "\n".join([".func f0() { bar.sync 0; ret; }", *callers]))


def call_chain(depth: int) -> str:
    callers = (f".func f{n}() {{ call f{n - 1}; ret; }}" for n in range(1, depth + 1))
    return ptx(f"call f{depth};", "\n".join([".func f0() { bar.sync 0; ret; }", *callers]))


STORE = "st.shared.u32 [a], t;"
COUNT = "add.u64 i, i, 1; setp.lt.u64 p, i, 0x1000000000000000; @p bra LOOP;"
LOAD = "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [i], 16, [full];"


def endless(body: str, threads: str = "64") -> str:
    """Every lane runs the body for ever, with an mbarrier at hand and a pointer in `i`."""
    start = "ld.param.u64 i, [pointer]; mbarrier.init.shared.b64 [full], 64; bar.sync 0;"
    return ptx(f"{start} LOOP: {body} bra LOOP;", ".shared .align 8 .b64 full;", threads)


CASES: dict[str, Callable[[], str]] = {
    "endless-loop": lambda: ptx(f"LOOP: {STORE} bar.sync 0; bra LOOP;\nbar.sync 1;"),
    "endless-copies": lambda: endless("cp.async.ca.shared.global [a], [i], 4;"),
    "endless-bulk-loads": lambda: endless(LOAD),
    "endless-phases": lambda: endless(f"{LOAD} mbarrier.arrive.shared.b64 _, [full];"),
    "endless-flags": lambda: endless("st.release.cta.shared.u32 [a], t;", threads="1024"),
    "endless-atomics": lambda: endless("atom.acq_rel.cta.shared.add.u32 t, [tile], 1;", "128"),
    "endless-inits": lambda: endless(
        "mov.u32 t, tile; sub.u32 t, a, t; add.u32 t, t, a; mbarrier.init.shared.b64 [t], 1;"
    ),
    "long-loop": lambda: ptx(f"mov.u64 i, 0; LOOP: {STORE} bar.sync 0; {COUNT} {STORE}"),
    "registers": lambda: ptx(f".reg .b32 %r<2000000000>; mov.u32 %r1999999999, t; {STORE}"),
    "shared-array": lambda: ptx(
        "st.shared.u32 [huge+4000000000], t;", ".shared .b8 huge[4294967296];"
    ),
    "local-array": lambda: ptx(
        f".local .b8 huge[4294967296]; st.local.u32 [huge+4000000000], a; "
        f"ld.local.u32 a, [huge+4000000000]; {STORE}"
    ),
    "threads": lambda: ptx(STORE, threads="2000000000, 2000000000"),
    "braces": lambda: ptx("{" * MANY + STORE + "}" * MANY),
    "parentheses": lambda: ptx(f"mov.u32 t, {'(' * MANY}1{')' * MANY};"),
    "initialiser": lambda: ptx(STORE, f".global .b8 g[1] = {'{' * MANY}1{'}' * MANY};"),
    "doubling-calls": lambda: doubling_calls(60),
    "call-chain": lambda: call_chain(MANY),
    "regions": lambda: ttgir("scf.if %c {\n" * MANY + "}\n" * MANY),
    "mlir-types": lambda: ttgir(f"%x = ub.poison : {'tuple<' * MANY}i1{'>' * MANY}"),
    "mlir-endless-loop": lambda: ttgir(
        "%true = arith.constant true\n"
        "scf.while : () -> () {\nscf.condition(%true)\n} do {\ngpu.barrier\nscf.yield\n}"
    ),
    "upstream-regions": lambda: (
        "func.func @k(%c: i1) {\n" + "scf.if %c {\n" * MANY + "}\n" * MANY + "return\n}\n"
    ),
}


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def main() -> None:
    done = subprocess.run(
        ["warplint", "--format", "json", "--no-cache", "-"],
        input=CASES[sys.argv[1]](),
        capture_output=True,
        text=True,
        preexec_fn=cap_memory,
        check=False,
    )
    if done.returncode not in (0, 1, 2):
        sys.exit(f"exit status {done.returncode}: {done.stderr[:1000]}")
    report = json.loads(done.stdout)
    if done.returncode == 2:
        print("refused:", json.dumps(report["inputs"][0]["error"]))
    for kernel in report["kernels"]:
        print(f"{kernel['status']}:", json.dumps(kernel["reason"]))
    for finding in report["findings"]:
        print(f"{finding['severity']}:", finding["message"])


if __name__ == "__main__":
    main()
