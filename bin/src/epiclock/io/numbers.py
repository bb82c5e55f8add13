"""Numbers and blanks as people type them."""

import math
import re
from collections.abc import Sequence

MISSING = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "-", "--", "\u2013", ".", "?"}

PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
SPACED = re.compile(r"(?<=\d)[ \u00a0\u202f'\u2019](?=\d{3}(\D|$))")


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def parse_numbers(texts: Sequence[str]) -> tuple[list[float], dict[int, str]]:
    """One column's numbers, NaN where blank, and what is wrong with each that is no number.

    `1,234` is read only if the column's other values show which mark is the decimal one.
    """
    tidy = [SPACED.sub("", text).replace("\u2212", "-") for text in texts]
    marks = _decimal_marks(tidy)
    values, faults = [math.nan] * len(tidy), {}
    for index, text in enumerate(tidy):
        if is_missing(text):
            continue
        if THOUSANDS.fullmatch(text) and len(marks) != 1 and ("," in text or marks):
            faults[index] = f"'{text}' could hold a decimal or a thousands mark; write it plainly"
            continue
        mark = next(iter(marks)) if len(marks) == 1 else _last_mark(text)
        if GROUPED[mark].fullmatch(text):
            text = text.replace("," if mark == "." else ".", "")
        text = text.replace(",", ".")
        if PLAIN.fullmatch(text) and math.isfinite(float(text)):
            values[index] = float(text)
        else:
            faults[index] = f"'{texts[index]}' is not a number"
    return values, faults


def _last_mark(text: str) -> str:
    return "," if text.rfind(",") > text.rfind(".") else "."


def _decimal_marks(texts: Sequence[str]) -> set[str]:
    marks = set()
    for text in texts:
        mark = _last_mark(text)
        if text.count(mark) == 1 and text[-1].isdigit() and not THOUSANDS.fullmatch(text):
            marks.add(mark)
    return marks
