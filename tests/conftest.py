import os
from pathlib import Path

import pytest
from hypothesis import settings

from epiclock.cli.main import main

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """Other people's data with known answers, which is read in place and never copied here."""
    folder = Path(os.environ.get("EPICLOCK_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no real data at {folder}; set EPICLOCK_TEST_DATA")
    return folder.resolve()


@pytest.fixture(scope="session")
def epiclock():
    """Run a command in this process, and check its exit status."""

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        assert (ended.value.code or 0) == status

    return run
