"""Write the public documents and specification examples in DATA as Markdown files in FOLDER."""

import json
import sys
import tarfile
from pathlib import Path


def unpack(data: Path, folder: Path) -> None:
    for archive in data.glob("*.tar.xz"):
        with tarfile.open(archive) as files:
            files.extraction_filter = getattr(tarfile, "data_filter", None)
            files.extractall(folder)
    for examples in data.glob("*.json"):
        for number, example in enumerate(json.loads(examples.read_bytes()), 1):
            (folder / f"{examples.stem}-{number}.md").write_bytes(example["markdown"].encode())


if __name__ == "__main__":
    unpack(*map(Path, sys.argv[1:]))
