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

    # Arguments are compared with each other, so each also takes the others' values.
    pooled = sorted(set().union(*kernel.values.values()))

    def draw(values):
        near = random.choice(random.choice((values, pooled)))
        anywhere = random.randint(-2, max(values) + 2)
        return random.choice((near, near, near + random.randint(-8, 8), anywhere))

    return [
        Launch(kernel.shape, {name: draw(values) for name, values in kernel.values.items()})
        for _ in range(DENSE_ARGUMENT_SETS if kernel.values else 0)
    ]


def _run(body, threads, accesses):
    """Runs the threads in step, and returns those that have not returned."""
    for statement in body:
        match statement:
            case Store(index) | Load(index):
                accesses.append((statement, [evaluate(index, each) for each in threads]))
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


def _threads(kernel, launch):
    width, height = launch.shape
    threads = [
        {"x": x, "y": y, "width": width, **launch.arguments}
        for x, y in product(range(width), range(height))
    ]
    return [each | {"t": evaluate(kernel.thread, each)} for each in threads]


def _accesses(kernel, threads):
    accesses = []
    _run(kernel.body, threads, accesses)
    return accesses


def misfits(kernel, launch):
    """Why the launch does not fit; nothing if it does. Order plays no part."""
    threads = _threads(kernel, launch)
    # Each thread also writes the output at t.
    if len({each["t"] for each in threads}) < len(threads):
        return {SAME_ADDRESS}
    accesses = _accesses(kernel, threads)
    stores = [indices for access, indices in accesses if isinstance(access, Store)]
    written = set().union(*stores)
    read = set().union(*(indices for access, indices in accesses if isinstance(access, Load)))
    array = set(range(kernel.words))
    found = {
        OUT_OF_BOUNDS: (read | written) - array,
        NEVER_WRITTEN: (read & array) - written,
        SAME_ADDRESS: any(len(set(indices)) < len(indices) for indices in stores),
    }
    return {name for name, holds in found.items() if holds}


def _count_accesses(body):
    nested = sum(_count_accesses(each.body) for each in body if isinstance(each, If | Loop))
    return nested + sum(isinstance(each, Store | Load) for each in body)


def makes_sense(kernel):
    """Whether each access that runs at the intended block also runs in a launch that fits.

    If not, the kernel is broken whatever its barriers are, and no verdict on it is clearly wrong.
    """
    launches = [each for each in sweep(kernel) if each.shape == kernel.shape]
    reached, fitting = set(), set()
    for launch in launches:
        accesses = _accesses(kernel, _threads(kernel, launch))
        ran = {id(access) for access, indices in accesses if indices}
        reached |= ran
        if ran - fitting and not misfits(kernel, launch):
            fitting |= ran
            if len(fitting) == _count_accesses(kernel.body):
                break
    return bool(reached) and reached == fitting
