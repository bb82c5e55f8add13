"""Recognising the animals that a clock was trained on, without keeping their names."""

import hashlib

from epiclock.io.ages import convert_age

TRAINED_ON = "trained on this animal, so its age is no prediction"


def digest(donor: str, age: float, unit: str) -> int:
    """The age goes in too, because names such as `1` recur between cohorts."""
    described = f"{donor}\t{convert_age(age, unit, 'days'):.1f}"
    return int.from_bytes(hashlib.sha256(described.encode()).digest()[:7])
