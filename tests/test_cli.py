import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import jsonschema
import pytest

import reportgen
from reportgen import pipeline
from tests.support import FOUR_ROWS, LEAST_SPEC, Page, cli, featured, process, scored, write

EVERY_OUTPUT = ["--json", "r.json", "--markdown", "r.md", "--junit", "r.xml", "--email", "r.eml"]


@pytest.fixture
def least():
    write("d.csv", FOUR_ROWS)
    return write("spec.yaml", LEAST_SPEC)


def imported(*args):
    done = process(*args, python=["-X", "importtime"], text=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_a_build_writes_the_page_and_says_the_verdict(least):
    done = cli("build", least)
    assert done.exit_code == 0
    assert "caught 1 and missed 1" in done.stdout
    assert "0.75" in Page(Path("report.html").read_text("utf-8")).text


def test_a_failed_gate_exits_1_comes_first_and_writes_everything(least):
    write(least, LEAST_SPEC + "gates: [{metric: roc_auc, min: 0.9}]")
    done = cli("build", least, *EVERY_OUTPUT)
    assert done.exit_code == 1
    assert done.stdout.startswith("FAILED")
    assert all(Path(name).stat().st_size for name in ["report.html", *EVERY_OUTPUT[1::2]])
    assert "2023-11-14 The model fails its gate." in Page(Path("report.html").read_text("utf-8")).text


def test_bad_input_exits_2_and_leaves_the_older_report(least):
    write("report.html", "older")
    write("d.csv", FOUR_ROWS.replace(".4", "high"))
    done = cli("build", least, "--json", "r.json")
    assert done.exit_code == 2
    assert "d.csv, line 4, column 's'" in done.stderr
    assert "Traceback" not in done.stderr
    assert Path("report.html").read_text() == "older"
    assert not Path("r.json").exists()


def test_a_bug_exits_3(least, monkeypatch):
    monkeypatch.setattr(pipeline, "run", lambda *_: 1 / 0)
    done = cli("build", least)
    assert done.exit_code == 3
    assert "not in your input" in done.stderr


@pytest.mark.parametrize("name", ["d.csv", "spec.yaml", "link.html"])
def test_an_input_is_never_overwritten(least, name):
    Path("link.html").symlink_to("d.csv")
    done = cli("build", least, "--json", name)
    assert (done.exit_code, "is an input" in done.stderr) == (2, True)
    assert (Path("d.csv").read_text(), least.read_text()) == (FOUR_ROWS, LEAST_SPEC)


def test_help_imports_nothing_heavy():
    modules = imported("--help")
    assert "typer" in modules
    assert not modules & {"numpy", "pandas", "pyarrow", "matplotlib", "pydantic", "jinja2"}


def test_saved_predictions_import_no_modelling_library(least):
    modules = imported("build", least)
    assert "pyarrow" in modules
    assert not modules & {"sklearn", "scipy.stats", "pandas"}


def test_the_output_is_utf8_under_any_locale():
    write("d.csv", "y,p\né,é\n猫,é\n猫,猫\n")
    write("spec.yaml", "title: Größe\ndata: d.csv\ntarget: y\npositive: 猫\nmodel: {prediction: p}")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = process("build", "spec.yaml", *EVERY_OUTPUT, env=ascii_only)
    assert done.returncode == 0, done.stderr
    assert all("猫" in Path(name).read_text("utf-8") for name in ("report.html", "r.json", "r.md"))


def test_users_text_cannot_drive_the_terminal_or_the_runner(least):
    write(least, LEAST_SPEC + 'title: "::error::\\e[2J"')
    shown = cli("build", least).stdout
    assert "\x1b" not in shown
    assert "\n: :error" in shown


def test_the_same_inputs_give_the_same_bytes():
    featured(200).to_csv(write("one/d.csv", ""), index=False)
    write(
        "one/spec.yaml",
        "data: d.csv\ntarget: y\nslices: [colour]\nmodel:\n  estimator: RandomForestClassifier\n"
        "  params: {n_estimators: 5}\n  grid: {max_depth: [2, 4]}\n  resample: over",
    )
    shutil.copytree("one", "else/where")
    write("else/matplotlibrc", "lines.linewidth: 9\nfont.size: 20")
    process("build", "one/spec.yaml", "--jobs", 1, "-o", "a.html", "--email", "a.eml", check=True)
    other = {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    args = ["where/spec.yaml", "--jobs", 2, "-o", "b.html", "--email", "b.eml"]
    process("build", *args, cwd="else", env=other, check=True)
    assert Path("a.html").read_bytes() == Path("else/b.html").read_bytes()
    assert Path("a.eml").read_bytes() == Path("else/b.eml").read_bytes()
    assert reportgen.build("one/spec.yaml").html.encode() == Path("a.html").read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_leaves_the_older_report_and_no_draft():
    featured().to_csv("d.csv", index=False)
    write(
        "slow.py",
        "import pathlib, time\nfrom sklearn.dummy import DummyClassifier\n\nclass Slow(DummyClassifier):\n"
        "    def fit(self, X, y):\n        pathlib.Path('started').touch()\n        time.sleep(100)\n",
    )
    write("spec.yaml", "data: d.csv\ntarget: y\nmodel: {estimator: slow.Slow}")
    write("out/report.html", "older")
    command = [sys.executable, "-m", "reportgen", "build", "spec.yaml", "--trust", "-o", "out/report.html"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as running:
        while not Path("started").exists() and running.poll() is None:
            time.sleep(0.05)
        os.killpg(running.pid, signal.SIGINT)
        assert running.communicate(timeout=60)[1] == "Interrupted.\n"
    assert running.returncode == 130
    assert [path.read_text() for path in Path("out").iterdir()] == ["older"]


@pytest.mark.parametrize("no_colour", [{}, {"NO_COLOR": "1"}])
def test_progress_is_a_bar_on_a_terminal_and_respects_no_color(no_colour):
    script = (
        "import time; from reportgen import progress; progress.shown.set(True); progress._QUIET_SECONDS = 0\n"
        "for _ in progress.tracked(range(3), 'Fitting', 3): time.sleep(0.1)"
    )
    reader, terminal = pty.openpty()
    env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | no_colour
    env["TERM"] = "xterm-256color"
    subprocess.run([sys.executable, "-c", script], stderr=terminal, env=env, check=True)
    shown = os.read(reader, 1 << 16).decode()
    assert "Fitting" in shown
    assert ("\x1b[35m" in shown) == (not no_colour)
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stderr == b"Fitting: 1 of 3 done\n"


def test_version_and_completion():
    assert cli("--version").stdout == f"reportgen {reportgen.__version__}\n"
    asked = {"_REPORTGEN_COMPLETE": "complete_bash", "COMP_WORDS": "reportgen build --ju", "COMP_CWORD": "2"}
    assert process(env=asked, text=True).stdout.split() == ["--junit"]


def test_the_results_schema_describes_the_json():
    scored().to_csv("d.csv", index=False)
    write("spec.yaml", "data: d.csv\ntarget: y\nslices: region\nmodels: {a: {score: s}, b: {score: weak}}")
    cli("build", "spec.yaml", "--json", "r.json")
    found, schema = json.loads(Path("r.json").read_text("utf-8")), json.loads(cli("schema", "--results").stdout)
    jsonschema.validate(found, schema)
    del found["models"]["a"]["test"]["rows"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(found, schema)
