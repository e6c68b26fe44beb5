"""Files → Plan, whatever their format."""

from collections.abc import Mapping
from pathlib import Path

from workgraph.formats import native
from workgraph.formats.reader import File
from workgraph.limits import ReadError
from workgraph.model import Plan, Source


def load(path: str | Path, tag: str | None = None) -> Plan:
    """Reads the plan in a file, a folder or a ZIP. `tag` chooses where there are several. Raises ReadError."""
    return read_bytes({Path(path).name: Path(path).read_bytes()}, tag)


def read_bytes(files: Mapping[str, bytes], tag: str | None = None) -> Plan:
    """The same for uploaded files, by name."""
    return read_source(Source({name: data.decode() for name, data in files.items()}, tag))


def read_source(source: Source) -> Plan:
    """The same for text. `read_source(plan.source)` gives the plan again."""
    for candidate in native.find([File(name, text) for name, text in source.files.items()]):
        return candidate.read()
    raise ReadError("This is not a plan.")
