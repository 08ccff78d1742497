"""Write a file whole or not at all."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from exactfair.errors import InputError, Place

PathLike = str | os.PathLike[str]


def check_writable(path: PathLike) -> None:
    """Refuse a path that cannot be written, before long work is spent on its contents."""
    target = Path(os.path.realpath(path))
    if os.path.isdir(target):
        raise _unwritable(path, "it is a folder")
    if not os.path.isdir(target.parent):
        raise _unwritable(path, "its folder does not exist")
    if not os.access(path if os.path.exists(path) else target.parent, os.W_OK):
        raise _unwritable(path, "permission is denied")


def check_apart(output: PathLike, source: object) -> None:
    """Refuse an output that would replace this source, or become a part file of it."""
    if not isinstance(source, str | os.PathLike):
        return
    place = Place(os.fspath(output))
    with suppress(OSError):  # What does not exist cannot be overwritten.
        read = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(source)
        if os.path.samestat(read, os.stat(Path(os.path.realpath(output)).parent)):
            raise InputError("this lies in the folder that is read; choose another place", place)
        if os.path.samestat(read, os.stat(output)) and os.path.isfile(output):
            raise InputError("this file is also an input; choose another name", place)


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path of the same name, which becomes `path` only if the block finishes."""
    check_writable(path)
    target = Path(os.path.realpath(path))
    # A device or a pipe, such as /dev/stdout, must be written to and not replaced.
    is_stream = os.path.exists(path) and not stat.S_ISREG(os.stat(path).st_mode)
    try:
        beside = None if is_stream else target.parent
        with tempfile.TemporaryDirectory(prefix=".exactfair-", dir=beside) as folder:
            scratch = Path(folder, Path(path).name)
            yield scratch
            if is_stream:
                with scratch.open("rb") as finished, open(path, "wb") as stream:
                    shutil.copyfileobj(finished, stream)
                return
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except OSError as error:
        raise _unwritable(path, error.strerror or str(error)) from None


def write_bytes(path: PathLike, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 with the line ends as given."""
    write_bytes(path, text.encode())


def _unwritable(path: PathLike, reason: str) -> InputError:
    return InputError(f"cannot write this file: {reason}", Place(os.fspath(path)))
