"""Draws kernels that exchange values through shared memory, some rightly and some not."""

from random import Random

from language import Barrier, If, Kernel, Load, Loop, Return, Store

SHAPES = ((32, 1), (64, 1), (96, 1), (128, 1), (256, 1), (8, 8), (16, 4), (32, 4), (16, 16))


class _Generator:
    def __init__(self, seed):
        self.random = Random(seed)
        self.shape = self.random.choice(SHAPES)
        self.threads = self.shape[0] * self.shape[1]
        self.words = self.threads
        self.values = {}
        self.loop_step = None

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *makers):
        """Calls only the chosen one, as making an expression records the values that it needs."""
        return self.random.choice([maker for maker in makers if maker])()

    def argument(self, *values, name=None):
        name = name or self.random.choice("aab")
        self.values.setdefault(name, {0, 1}).update(values)
        return name

    def thread(self):
        width, height = self.shape
        if height == 1:
            return "x"
        return ("+", ("*", "y", self.random.choice((width, "width"))), "x")

    def permutation(self):
        """An index that differs between the threads of the intended block."""
        size, (width, height) = self.threads, self.shape
        mask = size - 1
        maskable = size & mask == 0
        return self.pick(
            lambda: "t",
            lambda: "t",
            lambda: ("-", mask, "t"),
            lambda: ("^", "t", self.random.choice((1, 16, 32) if maskable and size > 32 else (1,))),
            height > 1 and (lambda: ("+", ("*", "x", height), "y")),
            maskable and (lambda: ("&", ("+", "t", self.argument(-1, width, size // 2)), mask)),
            maskable and (lambda: ("^", "t", ("&", self.argument(size // 2, mask), mask))),
            maskable and self.loop_step == 1 and (lambda: ("&", ("+", "t", "i"), mask)),
        )

    def any_index(self):
        size = self.threads
        return self.pick(
            lambda: self.random.choice((0, size - 1)),
            lambda: (">>", "t", 1),
            lambda: ("&", self.argument(31), 31),
            lambda: ("&", ("*", "t", self.argument(2, 3)), 31),
            lambda: ("+", "t", self.argument(-1, 4, size)),
        )

    def uniform_condition(self):
        def compare(symbol, constant, name=None):
            return (
                symbol,
                self.argument(constant - 1, constant, constant + 1, name=name),
                constant,
            )

        def simple():
            return self.pick(
                lambda: compare(
                    self.random.choice((">", "<")), self.random.choice((0, 1, 32, 100))
                ),
                lambda: compare(
                    self.random.choice(("==", "!=")), self.random.choice((0, 0, 3, 77))
                ),
                lambda: ("!=", ("&", self.argument(2, 4, 7), self.random.choice((1, 2, 4))), 0),
                lambda: ("<", self.argument(2, name="a"), self.argument(2, name="b")),
                self.loop_step and (lambda: (">", "i", 0)),
                self.loop_step == 1 and (lambda: ("==", ("&", "i", 1), 0)),
                self.loop_step
                and "n" in self.values
                and (lambda: ("<", ("+", "i", self.loop_step), "n")),
            )

        if self.chance(0.15):
            return (self.random.choice(("&&", "||")), simple(), simple())
        return simple()

    def thread_condition(self):
        size = self.threads
        return self.pick(
            lambda: ("<", "t", self.argument(2, size // 2, size - 1, size)),
            lambda: ("<", "t", self.random.choice((1, size // 2, size))),
            lambda: ("==", ("&", "t", 1), self.random.choice((0, 1))),
            self.loop_step == size and (lambda: ("<", ("+", "i", "t"), "n")),
        )

    def guarded(self, condition, statement):
        return If(condition, (statement,), predicated=self.chance(0.5))

    def access(self, statement):
        if self.chance(0.75):
            return statement
        return self.guarded(self.pick(self.thread_condition, self.uniform_condition), statement)

    def barrier(self):
        draw = self.random.random()
        if draw < 0.68:
            return [Barrier()]
        if draw < 0.78:
            return []
        condition = self.uniform_condition() if draw < 0.98 else self.thread_condition()
        return [self.guarded(condition, Barrier())]

    def exchange(self):
        """A store, a barrier, loads and a barrier. Two buffers in turn need only the first."""
        doubled = self.loop_step == 1 and self.chance(0.3)
        if doubled:
            self.words = 2 * self.threads

        def place(index):
            return ("+", ("*", ("&", "i", 1), self.threads), index) if doubled else index

        body = [self.access(Store(place(self.permutation()))), *self.barrier()]
        for _ in range(self.random.choice((1, 1, 2))):
            index = self.permutation() if self.chance(0.7) else self.any_index()
            body.append(self.access(Load(place(index))))
        return body if doubled and self.chance(0.7) else body + self.barrier()

    def loop(self):
        step = self.loop_step = self.random.choice((1, 1, self.threads))
        if step == 1 and self.chance(0.25):
            bound = self.random.choice((1, 2, 3))
        else:
            bound = self.argument(step, step + 1, 2 * step, 3 * step, 4 * step + 1, name="n")
        body = self.exchange()
        self.loop_step = None
        return [Loop(bound, step, tuple(body))]

    def phase(self):
        body = self.loop() if self.chance(0.4) else self.exchange()
        return [If(self.uniform_condition(), tuple(body))] if self.chance(0.2) else body

    def kernel(self):
        body = []
        if self.chance(0.1):
            limit = self.argument(self.threads // 2, self.threads)
            body.append(self.guarded((">=", "t", limit), Return()))
        if self.chance(0.4):
            body += [Store("t"), *self.barrier()]
        for _ in range(self.random.choice((1, 1, 2))):
            body += self.phase()
        directive = self.random.choice((None, None, "maxntid", "reqntid"))
        values = {name: sorted(each) for name, each in sorted(self.values.items())}
        return Kernel(self.shape, directive, self.thread(), self.words, tuple(body), values)


def random_kernel(seed):
    return _Generator(seed).kernel()
