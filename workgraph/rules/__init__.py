"""Every rule, with its check and its fixes. None of them knows which format a plan came from."""

from importlib import import_module

from workgraph.rules.rule import Rule

_MODULES = (
    "structure",
    "reading",
    "contracts",
    "conflicts",
    "likely",
    "tasks",
    "roles",
    "repository",
    "work",
)

RULES = {
    rule.id: rule
    for module in _MODULES
    for rule in vars(import_module(f"{__name__}.{module}")).values()
    if isinstance(rule, Rule)
}
