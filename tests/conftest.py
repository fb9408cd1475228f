from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and checkpoints that lies beside a full checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BERNIE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def cpu_unless_asked():
    """Tests compare exact results, so only those that name the GPU get it."""
    import torch

    from bernie.nn import hardware

    with pytest.MonkeyPatch.context() as patch:
        if torch.cuda.is_available():
            torch.cuda.init()
            torch.cuda.device_count()  # which it remembers from here on
            patch.setenv("CUDA_VISIBLE_DEVICES", "")  # which now reaches subprocesses only
            real = hardware._device
            patch.setattr(hardware, "_device", lambda name: real(name.replace("auto", "cpu")))
        yield


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a random two-layer model with the pre-training heads. Do not write to it."""
    from helpers import save_tiny

    return save_tiny(tmp_path_factory.mktemp("tiny"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a GPU")
