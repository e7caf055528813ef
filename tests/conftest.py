from pathlib import Path

import pytest
from hypothesis import settings

from panelwise.api.flags import as_flag
from panelwise.spelling import spelled

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public cohorts and vendor files, which sits beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data in ../shared is absent")
    return folder


@pytest.fixture(scope="session", autouse=True)
def messages_name_flags():
    """So that one expected message serves both front ends. tests/api has the tests of Python's own spelling."""
    with spelled(as_flag):
        yield


@pytest.fixture
def without_report(monkeypatch):
    """Saving is quick when no figure is drawn."""
    from panelwise.api.result import Result

    monkeypatch.setattr(Result, "write_report", lambda *_: None)
