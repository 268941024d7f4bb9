"""Where the files that ship with the product are."""

from pathlib import Path


def data_folder(name: str) -> Path:
    """`assets` or `sample_graphs`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
