"""The command as a process: its streams, its children, and what it leaves of its caller's settings."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_info, threadpool_limits

from tests.support import FOUR_ROWS, LEAST_SPEC, cli, featured, process, report, shell, write

COMMAND = [sys.executable, "-m", "reportgen"]
ESTIMATORS = """
import os, pathlib, time
from sklearn.dummy import DummyClassifier

class Slow(DummyClassifier):
    def fit(self, X, y):
        pathlib.Path("started").touch()
        time.sleep(100)

class Talkative(DummyClassifier):
    def fit(self, X, y):
        print("from Python")
        os.write(1, b"from C")
        return super().fit(X, y)
"""


@pytest.fixture(autouse=True)
def least():
    write("d.csv", FOUR_ROWS)
    write("spec.yaml", LEAST_SPEC)


def training_spec(estimator):
    featured().to_csv("d.csv", index=False)
    write("mine.py", ESTIMATORS)
    write("spec.yaml", f"data: d.csv\ntarget: y\nmodel: {{estimator: mine.{estimator}}}")


def python(script, **env):
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("output", ["- >> log", "/dev/stdout >> log", "/dev/fd/3 3>> log"])
def test_a_log_gains_the_output_and_nothing_else(output):
    write("log", "earlier\n")
    done = shell(f"reportgen build spec.yaml --json {output}")
    earlier, _, appended = Path("log").read_text("utf-8").partition("\n")
    assert (earlier, json.loads(appended)["format"]) == ("earlier", 1)
    assert "caught 1 and missed 1" in (done.stdout if "fd/3" in output else done.stderr)


def test_what_an_estimator_prints_stays_out_of_piped_output():
    training_spec("Talkative")
    done = process("build", "spec.yaml", "--trust", "--json", "-", text=True)
    assert json.loads(done.stdout)["format"] == 1
    assert "from Python" in done.stderr
    assert "from C" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--json - --markdown -", "two outputs"),
        ("--json - --markdown /dev/stdout", "two outputs"),
        ("--json - >> d.csv", "is an input"),
        ("--json /dev/fd/4", "cannot be written"),
        ("-o - --open", "needs a file"),
    ],
)
def test_streams_that_are_refused(arguments, words):
    done = shell(f"reportgen build spec.yaml {arguments}")
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert Path("d.csv").read_text() == FOUR_ROWS


def test_index_and_init_write_to_standard_output():
    cli("build", "spec.yaml", "-o", "archive/a.html")
    page = process("index", "archive", "-o", "-", text=True).stdout
    assert 'href="./a.html"' in page
    assert page.rstrip().endswith("</html>")
    cli("init", "-o", "example.yaml")
    assert process("init", "-o", "-").stdout == Path("example.yaml").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("build spec.yaml", 0),
        ("build failing.yaml --json -", 1),
        ("build absent.yaml", 2),
        ("verify report.html", 0),
        ("index .", 0),
        ("init -o new.yaml", 0),
        ("schema", 0),
        ("--version", 0),
    ],
)
def test_a_closed_pipe_leaves_the_status(arguments, status):
    write("failing.yaml", LEAST_SPEC + "gates: [{metric: roc_auc, min: 0.9}]")
    report("d.csv").save("report.html")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *arguments.split()], stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == status


@pytest.mark.parametrize(
    ("ending", "workers"),
    [(signal.SIGTERM, "--jobs 1"), (signal.SIGKILL, "--jobs 2"), (signal.SIGKILL, "--jobs 1 --dask local")],
)
def test_no_child_outlives_the_command(ending, workers):
    training_spec("Slow")
    command = [*COMMAND, "build", "spec.yaml", "--trust", *workers.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as running:
        while not Path("started").exists() and running.poll() is None:
            time.sleep(0.05)
        running.send_signal(ending)
        try:
            running.communicate(timeout=40)  # returns once no process holds the pipes
        except subprocess.TimeoutExpired:
            os.killpg(running.pid, signal.SIGKILL)
            raise
    assert running.returncode == -ending


def test_the_command_builds_under_a_backend_that_is_not_installed():
    assert process("build", "spec.yaml", env={"MPLBACKEND": "absent"}).returncode == 0


@pytest.mark.parametrize(("backend", "is_installed"), [("absent", False), ("pdf", True)])
def test_the_api_draws_under_any_backend_and_leaves_it_set(backend, is_installed):
    script = (
        "import os, reportgen; reportgen.build('spec.yaml').html; import matplotlib\n"
        "print(os.environ['MPLBACKEND'], matplotlib.get_backend())"
    )
    variable, in_use = python(script, MPLBACKEND=backend).split()
    assert (variable, in_use == backend) == (backend, is_installed)


def test_a_local_cluster_leaves_the_environment():
    script = (
        "import os, reportgen; before = dict(os.environ); reportgen.build('spec.yaml', dask='local', jobs=1)\n"
        "print(sorted(before.items() ^ os.environ.items()))"
    )
    assert python(script) == "[]\n"


def test_training_from_threads_leaves_the_filters_and_the_thread_limits():
    started = threading.Event()

    class Dawdling(DummyClassifier):
        def fit(self, X, y):
            started.set()
            time.sleep(0.03)
            return super().fit(X, y)

    def train():
        return report(featured(), {"estimator": Dawdling()}, {"jobs": 1}).results

    alone = train()
    started.clear()
    with threadpool_limits(2), ThreadPoolExecutor(2) as pool:
        before = list(warnings.filters), threadpool_info()
        earlier = pool.submit(train)
        assert started.wait(60)
        later = pool.submit(train)
        assert earlier.result() == later.result() == alone
        assert (warnings.filters, threadpool_info()) == before
