import json
import sys
from pathlib import Path

import pytest
import yaml

import reportgen
from tests.support import ROOT, codes, program, scored, shell, write

EXAMPLES = ROOT / "examples"
WORKFLOW = EXAMPLES / "ci/github.yml"
SPEC = "data: d.csv\ntarget: y\nmodel: {score: s}\ngates:\n  - {metric: roc_auc, max_regression: 0.01}\n"
# Answers as GitHub's API does, from a state file, and runs the workflow's own filters through jq.
STAND_IN = """
import json, pathlib, shutil, subprocess, sys
args, path = sys.argv[1:], pathlib.Path("github.json")
state = json.loads(path.read_text())
def after(flag): return args[args.index(flag) + 1]
address = next((arg for arg in args if arg.startswith("repos/")), "")
if args[:2] == ["run", "download"]:
    shutil.copytree(f"runs/{args[2]}/{after('--name')}", after("--dir"))
elif "--jq" in args:
    answer = {"artifacts": state["artifacts"]} if "/artifacts" in address else state["comments"]
    subprocess.run(["jq", "-r", after("--jq")], input=json.dumps(answer), text=True, check=True)
else:
    body = pathlib.Path(after("-F").removeprefix("body=@")).read_text("utf-8")
    if after("-X") == "POST":
        state["comments"].append({"id": 100, "user": {"login": "github-actions[bot]"}, "body": body})
    else:
        next(item for item in state["comments"] if address.endswith(f"/comments/{item['id']}"))["body"] = body
    path.write_text(json.dumps(state))
"""


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("breast_cancer", "but it misses its target: recall of at least 98%"),
        ("churn", "better than “old”"),
        ("cider", "Use “camera”, with a threshold"),
        ("digits", "in 10 classes"),
        ("resampling", "of “fraud”"),
        ("supermarket", "Use “scanner”, with a threshold"),
    ],
)
def test_each_example_builds(name, words):
    report = reportgen.build(EXAMPLES / f"{name}.yaml")
    assert report.passed
    assert words in " ".join(report.results["verdict"])
    assert "overfit" not in codes(report.results)
    assert f"{name}.yaml" in (EXAMPLES / "README.md").read_text("utf-8")


def test_the_workflow_passes_actionlint():
    done = shell(f'"{program("actionlint")}" "{WORKFLOW}"')
    assert done.returncode == 0, done.stdout


def artifact(run, branch="main", repository=1, expired=False):
    made_by = {"id": run, "head_branch": branch, "repository_id": 1, "head_repository_id": repository}
    return {"expired": expired, "workflow_run": made_by}


def run_workflow(state):
    """The shell steps in order; returns the last one's status and the comments."""
    write("github.json", json.dumps(state))
    write("output", "")
    env = {"GITHUB_REPOSITORY": "o/r", "GITHUB_OUTPUT": "output", "GITHUB_STEP_SUMMARY": "job.md", "PULL": "7"}
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["report"]["steps"]
    *steps, enforce = (step["run"] for step in steps if "run" in step and step["name"] != "Install")
    for step in steps:
        done = shell(step, env | {"PAGE": "https://example.org/page"})
        assert done.returncode == 0, done.stderr
    status = Path("output").read_text().strip().removeprefix("status=")
    return shell(enforce, {"STATUS": status}).returncode, json.loads(Path("github.json").read_text())["comments"]


def test_the_workflow_from_no_baseline_to_a_regression():
    program("jq")
    write("bin/gh", f"#!{sys.executable}\n{STAND_IN}").chmod(0o755)
    write("spec.yaml", SPEC)
    scored().to_csv("d.csv", index=False)
    untrusted = [artifact(9, repository=2), artifact(8, "topic"), artifact(7, expired=True)]
    other = {"id": 1, "user": {"login": "github-actions[bot]"}, "body": "Another job's comment"}
    status, comments = run_workflow({"artifacts": untrusted, "comments": [other]})
    assert (status, len(comments)) == (0, 2)
    assert "no baseline yet" in comments[1]["body"]

    write("runs/5/model-baseline/report.html", Path("report.html").read_bytes())
    scored().assign(s=lambda table: table.weak).to_csv("d.csv", index=False)
    status, comments = run_workflow({"artifacts": [*untrusted, artifact(5), artifact(4)], "comments": comments})
    assert (status, len(comments), comments[0]) == (1, 2, other)
    assert "worse than the baseline" in comments[1]["body"]
    assert comments[1]["body"] in Path("job.md").read_text("utf-8")


def test_the_gitlab_job_writes_what_it_uploads():
    job = yaml.safe_load((EXAMPLES / "ci/gitlab.yml").read_text())["model-report"]
    scored().to_csv("d.csv", index=False)
    write("spec.yaml", SPEC)
    reportgen.build({"data": "d.csv", "target": "y", "model": {"score": "weak"}}).save("baseline.html")
    assert shell("\n".join(job["script"])).returncode == 0
    assert all(Path(name).exists() for name in (*job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"]))
