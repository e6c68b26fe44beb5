"""What the sharing tests share. The fixtures hold `AWKWARD`, so it must never change."""

from pathlib import Path

from workgraph.model import Source
from workgraph.sharing.reviews import Author
from workgraph.sharing.snapshot import Snapshot

FIXTURES = Path(__file__).parent / "fixtures"
AUTHOR = Author("Author")
REVIEWER = Author("Reviewer (reviewer@example.com)", verified=True)
HOSTILE = '\ufeff\'); DROP TABLE workgraph_reviews; -- "%s" %(a)s :b ? \\x00 <b>\r\n🙂 \0 \ud83d\ude42 \udcff '
AWKWARD = Snapshot(
    Source({"specs/tasks.md": "- [ ] T001 Café 🙂\r\n", HOSTILE: HOSTILE, "empty.yaml": ""}, HOSTILE), True, 3
)


def plan(text="- id: a\n"):
    return Snapshot(Source({"plan.yaml": text}))
