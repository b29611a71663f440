import shutil
import tempfile
from pathlib import Path

import pytest
from support import processes_in, wait_until


@pytest.fixture(autouse=True)
def nothing_is_left_behind(in_empty_folder, tmp_path, monkeypatch):
    temporary = Path(tempfile.mkdtemp())  # pytest's own are too deep for a socket's path
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    yield
    wait_until(lambda: not processes_in(tmp_path) + processes_in(temporary), 10)
    assert list(temporary.glob("ascenseur-*")) == []
    shutil.rmtree(temporary)
