"""Random software pipelines in PTX: right ones, and each with one needed edge removed."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

RACE = frozenset({"smem-raw-race", "smem-war-race"})
IN_FLIGHT = frozenset({"missing-async-wait"})
NO_FENCE = frozenset({"missing-proxy-fence"})
NO_INIT = frozenset({"mbarrier-init"})
DEADLOCK = frozenset({"barrier-deadlock"})

HEADER = ".version 8.7\n.target sm_90a\n.address_size 64\n"


@dataclass(frozen=True)
class Edge:
    """A line that the pipeline needs, what replaces it, and the rules that may catch that."""

    right: str
    rules: frozenset[str]
    wrong: str = ""


Line = str | Edge


@dataclass(frozen=True)
class Shape:
    stages: int
    # The warps that read or write the tiles. A producer role adds its own.
    warps: int
    # None if the trip count is an argument.
    trips: int | None

    @property
    def threads(self) -> int:
        return 32 * self.warps

    @property
    def tile_bytes(self) -> int:
        return 4 * self.threads


@dataclass(frozen=True)
class Pipeline:
    shape: Shape
    threads: int
    body: list[Line]

    def edges(self) -> list[int]:
        return [index for index, line in enumerate(self.body) if isinstance(line, Edge)]

    def rules_without(self, index: int) -> frozenset[str]:
        edge = self.body[index]
        assert isinstance(edge, Edge)
        return edge.rules

    def kernel(self, name: str, without: int | None = None, first_warp: int = 0) -> str:
        """`first_warp` rotates the roles among the warps, which changes the order they run in."""
        lines = [
            line if isinstance(line, str) else line.wrong if index == without else line.right
            for index, line in enumerate(self.body)
        ]
        return prologue(name, self, first_warp) + "\n".join(lines) + "\nret;\n}\n"


def prologue(name: str, pipeline: Pipeline, first_warp: int) -> str:
    shape = pipeline.shape
    trips = "ld.param.u32 %n, [count];" if shape.trips is None else f"mov.u32 %n, {shape.trips};"
    return f"""
