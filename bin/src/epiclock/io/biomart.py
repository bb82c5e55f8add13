"""Downloading human-mouse orthologs from a BioMart server."""

import contextlib
import tempfile
from typing import Any
from urllib.parse import urlparse
from xml.etree.ElementTree import ParseError

import pandas as pd

from epiclock.errors import InputError

ATTRIBUTES = [
    "ensembl_gene_id",
    "mmusculus_homolog_ensembl_gene",
    "mmusculus_homolog_orthology_type",
]
# A server that is asked for it ends a whole answer with this line, and so gives away a cut one.
STAMP = "[success]"


def download_orthologs(host: str) -> pd.DataFrame:
    """Every human gene that has a mouse ortholog, under BioMart's own headers."""
    if urlparse(host).scheme not in ("http", "https"):
        raise InputError(f"--host must start with https:// or http://, but is '{host}'.")
    # Importing pybiomart starts a cache of all requests, in a file in the working folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        import pybiomart
        import requests_cache

        requests_cache.uninstall_cache()  # type: ignore[no-untyped-call]

    class Dataset(pybiomart.Dataset):  # type: ignore[misc]
        # pybiomart's own address puts http:// before https://, and always adds a port.
        url = f"{host.rstrip('/')}/biomart/martservice"

        def get(self, **parameters: Any) -> Any:
            if query := parameters.get("query"):
                parameters["query"] = query.replace(b"<Query ", b'<Query completionStamp="1" ')
            return super().get(**parameters)

    try:
        table = Dataset("hsapiens_gene_ensembl").query(ATTRIBUTES)
    except (OSError, ValueError, ParseError, pybiomart.base.BiomartException) as error:
        reason = " ".join(str(error).split())[:300]
        raise OSError(
            f"{host} gave no orthologs ({reason}). Try again, or another --host."
        ) from error
    if table.shape[1] != len(ATTRIBUTES) or table.empty or table.iloc[-1, 0] != STAMP:
        raise OSError(f"The answer of {host} was cut short. Try again, or another --host.")
    return table.dropna()
