import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import toy
from tests.shell import bioextract

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
os.environ["OMP_NUM_THREADS"] = "1"  # the tests run side by side


@pytest.fixture
def two_threads(monkeypatch):
    """For the commands that a test starts. They sleep while they wait, to spare other tests."""
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setenv("OMP_WAIT_POLICY", "PASSIVE")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "corpora").is_dir():
        pytest.skip("needs the corpora, in a folder `shared` beside the checkout")
    return folder


@pytest.fixture(scope="session")
def toy_data(tmp_path_factory):
    return toy.write_data(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def toy_training(toy_data, tmp_path_factory):
    """A tiny model trained through the command line: its folder, and what `train` said."""
    folder = tmp_path_factory.mktemp("models") / "toy"
    result = bioextract("train", toy_data / "toy.toml", "--data", toy_data, "-o", folder)
    return folder, result.stderr


@pytest.fixture(scope="session")
def toy_model(toy_training):
    return toy_training[0]
