"""epiclock clocks"""

from pathlib import Path
from typing import Annotated

import typer

from epiclock.cli.options import Threads

# A group, so that it runs without arguments where a plain command would print its help.
command = typer.Typer()


@command.callback(invoke_without_command=True)
def clocks(
    fetch: Annotated[
        str | None, typer.Option(metavar="NAME", help="Download this clock, and write it to --out.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The .clock file.", dir_okay=False)] = None,
    threads: Threads = 1,
) -> None:
    """List the published clocks, or download one."""
    from epiclock.clocks.published import REGISTRY, find_recipe
    from epiclock.errors import InputError

    if bool(fetch) != bool(out):
        raise InputError("--fetch and --out go together.")
    if fetch and out:
        from epiclock.clocks.download import fetch_clock

        fetch_clock(find_recipe(fetch)).save(out)
        return
    for recipe in REGISTRY.values():
        strands = "strands pooled" if recipe.pooled else "one strand"
        table = "downloaded on first use" if recipe.url else f"import-clock, from {recipe.source}"
        print(
            f"{recipe.name}\n  {recipe.citation}\n"
            f"  {recipe.site_count:,} sites, {recipe.tissue or 'multi-tissue'}, {recipe.genome}, "
            f"{strands}, {'percent' if recipe.percent else 'fractions'}, age in {recipe.unit}\n"
            f"  Table: {table}"
        )
