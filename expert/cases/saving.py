"""Writing files so that nothing is lost: no byte reaches the target until all of the new content is ready."""

import os
import re
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from ..knowledge.errors import ExpertError
from .files import PathLike
from .journal.sharing import is_part_of_journal

_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")  # may lead to a file that a shell has opened
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_NAME_BYTES = 200  # of the target's name in a draft's; a file system allows 255 in all


def _is_stream(path: PathLike) -> bool:
    """A pipe or a device, which is written to and never replaced."""
    return bool(_DESCRIPTOR.fullmatch(os.path.abspath(path))) or (os.path.exists(path) and not os.path.isfile(path))


def check_writable(path: PathLike) -> None:
    """Refuses now what saving would refuse later."""
    target = Path(os.path.realpath(path))
    if os.path.isdir(target):
        raise ExpertError(f"cannot write {path}: it is a folder")
    if _is_stream(path):
        return
    if is_part_of_journal(target):
        raise ExpertError(f"cannot write {path}: it holds a journal, which would be lost\n  help: name another file")
    if not os.path.isdir(target.parent):
        raise ExpertError(f"cannot write {path}: there is no folder {os.path.dirname(path) or target.parent}")
    if os.path.exists(target) and not (target.stat().st_mode & _WRITE_BITS and os.access(target, os.W_OK)):
        raise ExpertError(f"cannot write {path}: it is read-only\n  help: name another file, or make it writable")


@contextmanager
def replacing(path: PathLike, private: bool = False) -> Iterator[IO[bytes]]:
    """A stream whose content becomes the file's when the block ends without an error.

    Until then it is a file with no name, so a process that is killed leaves nothing behind.
    """
    check_writable(path)
    target, is_stream = Path(os.path.realpath(path)), _is_stream(path)
    beside = not is_stream and os.access(target.parent, os.W_OK)
    try:
        with tempfile.TemporaryFile(dir=target.parent if beside else None) as content:
            yield content
            content.seek(0)
            if is_stream:
                with open(path, "ab") as stream:
                    shutil.copyfileobj(content, stream)
            elif not (beside and _renamed_over(target, content, private)):
                with open(target, "wb") as stream:  # the one way left to write it, or to keep its owner
                    shutil.copyfileobj(content, stream)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ExpertError(f"cannot write {path}: {error.strerror or error}") from None


def _renamed_over(target: Path, content: IO[bytes], private: bool) -> bool:
    """Puts a new file in the target's place in one step. False if the new one could not stand for the old."""
    prefix = f".{os.fsdecode(os.fsencode(target.name)[:_NAME_BYTES])}."
    draft = target.with_name(f"{prefix}{secrets.token_hex(4)}.part")
    with _turn_in(target.parent) as alone:
        if alone:
            _remove_drafts(target.parent, prefix)
        mode = 0o600 if private or target.exists() else 0o666
        try:
            with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
                if target.exists() and not _take_identity(draft, target):
                    return False
                shutil.copyfileobj(content, stream)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    return True


def _take_identity(draft: Path, target: Path) -> bool:
    """Gives the draft the target's owner, group and permissions, if it can."""
    old, new = target.stat(), draft.stat()
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except PermissionError:
            return False
    shutil.copystat(target, draft)
    os.utime(draft)
    return True


@contextmanager
def _turn_in(folder: Path) -> Iterator[bool]:
    """Waits for other saves in the folder, and says whether it could. Any draft that is there then is a dead one's."""
    with ExitStack() as held:
        alone = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # some network file systems lock no folders
                descriptor = os.open(folder, os.O_RDONLY)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                alone = True
        yield alone


def _remove_drafts(folder: Path, prefix: str) -> None:
    draft = re.compile(rf"{re.escape(prefix)}[0-9a-f]{{8}}\.part")
    for name in filter(draft.fullmatch, os.listdir(folder)):
        with suppress(OSError):  # another user's, in a shared folder
            (folder / name).unlink()


def write(path: PathLike, content: str | bytes, private: bool = False) -> None:
    with replacing(path, private) as stream:
        stream.write(content.encode(errors="replace") if isinstance(content, str) else content)
