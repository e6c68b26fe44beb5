import datetime
import io

import pytest
import xlsxwriter

from tests.formats.shapes import edges, faults, read, workbook
from workgraph.errors import ReadError
from workgraph.formats import read_bytes, read_source
from workgraph.model import Usage


def essence(plan):
    return [(task.id, task.title, task.depends_on, task.write_set, task.duration.amount) for task in plan.tasks]


PLAN = [
    ("1", "Café", (), ("a.py", "*.{ts,tsx}"), 90),
    ("2", "API", ("1",), (), 30),
    ("3", "Ship", ("1", "2"), None, 60),
]
SPELLINGS = {
    "plain": 'id,title,dependsOn,writeSet,duration\n1,Café,,"a.py, *.{ts,tsx}",90m\n2,API,1,none,30m\n3,Ship,"1,2",,1h',
    "european": "Sprint;;;;\r\n\r\nTask ID;Name;Depends on;Files;Duration (h)\r\n1;Café;-;a.py, *.{ts,tsx};1,5\r\n"
    ';;;;\r\n2; API ;1;n/a;0,5\r\n3;Ship;"1;2";;1\r\n',
    "pasted": '#\tTASK\tPredecessors\tFiles to modify\tEst. minutes\n1\tCafé\t\t"- a.py\n- *.{ts,tsx}"\t90\n'
    "2\tAPI\t#1\tread-only\t30\n3\tShip\t1 and 2\tTBD\t60\n",
    "trailing": 'sep=,\nid, title, deps, files, hours\n1, Café, , "a.py (new); *.{ts,tsx}", 1.5,\n'
    "2, API, 1 (the menu), -, 0.5,\n3, Ship, 1-2, , 1,\n",
    "pandas": ",id,title,deps,files,duration_min\n0,1,Café,[],\"['a.py', '*.{ts,tsx}']\",90\n"
    '1,2,API,1.0,[],30\n2,3,Ship,"[1, 2]",,60\n',
    "two columns": "id|title|deps|deps|Files created|Files changed|time\n1|Café|||a.py|*.{ts,tsx}|90m\n"
    "2|API|1||-|-|30m\n3|Ship|1|2|||1h\n",
    "markdown": "Each has id, title, deps, files\n\n"
    "| ID | Task | **Depends on** | Files | Estimate |\n|:--|--|--|--|--:|\n"
    "| **1** | Caf&eacute; | None | `a.py`<br>`*.{ts,tsx}` | 1.5h |\n| 2 | [API](a.md) | 1 | — | 30m |\n"
    "| 3 | *Ship* | `1` `2` | | 1h |\n",
    "fenced": 'Sure.\n\n```csv\nid,title,deps,files,duration\n1,Café,,"a.py *.{ts,tsx}",90m\n'
    "2,API,1,none,30m\n3,Ship,1;2,,1h\n```\n",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_ways_to_write_one_table(name):
    plan = read(SPELLINGS[name])
    assert (essence(plan), faults(plan)) == (PLAN, [])


def test_a_row_is_placed_on_the_line_where_it_starts():
    plan = read('Title\n\nid,title\na,"two\nlines"\n\nb,x\n')
    assert [task.location.line for task in plan.tasks] == [4, 7]


@pytest.mark.parametrize(
    "text",
    [
        "id,deps\na,\nb,\nc,a,b\n",
        "id,deps,files\na,,\nb,,\nc,a,b,\n",
        "id,deps,\na,,\nb,,\nc,a,b\n",
        "| id | check |\n|-|-|\n| a | x |\n| b | `x | y` |\n",
    ],
)
def test_a_row_with_too_many_cells_is_an_error(text):
    [finding] = read(text).findings
    assert (finding.rule, finding.location.line, finding.field) == ("invalid-field", 4, None)


@pytest.mark.parametrize("row", ["Total,,,3", "TOTAL,2 tasks,,3", ",Grand total:,,3", "Phase 2: Build,,,"])
def test_totals_and_headings_are_left_out_with_a_note(row):
    plan = read(f"id,title,deps,duration\na,A,,1\n{row}\nid,title,deps,duration\nb,B,a,2\n")
    assert (edges(plan), faults(plan)) == ({"a": [], "b": ["a"]}, [("import-note", 3)])


def test_a_task_may_be_called_total():
    plan = read("id,title,deps\ntotal,Add up the basket,\nsum-rows,,\n")
    assert (list(edges(plan)), faults(plan)) == (["total", "sum-rows"], [("import-note", 2)])


def test_a_quoted_table():
    assert edges(read("> | ID | Deps |\n> |-|-|\n> | a | |\n> | b | a |\n")) == {"a": [], "b": ["a"]}


def test_files_that_are_only_read_are_inputs():
    task = read("id,Files (read),Files (write)\na,a.py,b.py and Makefile\n").tasks[0]
    assert (task.inputs, task.write_set) == (("a.py",), ("b.py", "Makefile"))


@pytest.mark.parametrize("text", ['id,title\na,"Open\nb,B\n', 'id,title\na,"Open\nb,"B" side\n', 'id,title\na,"Open'])
def test_an_open_quote_swallows_no_rows(text):
    with pytest.raises(ReadError, match="not closed") as raised:
        read(text)
    assert raised.value.line == 2


def test_a_thousands_point_beside_decimal_commas():
    plan = read("id;duration\na;1,5\nb;1.200\nc;0.125\n")
    assert ([task.duration.amount for task in plan.tasks], faults(plan)) == ([1.5, 1200, 0.125], [("import-note", 3)])


def test_columns_that_compete_or_repeat():
    plan = read("id,Estimate,Duration (h),Labels,Labels\na,8,2,x,y\nb,5,,,\n")
    assert ([task.duration and task.duration.amount for task in plan.tasks], faults(plan)) == (
        [120, None],
        [("not-read", 3)],
    )
    assert plan.tasks[0].own_fields == {"Estimate": "8", "Labels": "x", "Labels 5": "y"}


def test_a_size_is_no_bad_duration():
    assert faults(read("id,Effort\na,L\n")) == [("not-read", 2)]
    assert faults(read("id,Duration\na,L\n")) == [("invalid-field", 2)]


def test_other_columns():
    task = read('id,Tokens,Cost,Status,Week,Notes,Verification\na,150k,2,✅ Done,3,\'=x,"a, b\nc"\n').tasks[0]
    assert (task.usage, task.status, task.check) == (Usage(None, 150_000, 2), "completed", ("a, b", "c"))
    assert (task.duration, task.own_fields) == (None, {"Week": "3", "Notes": "=x"})


def test_a_second_column_of_edges_with_an_unknown_name_is_an_error():
    assert faults(read("id,deps,Upstream\na,,\nb,,a\n")) == [("invalid-field", 3)]


def test_paths_are_not_taken_for_markdown():
    paths = ("app/__init__.py", "src/**/*.ts", "**/a/**", "*.py", "*.md", "app/[id]/(x)/p.tsx", "My Notes.md")
    task = read(f"|id|files|check|\n|-|-|-|\n|a|{', '.join(paths)}|`a \\| b`|\n").tasks[0]
    assert (task.write_set, task.check) == (paths, ("a | b",))


def test_a_table_for_each_phase_is_one_plan_and_a_second_version_is_another():
    table = "| ID | Depends on |\n|---|---|\n"
    text = f"{table}| a | |\n\n## Two\n{table}| b | a |\n\n| ID | Risk |\n|-|-|\n| R1 | x |\n\n{table}| a | |\n"
    plan = read(text)
    assert (edges(plan), plan.choices) == ({"a": [], "b": ["a"]}, ("table 1", "table 3", "table 2"))
    assert [task.location.line for task in plan.tasks] == [3, 8]


def test_remarks_below_a_table_are_not_taken_for_the_plan():
    text = "|ID|Deps|\n|-|-|\n|T001||\n|T002|T001|\n|T003|T001|\n\n- T002 is quick\n- T003 is slow\n"
    assert edges(read(text)) == {"T001": [], "T002": ["T001"], "T003": ["T001"]}


@pytest.mark.parametrize(
    ("text", "format", "line"),
    [
        ('Sure.\n\n```json\n[{"id": "a"},\n {"id": "b", "dependsOn": ["a"]}]\n```\n', "markdown", 5),
        ("Plan:\n```sh\nid: x\n```\n~~~\n- id: a\n- {id: b, deps: a}\n", "markdown", 7),
        ("1. Save this:\n\n   ```yaml\n   - id: a\n   - {id: b, deps: a}\n   ```\n", "markdown", 5),
        ("```mermaid\ngraph TD\nx-->y\n```\n```yaml\n- id: a\n- {id: b, deps: a}\n```\n", "markdown", 7),
        ("````markdown\n|id|deps|\n|-|-|\n|a||\n|b|a|\n````\n", "markdown", 5),
        ('Sure.\n\n[\n  {"id": "a"},\n  {"id": "b", "deps": ["a"]}\n]\n\nAsk for more [1]\n', "markdown", 5),
        ("```mermaid\ngraph TD\n  a\n  b ~~~ a\n  a --> b\n```\n", "mermaid", 4),
        ("# Plan\n```mermaid\ngraph TD\n  a\n  a --> b\n```\n", "mermaid", 5),
    ],
)
def test_a_plan_in_a_fence(text, format, line):
    plan = read(text)
    assert (edges(plan), plan.format, plan.tasks[1].location.line) == ({"a": [], "b": ["a"]}, format, line)
    assert read_source(plan.source).tasks[1].location == plan.tasks[1].location


def test_a_broken_block_is_not_hidden_by_a_diagram():
    with pytest.raises(ReadError, match="not valid JSON") as raised:
        read('```mermaid\ngraph TD\na-->b\n```\n```json\n[{"id": "a" "deps": []}]\n```\n')
    assert raised.value.line == 6


def test_a_workbook_is_read_by_sheet_and_row():
    rows = [
        ["Sprint"],
        [],
        [None, "ID", "Title", "Depends on", "Duration (h)", "Idempotent"],
        [None, 1, "Two\nlines", None, 0.1 + 0.2, False],
        [None, 2.0, "B", 1, datetime.timedelta(minutes=90)],
        [None, 3, "C", None, datetime.time(0, 30)],
        [None, 4, "D", None, "#DIV/0!"],
    ]
    data = workbook({"Notes": [["Private"]], "Tasks": rows}, lambda book: book["Tasks"].merge_cells("D5:D6"))
    plan = read_bytes({"plan.xlsx": data})
    assert (plan.format, edges(plan)) == ("xlsx", {"1": [], "2": ["1"], "3": ["1"], "4": []})
    assert [task.duration.amount for task in plan.tasks[:3]] == [18, 90, 30]
    assert (plan.tasks[0].idempotent, faults(plan)) == (False, [("invalid-field", 7)])
    assert list(plan.source.files) == ["plan.xlsx/Tasks"]
    assert read_source(plan.source) == plan


def test_a_formula_with_no_saved_value_is_no_blank():
    rows = [["ID", "Depends on", "Hours"], ["a", None, "=2*4"], ["b", "=A2", 1], ["Total", None, "=SUM(C2:C3)"]]
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:  # it saves 0, where openpyxl saves nothing
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    for saved in (workbook({"Tasks": rows}), data.getvalue()):
        plan = read_bytes({"plan.xlsx": saved})
        found = [(each.tasks, each.may_hide_edge) for each in plan.findings if each.rule == "not-read"]
        assert (found, plan.tasks[0].duration) == ([(("a",), False), (("b",), True)], None)


def test_a_formula_counts_as_its_saved_value():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["ID", "Hours"])
        sheet.write(1, 0, "a")
        sheet.write_formula(1, 1, "=2*4", value=8)
    plan = read_bytes({"plan.xlsx": data.getvalue()})
    assert (plan.tasks[0].duration.amount, plan.findings) == (480, ())


