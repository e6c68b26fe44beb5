"""Calls one dialect's reader directly."""

from importlib import import_module

from workgraph.formats.reader import File


def read(format, text):
    module = import_module(f"workgraph.formats.outlines.{'plain' if format == 'outline' else format}")
    return next(module.find([File("tasks.md", text, alone=True, told=format)])).read()


def waits(plan):
    """All that each task waits for directly, by id, where that is anything."""
    every = {task.id: " ".join(sorted((*task.depends_on, *task.implied_depends_on))) for task in plan.tasks}
    return {id: awaited for id, awaited in every.items() if awaited}


def warnings(plan):
    return [finding for finding in plan.findings if finding.severity != "info"]
