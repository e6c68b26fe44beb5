import pytest

from tests.formats.shapes import NATIVE, parts_of, read, workbook, zipped
from workgraph.errors import LimitError
from workgraph.formats import load, read_bytes

ALIASES = "a0: &a0 [" + "x" * 100_000 + "]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(20))
PAST = {
    "25,000 workers": [
        lambda: "[" + '{"id":"a"},' * 400_000 + "{}]",
        lambda: '{"tag": {"tasks": [' + '{"id":"a"},' * 400_000 + "{}]}}",
        lambda: "tasks:\n" + "- id: a\n" * 400_000 + "\t",
        lambda: "id,deps\n" + "a,\n" * 400_000,
        lambda: "|id|deps|\n|-|-|\n" + "|a||\n" * 400_000,
    ],
    "250,000 dependencies": [
        lambda: '[{"id": "a", "deps": [' + '"b",' * 1_100_000 + '"b"]}]',
        lambda: "- id: a\n  deps:\n" + "  - b\n" * 600_000 + "\t",
        lambda: "id;deps\na;" + "b," * 300_000,
        lambda: "id,deps\n" + "".join(f"{number},0-999\n" for number in range(1000)),
    ],
    "100 levels": [
        lambda: "[" * 100_000,
        lambda: '{"a":' * 101 + "1" + "}" * 101,
        lambda: "- " * 101,
        lambda: "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(101)),
    ],
    "50 MB": [lambda: ALIASES],
    "3,000,000 keys and values": [
        lambda: '[{"id": "a", "own": [' + "1," * 3_000_000 + "1]}]",
        lambda: "- id: a\n  own: [" + "1," * 3_000_000 + "1]",
    ],
    "10,000 tables or fenced blocks": [lambda: "```\n- id: a\n```\n" * 10_001],
}


@pytest.mark.parametrize(("name", "make"), [(name, make) for name, makers in PAST.items() for make in makers])
def test_text_past_a_limit(name, make):
    with pytest.raises(LimitError, match=name):
        read(make())


def test_the_limits_themselves_are_allowed():
    assert len(read("id\n" + "".join(f"t{number}\n" for number in range(25_000))).tasks) == 25_000
    assert read("- id: a\n  own: " + "[" * 98 + "]" * 98).tasks[0].id == "a"


def test_a_file_past_the_limit(tmp_path):
    with (tmp_path / "plan.yaml").open("wb") as file:
        file.truncate(50_000_001)
    for path in (tmp_path, tmp_path / "plan.yaml"):
        with pytest.raises(LimitError, match="50 MB"):
            load(path)


def test_an_archive_that_unpacks_past_the_limit():
    with pytest.raises(LimitError, match="50 MB"):
        read_bytes({"plan.zip": zipped({"plan.yaml": NATIVE, "a.md": b" " * 50_000_000})})


def test_a_far_off_cell_counts_only_if_it_is_filled():
    sheets = {"Tasks": [["id"], ["a"]]}
    styled = workbook(sheets, lambda book: setattr(book["Tasks"]["XFD1048576"], "number_format", "0.0"))
    assert len(read_bytes({"plan.xlsx": styled}).tasks) == 1
    with pytest.raises(LimitError, match="50 MB"):
        read_bytes({"plan.xlsx": workbook(sheets, lambda book: book["Tasks"].cell(1_048_576, 16_384, "x"))})


def test_one_long_text_in_many_cells():
    parts = parts_of(workbook({"Tasks": [["id"]]}))
    parts["xl/sharedStrings.xml"] = b"<sst><si><t>" + b"x" * 1_000_000 + b"</t></si></sst>"
    rows = b'<row><c t="s"><v>0</v></c></row>' * 60
    parts["xl/worksheets/sheet1.xml"] = b"<worksheet><sheetData>" + rows + b"</sheetData></worksheet>"
    with pytest.raises(LimitError, match="50 MB"):
        read_bytes({"plan.xlsx": zipped(parts)})
