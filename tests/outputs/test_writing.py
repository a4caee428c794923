import errno
import os
from pathlib import Path

import pytest

from reportgen import InputError
from reportgen.outputs import writing
from tests.support import write


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_fault_in_the_second_file_changes_neither(monkeypatch, fault, raised):
    faults = iter([None, fault])

    def sync(file):
        if error := next(faults):
            raise error

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(raised):
        writing.write_all({write("a", "older"): b"new", Path("b"): b"new"})
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"a": "older"}


def test_a_link_and_a_files_permissions_survive():
    write("real", "older").chmod(0o600)
    Path("link").symlink_to("real")
    writing.write_all({Path("link"): b"new"})
    assert (Path("real").read_text(), Path("real").stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(("names", "words"), [(["a", "./a"], "two outputs"), (["."], "folder"), (["file/a"], "cannot")])
def test_refused_before_the_work(names, words):
    write("file", "")
    with pytest.raises(InputError, match=words):
        writing.check([*map(Path, names)], [])


@pytest.mark.parametrize("names", [["n", "n/a.md"], ["n/deep/a.md", "n"]])
def test_an_output_cannot_be_the_folder_of_another(names):
    with pytest.raises(InputError, match="as a folder of"):
        writing.check([*map(Path, names)], [])


@pytest.mark.parametrize("last", ["new", "new/" + "x" * 300, "/dev/full"], ids=["a folder", "too long", "no space"])
def test_a_late_fault_takes_back_every_file_and_folder(last):
    if last == "/dev/full" and not Path(last).exists():
        pytest.skip("there is no /dev/full")
    with pytest.raises(InputError, match="cannot be written"):
        writing.write_all({write("keep.html", "older"): b"new", Path("new/a.md"): b"new", Path(last): b"new"})
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"keep.html": "older"}


def test_a_named_pipe_is_written_to_and_no_backup_is_left():
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    writing.write_all({Path("pipe"): b"sent", write("a", "older"): b"new"})
    assert os.read(reader, 10) == b"sent"
    os.close(reader)
    assert sorted(path.name for path in Path().iterdir()) == ["a", "pipe"]
