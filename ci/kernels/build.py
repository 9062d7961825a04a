"""Installs and compiles the families of the catalog into a work folder that later runs reuse."""

import argparse
import lzma
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .catalog import FAMILIES, Family, Job

ROOT = Path(__file__).resolve().parents[2]
FINISHED = ".finished"
UV = "uv==0.13.15"


class BuildError(Exception):
    """A package did not install, or a kernel did not compile."""


def _run(command: Sequence[str | Path], **environment: str) -> None:
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )
    except FileNotFoundError as error:
        raise BuildError(f"{command[0]} is not on PATH") from error
    if done.returncode != 0:
        raise BuildError(f"{' '.join(map(str, command))} failed:\n{done.stdout[-4000:]}")


@dataclass(frozen=True)
class Workspace:
    root: Path

    def python(self, family: Family) -> Path:
        return self._environment(family) / "bin/python"

    def site_packages(self, family: Family) -> Path:
        version = f"python{sys.version_info.major}.{sys.version_info.minor}"
        return self._environment(family) / "lib" / version / "site-packages"

    def kernels(self, family: Family, suffix: str) -> list[Path]:
        folders = (self._output(family, job) for job in family.jobs)
        return [path for folder in folders for path in sorted(folder.glob(f"*{suffix}"))]

    def folder(self, folder: Path) -> list[Path]:
        """Its PTX files. Packed ones are unpacked for good, as printed lines point into them."""
        files = list(folder.rglob("*.ptx"))
        for packed in folder.rglob("*.ptx.xz"):
            try:
                text = lzma.decompress(packed.read_bytes())
            except lzma.LZMAError as error:
                raise BuildError(f"{packed}: {error}") from error
            unpacked = self.root / "unpacked" / packed.relative_to(folder.parent).with_suffix("")
            if not unpacked.exists() or unpacked.read_bytes() != text:
                unpacked.parent.mkdir(parents=True, exist_ok=True)
                unpacked.write_bytes(text)
            files.append(unpacked)
        if not files:
            raise BuildError(f"{folder} holds no .ptx or .ptx.xz file")
        return sorted(files)

    def is_built(self, family: Family) -> bool:
        return all((self._output(family, job) / FINISHED).exists() for job in family.jobs)

    def build(self, family: Family) -> None:
        """Runs the jobs whose output is missing."""
        for job in family.jobs:
            if not (self._output(family, job) / FINISHED).exists():
                self._install(family)
                self._compile(family, job)

    def _environment(self, family: Family) -> Path:
        return self.root / "venvs" / family.name

    def _output(self, family: Family, job: Job) -> Path:
        return self.root / "ptx" / family.name / job.name

    def _uv(self, *arguments: str | Path) -> None:
        # uv links files from its cache, so that five environments share one copy of PyTorch.
        tools = self.root / "tools"
        if not (tools / "bin/uv").exists():
            _run([sys.executable, "-m", "venv", tools])
            _run([tools / "bin/pip", "install", UV])
        cache = str(self.root / "uv-cache")
        _run([tools / "bin/uv", *arguments], UV_CACHE_DIR=cache, UV_NATIVE_TLS="1")

    def _install(self, family: Family) -> None:
        wanted = "\n".join(family.packages + family.overrides + family.sources)
        stamp = self._environment(family) / "installed.txt"
        if not wanted or (stamp.exists() and stamp.read_text() == wanted):
            return
        print(f"installing {family.name}", file=sys.stderr)
        self._uv("venv", "--allow-existing", "--python", sys.executable, self._environment(family))
        install = ("pip", "install", "--python", str(self.python(family)))
        if family.packages:
            self._uv(*install, *family.packages)
        if family.overrides:
            self._uv(*install, "--no-deps", *family.overrides)
        for source in family.sources:
            self._unpack(source, self.site_packages(family))
        stamp.write_text(wanted)

    def _unpack(self, requirement: str, folder: Path) -> None:
        name = requirement.partition("==")[0]
        with tempfile.TemporaryDirectory() as scratch:
            download = ("download", "--no-deps", "--no-binary", name, "--dest", scratch)
            _run([self.root / "tools/bin/pip", *download, requirement])
            (archive,) = Path(scratch).iterdir()
            _run(["tar", "--extract", "--file", archive, "--directory", folder])

    def _compile(self, family: Family, job: Job) -> None:
        print(f"compiling {family.name}/{job.name}", file=sys.stderr)
        output = self._output(family, job)
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir(parents=True)
        places = {"python": self.python(family), "site": self.site_packages(family), "out": output}
        _run([word.format(**places) for word in job.command])
        (output / FINISHED).touch()


def _program(name: str) -> Path:
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not a program: build it first")
    return Path(found).resolve()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--work",
        type=lambda text: Path(text).resolve(),
        default=ROOT / "build-ecosystem",
        help="folder for packages and compiled kernels, reused by later runs (about 10 GB)",
    )
    parser.add_argument(
        "--family",
        action="append",
        choices=[family.name for family in FAMILIES],
        help="only this family; may be repeated",
    )
    parser.add_argument(
        "--folder",
        action="append",
        default=[],
        type=lambda text: Path(text).resolve(),
        help="its .ptx and .ptx.xz files; may be repeated. Families then need --family or --built",
    )
    parser.add_argument(
        "--built", action="store_true", help="only the families that the work folder holds"
    )
    parser.add_argument(
        "--warplint", type=_program, default=str(ROOT / "build/bin/warplint"), help="the binary"
    )


def chosen_families(arguments: argparse.Namespace) -> list[Family]:
    if arguments.folder and not arguments.family and not arguments.built:
        return []
    named = [each for each in FAMILIES if not arguments.family or each.name in arguments.family]
    if not arguments.built:
        return named
    workspace = Workspace(arguments.work)
    if missing := [each.name for each in named if not workspace.is_built(each)]:
        print(f"not built, so left out: {', '.join(missing)}", file=sys.stderr)
    return [each for each in named if each.name not in missing]
