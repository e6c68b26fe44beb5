"""HTML, escaped by Jinja: the parts that the page shows, and the report that holds them all in one file."""

from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from workgraph import wording
from workgraph.analysis import Analysis
from workgraph.checks.answers import QUESTIONS
from workgraph.render import advice, summary
from workgraph.render.boxes import GREY, PINK
from workgraph.render.curve import curve_of
from workgraph.render.dot import LINK_STYLES
from workgraph.render.gantt import gantt_of, ticks
from workgraph.render.picture import Picture
from workgraph.rules import RULES

STYLE = (files(__package__) / "templates/parts.css").read_text(encoding="utf-8")
_LINK_MEANINGS = {
    "critical": "critical path",
    "implied-critical": "critical path, implied",
    "implied": "implied dependency",
    "redundant": "redundant dependency",
    "cycle": "cycle",
    "missing": "missing task",
    "conflict": "write conflict",
    "guessed-conflict": "conflict on a guessed path",
}


def link_legend(picture: Picture) -> list[tuple[str, str]]:
    """For each kind of line in the picture, its meaning and a CSS border that looks like it."""
    kinds = {link.kind for link in picture.links}
    return [
        (meaning, f"{style.get('penwidth', 1.5)}px {style.get('style', 'solid')} {style.get('color', GREY)}")
        for kind, style in LINK_STYLES.items()
        if kind in kinds and (meaning := _LINK_MEANINGS.get(kind))
    ]


def environment(*packages: str) -> jinja2.Environment:
    """Templates come from these packages' `templates` folders, and from this one's."""
    loader = jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in (*packages, __package__)])
    made = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    shared: dict[str, Any] = {"summary": summary, "wording": wording, "QUESTIONS": QUESTIONS, "RULES": RULES}
    made.globals.update(shared, advice=advice, zip=zip, link_legend=link_legend)
    made.globals.update(curve_of=curve_of, gantt_of=gantt_of, ticks=ticks, PINK=PINK)
    made.auto_reload = False
    return made


def to_html(analysis: Analysis, picture: Picture, svg: str | None) -> str:
    """One file that loads nothing and runs nothing. `svg` is the picture as Graphviz drew it."""
    drawing = Markup(svg[max(svg.find("<svg"), 0) :]) if svg else None
    template = environment().get_template("report.html")
    return template.render(analysis=analysis, picture=picture, drawing=drawing, style=Markup(STYLE))
