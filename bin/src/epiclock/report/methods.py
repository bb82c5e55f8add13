"""The methods text, the versions of the tools and the parameters of the run."""

from collections.abc import Sequence

from epiclock.report.blocks import Block, Section, Text
from epiclock.report.results import Results


def methods_section(results: Results, sections: Sequence[Section]) -> Section:
    blocks: list[Block] = [
        Text(" ".join(section.methods)) for section in sections if section.methods
    ]
    return Section("Methods", blocks)
