"""Random parts of values.

A codec goes wrong on values that nearly tie or that lie at a boundary, so these
come from small alphabets, share long stems, and crowd around powers of two.
"""

from collections.abc import Sequence
from random import Random


class Draw(Random):
    def __init__(self, seed: float, stem_length: int) -> None:
        super().__init__(seed)
        self.stem_length = stem_length
        self.stem_share = self.choice((0.5, 0.9, 1))
        self.anchors = [self.getrandbits(128) for _ in range(3)]

    def one(self, *choices: object) -> str:
        return str(self.choice(choices))

    def usual(self, *choices: object) -> str:
        """Returns the same one of the choices most of the time."""
        return self.one(*choices, *[choices[self.anchors[0] % len(choices)]] * 3 * len(choices))

    def pieces(self, alphabet: Sequence[str], count: int) -> str:
        return "".join(self.choices(alphabet, k=count))

    def word(self, alphabet: Sequence[str]) -> str:
        """Returns a few pieces, mostly after a stem that repeats the first of the alphabet."""
        stem = [alphabet[0]] * (self.stem_length if self.random() < self.stem_share else 0)
        if stem and self.random() < 0.1:
            stem[self.randrange(len(stem))] = self.choice(alphabet)
        return "".join(stem) + self.pieces(alphabet, self.choice((0, 0, 1, 1, 2, 3, 5)))

    def between(self, low: int, high: int) -> int:
        """Returns an integer from low to high, both included."""
        anchor = low + self.choice(self.anchors) % (high - low + 1)
        power = self.choice((1, -1)) << self.randrange(max(-low, high).bit_length() + 1)
        near = self.choice((low, high, 0, power, anchor, anchor + power, self.randint(low, high)))
        return min(max(near + self.choice((-1, 0, 0, 1)), low), high)

    def signed(self, bits: int) -> int:
        return self.between(-(1 << bits - 1), (1 << bits - 1) - 1)

    def unsigned(self, bits: int) -> int:
        return self.between(0, (1 << bits) - 1)

    def octets(self, count: int) -> bytes:
        return self.unsigned(8 * count).to_bytes(count)
