import os

import pytest

from loopback import serving

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests themselves run side by side
if os.environ.get("SLANTLAB_DEVICE") != "cuda":  # which `make test-gpu` sets
    os.environ["CUDA_VISIBLE_DEVICES"] = ""


@pytest.fixture(autouse=True)
def _scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLANTLAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    """The demo's news, prepared."""
    from helpers import Prepared
    from slantlab.news.formats.synthetic import World, write_world

    folder = tmp_path_factory.mktemp("world")
    write_world(World(), folder / "mind")
    return Prepared(folder / "mind", folder / "prepared")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("slantlab.io.transfer.PAUSE", 0)
    with serving() as server:
        yield server
