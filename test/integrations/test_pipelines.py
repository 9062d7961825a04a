"""The GitHub Action, the GitLab job and the pre-commit hooks, run on a wheel of this build."""

import json
import re
import shutil
import sys
from urllib.parse import quote

import pytest
import yaml
from github_sarif import check_log


@pytest.fixture
def action(checkout):
    return yaml.safe_load((checkout / "action.yml").read_text())


class Runner:
    """Runs the action's script steps as a GitHub runner would. Nothing is uploaded."""

    def __init__(self, project, checkout, action):
        self.project = project
        self.action = action
        self.temp = project.root.parent / "runner"
        self.temp.mkdir()
        self.log = ""
        self.env = {
            "GITHUB_ACTION_PATH": str(checkout),
            "GITHUB_SERVER_URL": str(self.temp / "server"),
            "GITHUB_REPOSITORY": "team/kernels",
            "GITHUB_SHA": "c0ffee",
            "RUNNER_TEMP": str(self.temp),
        }
        for name in ("GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
            (self.temp / name).touch()
            self.env[name] = str(self.temp / name)

    def read(self, name):
        return (self.temp / name).read_text()

    def outputs(self):
        return dict(line.split("=", 1) for line in self.read("GITHUB_OUTPUT").splitlines())

    def run(self, **inputs):
        """Returns the exit status of the first step that fails."""
        values = {
            f"inputs.{k}": inputs.get(k, v["default"]) for k, v in self.action["inputs"].items()
        }
        values["github.action_repository"] = "owner/warplint"
        for step in (step for step in self.action["runs"]["steps"] if "run" in step):
            values |= {f"steps.lint.outputs.{k}": v for k, v in self.outputs().items()}
            env = {k: values[v.split()[1]] for k, v in step["env"].items()}
            env["PATH"] = ":".join([*self.read("GITHUB_PATH").split(), self.project.env["PATH"]])
            result = self.project.run("bash", "-e", "-c", step["run"], **self.env, **env)
            self.log += result.stdout + result.stderr
            if result.returncode:
                return result.returncode
        return 0

    def sarif(self):
        with open(self.outputs()["sarif-file"]) as file:
            return json.load(file)


@pytest.fixture
def runner(project, checkout, action):
    return Runner(project, checkout, action)


def test_action_installs_the_release_and_reports_three_ways(project, runner, wheel, version):
    release = runner.temp / f"server/owner/warplint/releases/expanded_assets/v{version}"
    release.mkdir(parents=True)
    shutil.copy(wheel, release)

    assert runner.run(paths="\n".join(project.inputs())) == 1, runner.log
    assert "::error file=my kernels%2C é [5%25]/reverse.cu,line=4,endLine=4,col=15," in runner.log
    assert re.search(r"^::notice .*mystery", runner.log, re.MULTILINE)
    check_log(runner.sarif())
    summary = runner.read("GITHUB_STEP_SUMMARY")
    assert f"/team/kernels/blob/c0ffee/{quote(project.path('reverse.cu'))}#L4)" in summary
    assert "mystery" in summary
    assert "[5%]" not in summary


def test_action_passes_and_uploads_no_finding_of_a_baseline(project, runner, wheel):
    project.run(project.warplint, "--write-baseline", "old faults.json", *project.inputs())
    paths = "\n".join(project.inputs())
    status = runner.run(wheel=str(wheel), paths=paths, args="--baseline 'old faults.json'")
    assert status == 0, runner.log
    assert runner.sarif()["runs"][0]["results"] == []


def test_action_fails_on_bad_usage(runner, wheel):
    assert runner.run(wheel=str(wheel), args="--no-such-flag") == 2
    assert "--no-such-flag" in runner.log
    assert "sarif-file" not in runner.outputs()


def test_action_says_what_to_do_without_a_release(runner):
    assert runner.run() == 2
    assert "Set WARPLINT_WHEEL" in runner.log


def test_actionlint_passes_the_action_and_the_workflows(project, checkout, action, program):
    workflows = project.root / ".github/workflows"
    shutil.copytree(checkout / ".github/workflows", workflows)
    shutil.copy(checkout / "action.yml", project.root)

    # actionlint reads an action's metadata only where it is used, and steps only in a job.
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    use = {"uses": "./", "with": dict.fromkeys(inputs, "x")}
    job = {"runs-on": "ubuntu-latest", "steps": [use, *action["runs"]["steps"]]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"lint": job}}
    (workflows / "action.yml").write_text(yaml.safe_dump(workflow))

    result = project.run(program("actionlint"))
    assert result.returncode == 0, result.stdout + result.stderr


def test_gitlab_job_fails_and_leaves_a_report(project, checkout, wheel):
    job = yaml.safe_load((checkout / "ci/gitlab/warplint.yml").read_text())["warplint"]
    (project.kernels / "reverse.cu").rename(project.root / "reverse.cu")
    (project.root / "warplint.toml").write_text('exclude = ["*.cu"]')
    variables = job["variables"] | {
        "WARPLINT_WHEEL": str(wheel),
        "CI_PROJECT_DIR": str(project.root),
    }
    result = project.run("sh", "-e", "-c", "\n".join(job["script"]), **variables)
    assert result.returncode == 1, result.stderr
    assert "[smem-raw-race]" in result.stdout

    issues = json.loads((project.root / job["artifacts"]["reports"]["codequality"]).read_text())
    (race,) = [issue for issue in issues if issue["check_name"] == "smem-raw-race"]
    assert race["location"] == {"path": "reverse.cu", "lines": {"begin": 4}}
    assert len({issue["fingerprint"] for issue in issues}) == len(issues)


@pytest.fixture
def try_hook(project, checkout, wheel, tmp_path):
    """`pre-commit try-repo`, on a repository with the hook's files as they are now."""
    hooks = tmp_path / "hooks"
    (hooks / "ci").mkdir(parents=True)
    for name in (
        ".pre-commit-hooks.yaml",
        "CMakeLists.txt",
        "ci/install-wheel",
        "ci/pre-commit-hook",
    ):
        shutil.copy(checkout / name, hooks / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Hooks"]):
        project.run("git", "-C", hooks, *command, check=True)
    project.run("git", "add", ".", check=True)

    def run(hook, file):
        command = [sys.executable, "-m", "pre_commit", "try-repo", hooks, hook, "--files", file]
        home = str(tmp_path / "pre-commit")
        return project.run(*command, WARPLINT_WHEEL=str(wheel), PRE_COMMIT_HOME=home)

    return run


def test_pre_commit_fails_then_repairs_then_passes(project, try_hook):
    file = project.path("reverse.ptx")
    failed = try_hook("warplint", file)
    assert failed.returncode == 1
    assert "[smem-raw-race]" in failed.stdout
    assert "files were modified by this hook" in try_hook("warplint-fix", file).stdout
    assert "Passed" in try_hook("warplint", file).stdout


def test_hook_moves_file_names_before_nvcc_flags(project, checkout, program):
    program("nvcc")
    arguments = ["--format", "json", "--", "-arch=sm_90a", "-I", ".", project.path("reverse.cu")]
    path = f"{project.warplint.parent}:{project.env['PATH']}"
    result = project.run(checkout / "ci/pre-commit-hook", *arguments, PATH=path)
    assert [f["rule"] for f in json.loads(result.stdout)["findings"]] == ["smem-raw-race"]
