"""The answers to the rules' questions, from a repository that is at hand."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import zip_longest

from rapidfuzz import process
from rapidfuzz.distance import OSA

from workgraph.lazy import regex
from workgraph.model import Plan
from workgraph.paths import covering, patterns
from workgraph.repository import files
from workgraph.repository.facts import LOCK_FILES, Facts, Question
from workgraph.repository.files import Repository, nearest_above, stem_of
from workgraph.repository.git import is_shallow
from workgraph.repository.scripts import scripts_in

_SCRIPT_BARRELS = ("index.ts", "index.tsx", "index.js", "index.mjs")
BARRELS = {
    ".py": ("__init__.py",),
    ".rs": ("mod.rs", "lib.rs"),
    **dict.fromkeys((".ts", ".tsx", ".js", ".jsx"), _SCRIPT_BARRELS),
}
_IS_TEST = regex(r"[._-](?:test|spec|stories|d)\.|/test_|/conftest")
_LISTED_SHARE = 0.75  # of its neighbours, for a file to count as their barrel
_BUSY_SHARE, _FEWEST_BUSY, _MOST_BUSY = 0.15, 5, 3


def facts_of(plan: Plan, repository: Repository) -> Facts:
    own = files.own_files(plan, repository.git.root)
    return Facts(look_up=partial(look_up, repository, own))  # unlike a lambda, this can be pickled


def look_up(repository: Repository, own_files: Collection[str], question: Question, subject: str) -> str:
    answers: Mapping[Question, Callable[[Repository, str], str]] = {
        "exists": _exists,
        "near": _near,
        "slip": _slip,
        "lacks script": _lacks_script,
        "near script": _near_script,
        "lock file": lock_file,
        "barrel": barrel,
        "busy": partial(_busy, own_files),
        "shallow": lambda repository, _: "yes" if is_shallow(repository.git) else "",
    }
    return answers[question](repository, subject)


def _exists(repository: Repository, entry: str) -> str:
    found = patterns(entry)
    if not found or any(pattern.outside for pattern in found):
        return ""
    for pattern in found:
        stem = "/".join(pattern.stem)
        if pattern.text in repository.files or (pattern.kind != "glob" and repository.exists(stem)):
            continue
        # The literal parts rule out nearly every file, and are quick to look for.
        parts = max(re.split(r"\[.*?\]|[*?/]", "/".join(pattern.segments)), key=len)
        candidates = (path for path in repository.files if path.startswith(stem) and parts in path)
        if pattern.kind != "glob" or not any(map(covering({pattern: entry}), candidates)):
            return "no"
    return "yes"


def _closest(name: str, candidates: Collection[str], most_slips: int) -> str:
    found = process.extractOne(
        name, list(candidates), scorer=OSA.distance, processor=str.lower, score_cutoff=most_slips
    )
    return found[0] if found else ""


def _neighbours(repository: Repository, path: str) -> list[str]:
    """A slip lies in the name or in the folders, and seldom in both."""
    folder, name = posixpath.split(path)
    return [*repository.by_folder.get(folder, ()), *repository.by_name.get(name.lower(), ())]


def _near(repository: Repository, path: str) -> str:
    namesakes = repository.by_name.get(posixpath.basename(path).lower(), ())
    slips = min(3, len(posixpath.basename(path)) // 4)
    return _closest(path, _neighbours(repository, path), slips) or (namesakes[0] if len(namesakes) == 1 else "")


def _slip(repository: Repository, path: str) -> str:
    near = "" if path in repository.files else _closest(path, _neighbours(repository, path), 1)
    if not near or repository.exists(path):
        return ""
    if path.lower() == near.lower():
        return near
    words = zip_longest(re.split("[/.]", path), re.split("[/.]", near), fillvalue="")
    ours, theirs = next((pair for pair in words if pair[0] != pair[1]), (path, near))
    # `step2.py` beside `step1.py`, and `de.json` beside `da.json`, are new files and no slips.
    is_next_in_a_row = re.sub(r"\d+", "", ours) == re.sub(r"\d+", "", theirs) or re.search(r"[_-].$", ours)
    is_long_or_swapped = min(len(ours), len(theirs)) >= 4 or sorted(ours) == sorted(theirs)
    return near if is_long_or_swapped and not is_next_in_a_row else ""


def _lacks_script(repository: Repository, call: str) -> str:
    runner, name, folder = call.split(" ", 2)
    file, names = scripts_in(repository, runner, folder)
    is_file_target = runner == "make" and ("." in name or repository.exists(posixpath.join(folder, name)))
    return "" if names is None or name in names or is_file_target else file


def _near_script(repository: Repository, call: str) -> str:
    runner, name, folder = call.split(" ", 2)
    return _closest(name, scripts_in(repository, runner, folder).names or (), min(2, len(name) // 3))


def lock_file(repository: Repository, manifest: str) -> str:
    return nearest_above(manifest, LOCK_FILES.get(posixpath.basename(manifest), ()), repository.files)


def barrel(repository: Repository, path: str) -> str:
    folder, ending = posixpath.dirname(path), posixpath.splitext(path)[1]
    barrels = (posixpath.join(folder, name) for name in BARRELS.get(ending, ()))
    found = next((each for each in barrels if each in repository.files), "")
    if not found or path in repository.files or _IS_TEST.search(path):
        return ""
    beside = (each for each in repository.by_folder[folder] if each != found and not _IS_TEST.search(each))
    modules = [stem_of(each) for each in beside if BARRELS.get(posixpath.splitext(each)[1]) == BARRELS[ending]]
    words = set(re.findall(r"[\w-]+", repository.text(found)))
    listed = sum(module.partition(".")[0] in words for module in modules)
    return found if listed and listed >= _LISTED_SHARE * len(modules) else ""


def _busy(own_files: Collection[str], repository: Repository, _: str) -> str:
    commits = repository.commits()
    uses = Counter(path for commit in commits for path in commit.paths if path in repository.files)
    own = tuple(f"{path}/" for path in own_files)
    busy = [
        f"{path} {times} {len(commits)}"
        for path, times in uses.most_common(50)
        if times >= max(_FEWEST_BUSY, _BUSY_SHARE * len(commits)) and not f"{path}/".startswith(own)
    ]
    return "\0".join(busy[:_MOST_BUSY])
