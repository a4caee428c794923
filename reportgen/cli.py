"""The command line. Heavy libraries are imported inside the commands, so that --help answers at once."""

import atexit
import contextlib
import gc
import io
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from reportgen import progress
from reportgen.console import say, stdout_reserved
from reportgen.errors import InputError
from reportgen.outputs import streams, writing
from reportgen.version import VERSION

FAILED, BAD_INPUT, BUG, INTERRUPTED = 1, 2, 3, 130

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _file(help: str, *names: str) -> typer.models.OptionInfo:
    return typer.Option(*names, help=help, metavar="FILE", show_default=False)


TrustAll = Annotated[
    bool, typer.Option("--trust", help="Allow pickles, any skops type and any module. These can run code.")
]
TrustTypes = Annotated[
    list[str] | None, typer.Option("--trust-type", metavar="NAME", help="Allow one type in a .skops file. Repeatable.")
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Processes for fitting; -1 is every core. Default: every core, once that pays."),
]
Dask = Annotated[str | None, typer.Option(metavar="ADDRESS|local", help="Run on a Dask cluster.")]


@contextlib.contextmanager
def _exit_status() -> Iterator[None]:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    shown = progress.shown.set(True)
    # Imports make many objects and little garbage. Collecting it adds 15% to a small build, and 36% to a small grid.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        yield
    except InputError as error:
        say(f"error: {error}", err=True)
        raise typer.Exit(BAD_INPUT) from None
    except MemoryError:
        say("error: out of memory. Aggregate the rows with `count`, or split them into parts for --dask.", err=True)
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        say("Interrupted.", err=True)
        raise typer.Exit(INTERRUPTED) from None
    except Exception:
        say(
            f"{traceback.format_exc()}This is a bug in reportgen {VERSION}, not in your input. Please report it.",
            err=True,
        )
        raise typer.Exit(BUG) from None
    finally:
        progress.shown.reset(shown)


def _version(asked: bool) -> None:
    if asked:
        with _exit_status():
            say(f"reportgen {VERSION}")
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Evaluate a classifier and write one self-contained HTML report.

    Exit status: 0 fine; 1 a gate or a verification failed; 2 bad input; 3 a bug.
    """


@app.command()
def build(
    spec: Annotated[Path, typer.Argument(help="The YAML spec.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page.")] = Path("report.html"),
    json: Annotated[Path | None, _file("Also write the results as JSON.")] = None,
    markdown: Annotated[Path | None, _file("Also write a summary for a pull request.")] = None,
    junit: Annotated[Path | None, _file("Also write the gates as JUnit XML.")] = None,
    email: Annotated[Path | None, _file("Also write an .eml message with the report attached.")] = None,
    baseline: Annotated[Path | None, _file("An earlier report to compare with.")] = None,
    templates: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Your own partials, styles or logo. Templates are code.")
    ] = None,
    trust: TrustAll = False,
    trust_type: TrustTypes = None,
    jobs: Jobs = None,
    dask: Dask = None,
    open_page: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Build a report from a spec. One FILE may be -, for standard output."""
    from reportgen.outputs.painter import background_painter

    targets = [path for path in (output, json, markdown, junit, email) if path]
    with _exit_status():
        # First, while every open descriptor is the caller's and none is the painter's.
        writing.check(targets, [spec])
        if open_page and streams.is_stream(output):
            raise InputError(f"--open needs a file, and {output} is a stream. Name a file with -o.")
        writes_to_stdout = any(map(streams.is_stdout, targets))
        with background_painter() as painter:
            from reportgen.spec.load import load_spec

            loaded = load_spec(spec)
            from reportgen import api
            from reportgen.models.trust import Trust
            from reportgen.planning import Options

            trusted = Trust(trust, tuple(trust_type or ()))
            options = Options(trusted, jobs, dask, baseline)
            with stdout_reserved() if writes_to_stdout else contextlib.nullcontext():
                plan = api.plan_build(loaded, options, templates)
                writing.check(targets, plan.paths)
                report = api.report_on(plan, templates)
            report.painter = painter
            report.save(output, json=json, markdown=markdown, junit=junit, email=email)
        names = ("standard output" if target == streams.DASH else str(target) for target in targets)
        say(f"{report!r}\n\nWrote {', '.join(names)}", err=writes_to_stdout)
        if open_page:
            import webbrowser

            webbrowser.open(output.resolve().as_uri())
    raise typer.Exit(0 if report.passed else FAILED)


@app.command()
def init(
    data: Annotated[str | None, typer.Argument(help="A data file, folder or glob. Without it, an example.")] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The spec to write.")] = Path(
        "spec.yaml"
    ),
) -> None:
    """Write a commented spec that builds as it stands."""
    with _exit_status():
        from reportgen.starter import write_spec

        write_spec(data, output)
        if not streams.is_stdout(output):
            first_step = "Check the lines marked as guesses, then" if data else "Now"
            say(f"Wrote {output}. {first_step} run: reportgen build {output}")


@app.command()
def verify(
    report: Annotated[Path, typer.Argument(help="A report.")],
    spec: Annotated[Path | None, _file("Also check the inputs' hashes, and recompute the numbers.")] = None,
    trust: TrustAll = False,
    trust_type: TrustTypes = None,
    jobs: Jobs = None,
    dask: Dask = None,
) -> None:
    """Check that a report is unaltered, and that its inputs still give its numbers."""
    with _exit_status():
        from reportgen import verification

        rebuild = None
        if spec:
            from reportgen.models.trust import Trust
            from reportgen.planning import Options

            rebuild = verification.Rebuild(spec, Options(Trust(trust, tuple(trust_type or ())), jobs, dask))
        outcome = verification.verify(report, rebuild)
        say("\n".join(outcome.lines))
    raise typer.Exit(0 if outcome.passed else FAILED)


@app.command()
def index(
    folder: Annotated[Path, typer.Argument(help="A folder of reports, searched with its subfolders.")],
    output: Annotated[Path | None, _file("The page. Default: index.html in the folder.", "--output", "-o")] = None,
) -> None:
    """Write one page over an archive of reports."""
    with _exit_status():
        from reportgen.outputs.index import write_index

        output = output or folder / "index.html"
        say("\n".join(write_index(folder, output)), err=streams.is_stdout(output))


@app.command()
def schema(
    results: Annotated[bool, typer.Option("--results", help="The schema of the results instead.")] = False,
) -> None:
    """Print the JSON Schema of the spec, for editors."""
    import json

    from reportgen.outputs.archive import results_schema
    from reportgen.spec.load import json_schema

    with _exit_status():
        say(json.dumps(results_schema() if results else json_schema(), indent=2))
