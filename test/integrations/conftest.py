import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WARPLINT = Path(os.environ.get("WARPLINT", ROOT / "build/bin/warplint"))


class Project:
    """A user's git repository, with faulty kernels in a folder of an awkward name."""

    folder = "my kernels, é [5%]"
    warplint = WARPLINT

    def __init__(self, root):
        self.root = root
        self.kernels = root / self.folder
        shutil.copytree(HERE / "inputs", self.kernels)
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "WARPLINT"))}
        self.env["WARPLINT_CACHE_DIR"] = str(root.parent / "cache")
        self.run("git", "init", "--quiet", check=True)

    def run(self, *command, check=False, **env):
        return subprocess.run(
            command, cwd=self.root, env=self.env | env, check=check, capture_output=True, text=True
        )

    def path(self, name):
        return f"{self.folder}/{name}"

    def inputs(self):
        return [self.path(f.name) for f in sorted(self.kernels.iterdir()) if f.suffix != ".cu"]

    def lint(self, *options):
        result = self.run(WARPLINT, *options, *self.inputs())
        assert result.returncode == 1, result.stderr
        return result.stdout

    def report(self):
        return json.loads(self.lint("--format", "json"))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def checkout():
    """The root of warplint's own repository."""
    return ROOT


@pytest.fixture(scope="session")
def program():
    """Finds a program, or skips the test."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="session")
def version():
    return subprocess.check_output([WARPLINT, "--version"], text=True).split()[1]


@pytest.fixture(scope="session")
def wheel(tmp_path_factory, version):
    """The built command, packed as the release wheel packs it, without building it again."""
    path = tmp_path_factory.mktemp("wheel") / f"warplint-{version}-py3-none-any.whl"
    info = f"warplint-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(WARPLINT, f"warplint-{version}.data/scripts/warplint")
        metadata = f"Metadata-Version: 2.1\nName: warplint\nVersion: {version}\n"
        archive.writestr(f"{info}/METADATA", metadata)
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
    return path
