"""Counterbalanced orders of conditions."""

from collections.abc import Sequence
from itertools import chain, product
from math import prod

MOST_ORDERS = 1_000


def williams(names: Sequence[str]) -> list[list[str]]:
    """Orders in which each name has each place, and follows each other name, equally often.

    A balanced Latin square (Williams, 1949): n orders for an even n, and 2n for an odd one.
    """
    count = len(names)
    first = [(step + 1) // 2 if step % 2 else -(step // 2) for step in range(count)]
    rows = [[names[(place + shift) % count] for place in first] for shift in range(count)]
    return rows + [row[::-1] for row in rows] if count % 2 and count > 1 else rows


def expand(order: Sequence[str | Sequence[str]]) -> list[tuple[str, ...]]:
    """Every order that a design's `order` stands for. Its inner lists are balanced."""
    blocks = [williams([step] if isinstance(step, str) else step) for step in order]
    if prod(map(len, blocks)) > MOST_ORDERS:
        raise ValueError(f"its lists make more than {MOST_ORDERS} different orders")
    return [tuple(chain(*rows)) for rows in product(*blocks)]