.entry {name}(.param .u64 pointer, .param .u32 count) .reqntid {pipeline.threads} {{
.shared .align 128 .b8 ring[{shape.stages * shape.tile_bytes}];
.shared .align 8 .b64 full[{shape.stages}];
.shared .align 8 .b64 empty[{shape.stages}];
.reg .b32 %t, %n, %i, %k, %slot, %tile, %own, %far, %parity, %bar, %v, %sum;
.reg .b64 %data, %out;
.reg .pred %p, %leader;
mov.u32 %t, %tid.x;
add.u32 %t, %t, {32 * first_warp};
rem.u32 %t, %t, {pipeline.threads};
setp.eq.u32 %leader, %t, 0;
ld.param.u64 %data, [pointer];
mad.wide.u32 %out, %t, 4, %data;
mov.u32 %sum, 0;
mov.u32 %i, 0;
{trips}
"""


def locate(shape: Shape, trip: str = "%i") -> str:
    """Points %own at this thread's word of the trip's tile, and %far at another warp's."""
    return f"""rem.u32 %slot, {trip}, {shape.stages};
mov.u32 %tile, ring;
mad.lo.u32 %tile, %slot, {shape.tile_bytes}, %tile;
rem.u32 %own, %t, {shape.threads};
mad.lo.u32 %own, %own, 4, %tile;
add.u32 %far, %t, 32;
rem.u32 %far, %far, {shape.threads};
mad.lo.u32 %far, %far, 4, %tile;"""


def loop(label: str, body: list[Line]) -> list[Line]:
    again = f"add.u32 %i, %i, 1;\nsetp.lt.s32 %p, %i, %n;\n@%p bra {label};"
    return [f"{label}:", *body, again]


def on_barrier(ring: str, instruction: str) -> str:
    return f"mov.u32 %bar, {ring};\nmad.lo.u32 %bar, %slot, 8, %bar;\n{instruction}"


def arrive(ring: str) -> str:
    return on_barrier(ring, "mbarrier.arrive.shared::cta.b64 _, [%bar];")


def wait(shape: Shape, ring: str, flip: int) -> str:
    return on_barrier(
        ring,
        f"""div.u32 %parity, %i, {shape.stages};
add.u32 %parity, %parity, {flip};
and.b32 %parity, %parity, 1;
WAIT_{ring}:
mbarrier.try_wait.parity.shared::cta.b64 %p, [%bar], %parity;
@!%p bra WAIT_{ring};""",
    )


def initialise(shape: Shape, ring: str, count: int) -> str:
    init = "@%leader mbarrier.init.shared::cta.b64 [{}+{}], {};"
    return "\n".join(init.format(ring, 8 * stage, count) for stage in range(shape.stages))


def counted(instruction: str, count: int) -> Edge:
    return Edge(f"{instruction} {count};", IN_FLIGHT, f"{instruction} {count + 1};")


CONSUME = "ld.shared.u32 %v, [%far];\nadd.u32 %sum, %sum, %v;"
RESULT = "st.global.u32 [%out], %sum;"
BULK_STORE = "cp.async.bulk.global.shared::cta.bulk_group"
FENCE = "fence.proxy.async.shared::cta;"


def prefetch(shape: Shape) -> Pipeline:
    """Every thread fetches stages - 1 tiles ahead with cp.async."""
    ahead = shape.stages - 1
    fetch = "cp.async.ca.shared.global [%own], [%out], 4;\ncp.async.commit_group;"
    fill: list[Line] = [f"{locate(shape, str(trip))}\n{fetch}" for trip in range(ahead)]
    body: list[Line] = [
        counted("cp.async.wait_group", ahead - 1),
        Edge("bar.sync 0;", RACE | IN_FLIGHT),
        f"add.u32 %k, %i, {ahead};",
        locate(shape, "%k"),
        fetch,
        locate(shape),
        CONSUME,
    ]
    return Pipeline(
        shape, shape.threads, [*fill, *loop("LOOP", body), "cp.async.wait_all;", RESULT]
    )


def store_ring(shape: Shape) -> Pipeline:
    """Every thread fills a tile, and one sends it off with a bulk copy."""
    body: list[Line] = [
        counted("@%leader cp.async.bulk.wait_group.read", shape.stages - 1),
        Edge("bar.sync 0;", RACE | IN_FLIGHT),
        locate(shape),
        "st.shared.u32 [%own], %i;",
        Edge(FENCE, NO_FENCE),
        Edge("bar.sync 0;", RACE | IN_FLIGHT),
        f"@%leader {BULK_STORE} [%data], [%tile], {shape.tile_bytes};",
        "@%leader cp.async.bulk.commit_group;",
    ]
    return Pipeline(shape, shape.threads, [*loop("LOOP", body), "cp.async.bulk.wait_group.read 0;"])


def roles(shape: Shape, producers: int, produce: list[Line], release: list[Line]) -> list[Line]:
    """The first threads fill a ring that the warps after them drain."""
    unordered = RACE | IN_FLIGHT | DEADLOCK
    consume = [locate(shape), Edge(wait(shape, "full", 0), unordered), CONSUME, *release]
    return [
        initialise(shape, "full", producers),
        Edge(
            initialise(shape, "empty", shape.threads),
            DEADLOCK,
            initialise(shape, "empty", shape.threads + 1),
        ),
        Edge("bar.sync 0;", NO_INIT),
        f"setp.ge.u32 %p, %t, {max(producers, 32)};\n@%p bra CONSUME;",
        f"setp.ge.u32 %p, %t, {producers};\n@%p ret;",
        *loop("PRODUCE", [locate(shape), Edge(wait(shape, "empty", 1), unordered), *produce]),
        "ret;",
        *loop("CONSUME", consume),
        RESULT,
    ]


def load_ring(shape: Shape) -> Pipeline:
    """One thread loads tiles with bulk copies, for consumer warps."""
    expect = "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%bar], {};"
    produce: list[Line] = [
        on_barrier("full", ""),
        Edge(expect.format(shape.tile_bytes), DEADLOCK, expect.format(2 * shape.tile_bytes)),
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
        f"[%tile], [%data], {shape.tile_bytes}, [%bar];",
    ]
    release = [Edge(FENCE, NO_FENCE), Edge(arrive("empty"), DEADLOCK)]
    return Pipeline(shape, shape.threads + 32, roles(shape, 1, produce, list(release)))


def thread_ring(shape: Shape) -> Pipeline:
    """Producer warps store tiles, for as many consumer warps."""
    produce: list[Line] = ["st.shared.u32 [%own], %i;", Edge(arrive("full"), DEADLOCK)]
    release: list[Line] = [Edge(arrive("empty"), DEADLOCK)]
    return Pipeline(shape, 2 * shape.threads, roles(shape, shape.threads, produce, release))


KINDS: list[Callable[[Shape], Pipeline]] = [prefetch, store_ring, load_ring, thread_ring]


def random_pipeline(seed: int) -> Pipeline:
    random = Random(seed)
    stages = random.randint(2, 6)
    trips = random.choice([None, None, random.randint(stages + 1, 40)])
    return KINDS[seed % len(KINDS)](Shape(stages, random.randint(2, 8), trips))
