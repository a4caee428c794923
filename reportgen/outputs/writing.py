"""Write all outputs or none, so that a fault leaves no partial file and no damaged older one."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from reportgen.errors import InputError
from reportgen.outputs import streams


def real_path(target: Path) -> Path:
    """Return where an output ends up, past links and the shell's redirections."""
    return Path(os.path.realpath("/dev/stdout" if target == streams.DASH else target))


def check(targets: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Refuse, before the work starts, what could not or must not be written."""
    _check_apart([target for target in targets if target != Path(os.devnull)])
    for target in targets:
        with _faults_of(target):
            _check_one(target, inputs)


def _check_apart(targets: Sequence[Path]) -> None:
    named: dict[Path, Path] = {}
    for target in targets:
        real = real_path(target)
        if real in named:
            name = "Standard output" if streams.is_stdout(target) else target
            raise InputError(f"{name} is named for two outputs. Give each its own file.")
        named[real] = target
    for real, target in named.items():
        for folder in real.parents:
            if folder in named:
                raise InputError(f"{named[folder]} is named as an output and as a folder of {target}. Rename one.")


def _check_one(target: Path, inputs: Sequence[Path]) -> None:
    real = real_path(target)
    if real.is_dir():
        raise InputError(f"{target} is a folder. Name a file in it.")
    if real.exists() and any(source.exists() and real.samefile(source) for source in inputs):
        raise InputError(f"{target} is an input of this report, and would be overwritten. Name another output.")
    if (descriptor := streams.descriptor(target)) is not None:
        os.fstat(descriptor)  # fails unless it is open
    if streams.is_stream(target):
        return
    folder = next(parent for parent in real.parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{target} cannot be written: {folder} is not a folder that you may write to.")


@contextlib.contextmanager
def _faults_of(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}. Mend that, or name another output.") from None


def write_all(contents: Mapping[Path, bytes]) -> None:
    """Every file is complete on disk before the first takes its name, and a fault puts the older files back.

    Streams come last, since what is sent cannot be taken back.
    """
    files = [target for target in contents if not streams.is_stream(target)]
    with _Transaction() as transaction:
        drafts = {}
        for target in files:
            with _faults_of(target):
                drafts[target] = transaction.draft(real_path(target), contents[target])
        for target, draft in drafts.items():
            with _faults_of(target):
                transaction.replace(real_path(target), draft)
        for target, content in contents.items():
            if target not in files:
                with _faults_of(target):
                    streams.send(target, content)


class _Transaction:
    """Changes to files, which are undone if the block that makes them fails."""

    def __init__(self) -> None:
        self._undo_steps: list[Callable[[], object]] = []
        self._backups: list[Path] = []

    def __enter__(self) -> "_Transaction":
        return self

    def __exit__(self, fault_type: type[BaseException] | None, *_: object) -> None:
        steps = [backup.unlink for backup in self._backups] if fault_type is None else self._undo_steps[::-1]
        for step in steps:
            with contextlib.suppress(OSError):
                step()

    def draft(self, path: Path, content: bytes) -> Path:
        """Return a complete hidden file beside `path`, with the permissions of the file that it will replace."""
        for folder in reversed(path.parents):
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                self._undo_steps.append(folder.rmdir)
        draft = _hidden_beside(path)
        self._undo_steps.append(draft.unlink)
        with draft.open("xb") as file:
            with contextlib.suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        return draft

    def replace(self, path: Path, draft: Path) -> None:
        """Give a draft its name in one step, so that a reader sees the older file or the new."""
        if path.exists():
            backup = _hidden_beside(path)
            self._backups.append(backup)
            self._undo_steps.append(backup.unlink)
            shutil.copy2(path, backup)
            self._undo_steps.append(lambda: backup.replace(path))
        else:
            self._undo_steps.append(path.unlink)
        draft.replace(path)


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".reportgen-{secrets.token_hex(6)}.tmp")
