import os
import sys
from contextlib import closing

import pytest

from ascenseur.runtime.heartbeat import SharedCells


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux seals files")
def test_the_cells_cannot_be_shortened_even_on_a_python_built_as_condas_is(monkeypatch):
    monkeypatch.delattr("os.memfd_create", raising=False)
    monkeypatch.delattr("fcntl.F_ADD_SEALS", raising=False)
    with closing(SharedCells()) as shared:
        with pytest.raises(PermissionError):
            os.truncate(shared.path, 0)
        assert list(shared.cells) == [0, 0, 0, 0]
