import pytest
import warplint

pytest_plugins = ["pytester"]


@pytest.fixture(autouse=True)
def private_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("WARPLINT_CACHE_DIR", str(tmp_path / "warplint-cache"))
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "triton-cache"))
    yield
    warplint.triton.uninstall()
