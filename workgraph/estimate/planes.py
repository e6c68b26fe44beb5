"""Bit planes: a list of numbers as masks, so that one operation on integers handles thousands of them."""

from collections.abc import Sequence


def bit_planes(numbers: Sequence[int]) -> list[int]:
    """For each binary digit, lowest first, the mask of the positions whose number has a 1 there."""
    digits = max(numbers).bit_length()
    table = "".join([f"{number:0{digits}b}" for number in reversed(numbers)])
    return [int(table[digit::digits], 2) for digit in reversed(range(digits))]
