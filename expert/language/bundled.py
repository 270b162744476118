"""Where the grammar and the bundled knowledge bases are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent  # a wheel, or a checkout
SOURCE_SUFFIXES = (".yaml", ".kb")
UNSHIPPED_CASES = ("soybean",)  # these come without their cases, so their sources cannot be trained as they stand


def bundled(suffixes: tuple[str, ...] = (".kbz", *SOURCE_SUFFIXES)) -> dict[str, Path]:
    """Each bundled knowledge base's file, with the first of these suffixes that it has."""
    folders = sorted((ROOT / "kb").iterdir())
    files = (folder / f"{folder.name}{suffix}" for folder in folders for suffix in reversed(suffixes))
    return {file.parent.name: file for file in files if file.is_file()}
