import json
import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("WARPLINT_BUILD", Path(__file__).parents[2] / "build"))


class Workspace:
    """A scratch folder, with a result cache of its own beside it."""

    build = BUILD
    command = BUILD / "bin" / "warplint"

    def __init__(self, folder):
        self.root = folder / "work"
        self.root.mkdir()
        self.cache = folder / "cache"
        self.environment = {**os.environ, "WARPLINT_CACHE_DIR": str(self.cache)}

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def execute(self, *command, status=0, cwd=".", env=None, **kwargs):
        kwargs.setdefault("text", True)
        environment = {**self.environment, **(env or {})}
        done = subprocess.run(
            command, cwd=self.root / cwd, env=environment, capture_output=True, **kwargs
        )
        assert done.returncode == status, (done.stdout, done.stderr)
        return done

    def run(self, *arguments, **kwargs):
        return self.execute(self.command, *arguments, **kwargs)

    def report(self, *arguments, **kwargs):
        return json.loads(self.run("--format", "json", *arguments, **kwargs).stdout)

    def rules(self, *arguments, **kwargs):
        return [finding["rule"] for finding in self.report(*arguments, **kwargs)["findings"]]

    def files(self, *arguments, **kwargs):
        return [entry["file"] for entry in self.report(*arguments, **kwargs)["inputs"]]

    def refusal(self, *arguments, **kwargs):
        return self.run(*arguments, status=2, **kwargs).stderr

    def apply(self, patch, cwd="."):
        self.execute("git", "apply", input=patch, text=isinstance(patch, str), cwd=cwd)


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)
