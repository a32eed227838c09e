"""Output files that appear whole or not at all, and never in place of an input."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import InputError


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Open a UTF-8 text file that replaces `path` only if the block ends without an error."""
    path = Path(path)
    if _is_stream(path):
        with path.open("a", encoding="utf-8", newline="") as file:
            yield file
        return
    path = Path(os.path.realpath(path))  # write through a symbolic link, not over it
    draft = path.with_name(f".rbalign-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("x", encoding="utf-8", newline="") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """Raise an InputError, before any work is spent, unless every output can be written safely."""
    taken = [(path, "an input") for path in inputs if path]
    for path in filter(None, outputs):
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if _is_stream(path):
            continue
        for other, role in taken:
            if _same_file(path, other):
                raise InputError(f"cannot write {path}: it is also {role}")
        folder = Path(os.path.realpath(path)).parent
        if not folder.is_dir():
            raise InputError(f"cannot write {path}: the folder {folder} does not exist")
        if not os.access(folder, os.W_OK | os.X_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise InputError(f"cannot write {path}: permission denied")
        taken.append((path, "another output"))


def _is_stream(path: Path) -> bool:
    """Whether `path` is a pipe or a device such as /dev/stdout, which must not be replaced."""
    return path.is_fifo() or path.is_char_device() or path.parent in (Path("/dev"), Path("/dev/fd"))


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)
