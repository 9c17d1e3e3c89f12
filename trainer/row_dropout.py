"""Train on a random part of each bag, keeping telling rows more often than others."""

import numpy as np

from lexloom.jit import in_place
from lexloom.prefetch import AHEAD, prefetch_item
from lexloom.randomness import fraction, random_bits
from lexloom.row_lists import RowLists, room_for
from trainer.batches import Bags

# Few enough to stay in the cache. Rows that share one are taken for repeats, which does no harm.
_TALLIES = 1 << 14


def drop_rows(lists: RowLists, chances: np.ndarray, spare_row: int, seed: np.uint64) -> Bags:
    """Keep each row with its chance. A bag that would be empty gets the spare row."""
    room = room_for(len(lists.starts) - 1, len(lists.rows) + len(lists.starts))
    _keep_some(lists, chances, spare_row, seed, room)
    return Bags(room.starts, room.rows[: room.starts[-1]])


def repetition(bags: Bags) -> np.ndarray:
    """For each bag, how often it holds a row that is picked from it at random.

    A step moves the bag's mean that many times as far as it would move a bag of distinct rows.
    """
    repeats = np.empty(len(bags.starts) - 1, np.float32)
    _count_repeats(bags, np.zeros(_TALLIES, np.int32), repeats)
    return repeats


@in_place
def _count_repeats(bags: Bags, tallies: np.ndarray, repeats: np.ndarray) -> None:
    for bag in range(len(repeats)):
        start, stop = np.uint64(bags.starts[bag]), np.uint64(bags.starts[bag + 1])
        pairs = 0
        for index in range(start, stop):
            slot = np.uint32(bags.rows[index]) % np.uint32(_TALLIES)
            pairs += tallies[slot]
            tallies[slot] += 1
        for index in range(start, stop):
            tallies[np.uint32(bags.rows[index]) % np.uint32(_TALLIES)] = 0
        repeats[bag] = 1 + 2 * pairs / (stop - start)


@in_place
def _keep_some(
    lists: RowLists, chances: np.ndarray, spare_row: int, seed: np.uint64, out: RowLists
) -> None:
    end, last = np.uint64(0), np.uint64(len(lists.rows) - 1)
    for bag in range(len(lists.starts) - 1):
        for index in range(np.uint64(lists.starts[bag]), np.uint64(lists.starts[bag + 1])):
            prefetch_item(chances, lists.rows[min(index + AHEAD, last)])
            out.rows[end] = row = lists.rows[index]
            end += np.uint64(fraction(random_bits(seed, index)) < chances[np.uint32(row)])
        if end == out.starts[bag]:
            out.rows[end] = spare_row
            end += np.uint64(1)
        out.starts[bag + 1] = end
