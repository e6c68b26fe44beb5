"""workgraph's own format, in JSON or YAML."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from workgraph.formats.reader import Candidate, File
from workgraph.formats.records import build_plan, section_key
from workgraph.model import Plan, Source


def find(files: Sequence[File]) -> Iterator[Candidate]:
    for file in files:
        document = file.document
        if isinstance(document, list) or (isinstance(document, Mapping) and section_key(document, "tasks")):
            yield Candidate(file.name, (file.name,), partial(read, file))


def read(file: File) -> Plan:
    return replace(build_plan(file.document, file.name, file.syntax), source=Source({file.name: file.text}))
