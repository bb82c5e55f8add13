"""Sections as one HTML page that needs no other file and no network."""

from base64 import b64encode
from collections.abc import Sequence

import jinja2

from epiclock import __version__
from epiclock.report.blocks import Chart, Section
from epiclock.report.style import svg_and_pdf


def render_page(title: str, sections: Sequence[Section], simulated: bool) -> str:
    """Call inside `styled`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("epiclock.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        title=title,
        version=__version__,
        sections=sections,
        simulated=simulated,
        kind=lambda block: type(block).__name__,
        encoded=lambda chart: _encoded(chart, simulated),
    )


def _encoded(chart: Chart, simulated: bool) -> list[str]:
    if simulated:
        # The label stays with the figure when it is saved.
        chart.figure.text(0.998, 0.998, "simulated", ha="right", va="top", size=6, alpha=0.6)
    return [b64encode(image).decode() for image in svg_and_pdf(chart.figure)]
