import random

import pytest
from markdown_it import MarkdownIt

from workgraph.formats.shared.prose import section
from workgraph.formats.syntax.markdown import fences, scan, without_comments

PIECES = [
    *("", "", "text", "# One", "## Two ##", "  ### C#", "#hashtag", "####### seven", "``` a `b`"),
    *("```", "```sh", "````", "~~~", "~~~ YAML x", "  ```", "<!-- note -->", "<!--\n# hidden\n```\n-->"),
]


@pytest.mark.parametrize("seed", range(4))
def test_fences_and_headings_are_those_of_commonmark(seed):
    chance, parser = random.Random(seed), MarkdownIt("commonmark")
    for _ in range(150):
        text = "\n".join(chance.choices(PIECES, k=12)) + "\nend"
        tokens = parser.parse(text)
        blocks = [(each.map[0] + 1, each.content.split()) for each in tokens if each.type == "fence"]
        assert [(each.line, text[each.start : each.end].split()) for each in fences(text)] == blocks, text
        headings = [
            (each.map[0] + 1, int(each.tag[1]), tokens[at + 1].content)
            for at, each in enumerate(tokens)
            if each.type == "heading_open"
        ]
        lines = list(scan(text))
        assert [(line.number, line.level, line.title) for line in lines if line.level] == headings, text
        assert all(line.text in ("", text.split("\n")[line.number - 1]) for line in lines), text


def test_a_comment_in_a_fence_ends_no_section():
    text = "## Files\n```sh\n# list\n```\n- a.py\n### More\n- b.py\n## Next\n- c.py\n"
    assert section(text, "files") == ["- a.py", "- b.py"]


def test_a_markdown_sample_may_hold_fences():
    text = "```markdown\n```sh\nls\n```\n# Sample\n```\n# Real\n"
    assert [line.title for line in scan(text) if line.level] == ["Real"]


def test_a_fence_may_open_on_a_bullet_and_may_lack_its_end():
    first, second = fences("- ```sh\n  ls\n  ```\n\n      ```Json\n{}", first_line=10)
    assert (first.line, first.indent, first.language, first.closed) == (10, 2, "sh", True)
    assert (second.line, second.indent, second.language, second.closed) == (14, 6, "json", False)


def test_a_comment_that_is_not_closed_hides_nothing():
    assert without_comments("<!-- open\n- a\n<!-- b\n-->\n- c") == "<!-- open\n- a\n\n\n- c"
