"""Calls one tool's reader directly."""

from importlib import import_module

from workgraph.formats.reader import File


def candidates(format, files):
    module = import_module(f"workgraph.formats.{'outlines' if format == 'speckit' else 'tools'}.{format}")
    return list(module.find([File(name, text) for name, text in files.items()]))


def read(format, files):
    return candidates(format, files)[0].read()


def column(plan, attribute):
    """One attribute of each task, by id, where it is set."""
    return {task.id: getattr(task, attribute) for task in plan.tasks if getattr(task, attribute)}


def note(plan, words):
    """The one finding that holds the words."""
    (found,) = [finding for finding in plan.findings if words in finding.message]
    return found
