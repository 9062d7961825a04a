"""The launches to try a kernel at, and whether it makes sense at one, without asking warplint."""

from dataclasses import dataclass
from itertools import product
from random import Random

from language import If, Load, Loop, Return, Store, evaluate

OUT_OF_BOUNDS = "out-of-bounds"
NEVER_WRITTEN = "uninitialized-read"
SAME_ADDRESS = "same-address"

#: For the intended block, and for each other one.
ARGUMENT_SETS, OTHER_ARGUMENT_SETS = 32, 4
DENSE_ARGUMENT_SETS = 600


@dataclass(frozen=True)
class Launch:
    shape: tuple
    arguments: dict


def _other_shapes(kernel):
    if kernel.directive == "reqntid":
        return []
    width, height = kernel.shape
    threads = width * height
    shapes = {(32, 1), (threads, 1), (2 * width, height), (width // 2, height)}
    shapes |= {(width, height // 2), (2 * width, height // 2), (height, width)}
    limit = threads if kernel.directive == "maxntid" else 1024
    whole_warps = range(32, limit + 1, 32)
    return sorted(each for each in shapes - {kernel.shape} if each[0] * each[1] in whole_warps)


def sweep(kernel):
    """Values on both sides of the kernel's own constants, at its block and at those near it."""
    random = Random(0)
    sets = [
        dict(zip(kernel.values, each, strict=True)) for each in product(*kernel.values.values())
    ]
    sizes = {kernel.shape: ARGUMENT_SETS} | dict.fromkeys(
        _other_shapes(kernel), OTHER_ARGUMENT_SETS
    )
    return [
        Launch(shape, arguments)
        for shape, size in sizes.items()
        for arguments in random.sample(sets, min(size, len(sets)))
    ]


def dense_sweep(kernel):
    """Many more arguments, to tell a false error from a fault that the sweep passed over."""
    random = Random(0)

    def draw(values):
        near = random.choice(values)
        return random.choice(
            (near, near, near + random.randint(-8, 8), random.randint(-2, max(values) + 2))
        )

    return [
        Launch(kernel.shape, {name: draw(values) for name, values in kernel.values.items()})
        for _ in range(DENSE_ARGUMENT_SETS if kernel.values else 0)
    ]


def _run(body, threads, accesses):
    """Runs the threads in step, and returns those that have not returned."""
    for statement in body:
        match statement:
            case Store(index) | Load(index):
                accesses.append((type(statement), [evaluate(index, each) for each in threads]))
            case Return():
                return []
            case If(condition, inner):
                taking = [each for each in threads if evaluate(condition, each)]
                others = [each for each in threads if not evaluate(condition, each)]
                threads = others + _run(inner, taking, accesses)
            case Loop(bound, step, inner) if threads:
                for counter in range(0, evaluate(bound, threads[0]), step):
                    threads = _run(inner, [each | {"i": counter} for each in threads], accesses)
    return threads


def misfits(kernel, launch):
    """Why the launch does not fit; nothing if it does. Order plays no part."""
    width, height = launch.shape
    threads = [
        {"x": x, "y": y, "width": width, **launch.arguments}
        for x, y in product(range(width), range(height))
    ]
    threads = [each | {"t": evaluate(kernel.thread, each)} for each in threads]
    # Each thread also writes the output at t.
    if len({each["t"] for each in threads}) < len(threads):
        return {SAME_ADDRESS}
    accesses = []
    _run(kernel.body, threads, accesses)
    stores = [indices for kind, indices in accesses if kind is Store]
    written = set().union(*stores)
    read = set().union(*(indices for kind, indices in accesses if kind is Load))
    array = set(range(kernel.words))
    found = {
        OUT_OF_BOUNDS: (read | written) - array,
        NEVER_WRITTEN: (read & array) - written,
        SAME_ADDRESS: any(len(set(indices)) < len(indices) for indices in stores),
    }
    return {name for name, holds in found.items() if holds}
