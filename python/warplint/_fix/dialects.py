"""What each kernel language calls its barriers, fences and waits."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Queue:
    """Asynchronous work that is committed in groups, and waited for by a count."""

    #: The last part of the name of its wait.
    wait_name: str
    #: Paths of functions, as `spell` takes them. Empty for one that cannot be added.
    wait: str = ""
    commit: str = ""
    #: What follows the count.
    options: str = ""


@dataclass(frozen=True)
class Dialect:
    package: str
    proxy_fence: str
    #: One of these, whichever the installed release has.
    block_barriers: tuple[str, ...]
    #: By the unit that a witness names.
    queues: Mapping[str, Queue]
    phase_wait: str
    #: The mbarrier at an index of an array of them.
    slot: str
    #: The position of the mbarrier among the arguments of each call that takes one.
    barrier_arguments: Mapping[str, int]
    #: Calls that hand a buffer to other threads.
    releases: frozenset[str]
    #: Calls that begin a step of a ring, and so must follow the step's wait.
    step_openers: frozenset[str]
    warp_barrier: str = ""
    cluster_barrier: tuple[str, ...] = ()
    #: The fence that mends each of these rules or patterns.
    fences: Mapping[str, str] = field(default_factory=dict)
    #: Threads may take different branches, so a barrier's place must be shown to be uniform.
    diverges: bool = False

    def spell(self, path: str, names: Mapping[str, Any]) -> str | None:
        """The shortest way to a function of the package from the global `names` of a file."""
        parts = path.split(".")
        target = _follow(importlib.import_module(self.package), parts) if path else None
        if target is None:
            return None
        parts = [*self.package.split("."), *parts]
        for start in range(len(parts), 0, -1):
            for name, value in names.items():
                is_way = start == len(parts) or type(value) is type(importlib)
                if is_way and name.isidentifier() and _follow(value, parts[start:]) is target:
                    return ".".join([name, *parts[start:]])
        return None


def _follow(value: Any, attributes: list[str]) -> Any:
    for attribute in attributes:
        value = getattr(value, attribute, None)
    return value


GLUON = Dialect(
    package="triton.experimental.gluon.language",
    proxy_fence="nvidia.hopper.fence_async_shared",
    block_barriers=("barrier", "thread_barrier"),
    queues={
        "cp.async": Queue(
            "wait_group",
            "nvidia.ampere.async_copy.wait_group",
            "nvidia.ampere.async_copy.commit_group",
        ),
        "TMA": Queue("store_wait", "nvidia.hopper.tma.store_wait"),
        # Only the wait gives the accumulator, so a kernel without it does not compile.
        "wgmma": Queue("warpgroup_mma_wait"),
    },
    phase_wait="nvidia.hopper.mbarrier.wait",
    slot="{}.index({})",
    barrier_arguments={
        **dict.fromkeys(("init", "expect", "arrive", "wait", "invalidate"), 0),
        **dict.fromkeys(("tcgen05_commit", "mbarrier_arrive"), 0),
    },
    releases=frozenset({"arrive", "barrier", "thread_barrier"}),
    step_openers=frozenset({"expect"}),
)

CUTE = Dialect(
    package="cutlass.cute",
    proxy_fence="arch.fence_view_async_shared",
    block_barriers=("arch.sync_threads",),
    queues={
        "cp.async": Queue(
            "cp_async_wait_group", "arch.cp_async_wait_group", "arch.cp_async_commit_group"
        ),
        "TMA": Queue(
            "cp_async_bulk_wait_group",
            "arch.cp_async_bulk_wait_group",
            "arch.cp_async_bulk_commit_group",
            ", read=True",
        ),
        "wgmma": Queue("wait_group", "nvgpu.warpgroup.wait_group", "nvgpu.warpgroup.commit_group"),
    },
    phase_wait="arch.mbarrier_wait",
    slot="{} + ({})",
    barrier_arguments={
        f"mbarrier_{name}": 0
        for name in ("init", "arrive", "arrive_and_expect_tx", "expect_tx", "wait", "try_wait")
    },
    releases=frozenset(
        {"sync_threads", "barrier", "arrive_and_wait", "sync", "sync_warp", "cluster_arrive"}
        | {"mbarrier_arrive", "consumer_release", "producer_commit", "release", "commit"}
    ),
    step_openers=frozenset({"mbarrier_arrive_and_expect_tx", "mbarrier_expect_tx"}),
    warp_barrier="arch.sync_warp",
    cluster_barrier=("arch.cluster_arrive", "arch.cluster_wait"),
    fences={
        "missing-wgmma-fence": "nvgpu.warpgroup.fence",
        "init-not-fenced": "arch.mbarrier_init_fence",
        "load-not-awaited": "arch.fence_view_async_tmem_load",
    },
    diverges=True,
)
