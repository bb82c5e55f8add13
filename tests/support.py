"""Helpers that tests of several stages share."""

import shutil

import pytest


def needs(*programs):
    """Skip, saying why, where a real outside program is not installed."""
    missing = [program for program in programs if shutil.which(program) is None]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")