def test_sheets_that_say_different_things_of_the_same_tasks_are_joined():
    sheets = {"Tasks": [["ID", "Files"], ["a", "a.py"], ["b", "b.py"]], "Links": [["From", "To"], ["a", "b"]]}
    plan = read_bytes({"plan.xlsx": workbook(sheets | {"Notes": [["Private"]]})})
    assert (edges(plan), list(plan.source.files)) == ({"a": [], "b": ["a"]}, ["plan.xlsx/Tasks", "plan.xlsx/Links"])
    assert read_source(plan.source) == plan


def test_sheets_are_choices():
    data = workbook({"One": [["id", "deps"], ["a"]], "Two": [["id", "deps"], ["b"]]})
    plan = read_bytes({"plan.xlsx": data}, "Two")
    assert (list(edges(plan)), plan.choices, plan.source.choice) == (["b"], ("One", "Two"), "Two")


@pytest.mark.parametrize("gap", ["\n", "**Phase 2**\n", "\n### Phase 2\n\n"])
def test_a_markdown_table_goes_on_after_a_break(gap):
    plan = read(f"| ID | Needs |\n|-|-|\n| a | |\n{gap}| b | a |\n{gap}| Risk | Cure |\n|-|-|\n| Late | Hurry |\n")
    assert (edges(plan), plan.findings) == ({"a": [], "b": ["a"]}, ())
    assert plan.tasks[1].location.line == 4 + gap.count("\n")
