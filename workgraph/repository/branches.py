"""A repository's branches and worktrees, each with a commit that holds all of its work, committed or not."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from workgraph.errors import ReadError
from workgraph.repository.git import Git, open_repository
from workgraph.wording import quote

_USUAL_BASES = ("main", "master", "trunk", "develop")


class Branch(NamedTuple):
    """A branch, a worktree with a detached head, or any commit that the user named."""

    name: str
    tip: str
    ref: str = ""  # its full name, if it is a branch
    worktree: Path | None = None
    uncommitted: Sequence[str] = ()  # once it is `with_uncommitted`

    @property
    def is_remote(self) -> bool:
        return self.ref.startswith("refs/remotes/")

    @property
    def local_name(self) -> str:
        """`main`, for `origin/main` too."""
        return self.name.partition("/")[2] if self.is_remote else self.name

    @property
    def folder_name(self) -> str:
        """Of an added worktree. The first one is called after the project, and not after a task."""
        return self.worktree.name if self.worktree and _is_added(self.worktree) else ""


def _is_added(worktree: Path) -> bool:
    return (worktree / ".git").is_file()


def list_branches(git: Git) -> list[Branch]:
    """Local ones, then remote ones, then detached worktrees."""
    trees = list(_worktrees(git))
    folders = {tree.ref: tree.worktree for tree in trees if tree.ref}
    listed = git.run("for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes")
    rows = (line.split(" ") for line in listed.split("\n")[:-1])
    branches = [Branch(ref.split("/", 2)[2], tip, ref, folders.get(ref)) for tip, ref, target in rows if not target]
    return branches + [tree for tree in trees if not tree.ref]


def _worktrees(git: Git) -> Iterator[Branch]:
    for block in git.run("worktree", "list", "--porcelain", "-z").split("\0\0")[:-1]:
        facts = dict(line.partition(" ")[::2] for line in block.split("\0"))
        folder = Path(facts["worktree"])
        if facts.get("HEAD", "").strip("0") and (folder / ".git").exists():
            name = folder.name if _is_added(folder) else facts["HEAD"][:7]
            yield Branch(name, facts["HEAD"], facts.get("branch", ""), folder)


def named(git: Git, branches: Sequence[Branch], name: str) -> Branch:
    """By a branch's name, a worktree's folder, or anything that git takes for a commit. Raises ReadError."""
    folder = git.root if name == "HEAD" else Path(name).resolve()
    found = [each for each in branches if name in (each.name, each.ref)] or [
        each for each in branches if each.worktree == folder
    ]
    if found:
        return found[0]
    if tip := git.commit(name):
        return Branch(name, tip)
    raise ReadError(f"The repository has no branch, worktree or commit called {quote(name)}.")


def usual_base(git: Git, branches: Sequence[Branch]) -> Branch:
    """A branch with a usual name, and first the one that the remote calls its main one. Raises ReadError."""
    default = git.run("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD", may_fail=True)
    default = default.strip().removeprefix("origin/")
    # In the clone of a local folder, the default is whichever branch was checked out there.
    names = [default, *_USUAL_BASES] if default in _USUAL_BASES else ["main", "master", default, *_USUAL_BASES]
    by_name = {branch.name: branch for branch in reversed(branches) if branch.ref}
    for name in names:
        local, remote = by_name.get(name), by_name.get(f"origin/{name}")
        if local and remote and local.tip != remote.tip and not git.run("rev-list", "-1", local.tip, f"^{remote.tip}"):
            return remote  # the local one lags behind, and work may have started from what it lacks
        if base := local or remote:
            return base
    if len(by_name) == 1:
        return next(iter(by_name.values()))
    raise ReadError("No branch here is called main or master. Name the one that work is merged into with --base.")


def with_uncommitted(git: Git, branch: Branch, branches: Sequence[Branch]) -> Branch:
    """With a commit on top, made in the scratch folder, of whatever differs in its worktree."""
    if branch.worktree is None:
        return branch
    tree = git.at(branch.worktree)
    worktrees = {each.worktree for each in branches}
    changed = [path for path in uncommitted(tree) if tree.root / path not in worktrees]
    if not changed:
        return branch
    files = [path for path in changed if not path.endswith("/")]  # git lists another repository as a folder
    with tempfile.TemporaryDirectory() as folder:
        index = tree.having(GIT_INDEX_FILE=str(Path(folder, "index")))
        index.run("read-tree", branch.tip)
        paths = "".join(f"{path}\0" for path in files)
        index.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", input=paths)
        snapshot = index.run("write-tree").strip()
    parents = ["-p", branch.tip]
    if merging := tree.commit("MERGE_HEAD"):  # what an unfinished merge brings in is not this branch's work
        parents += ["-p", merging]
        brought = set(tree.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", branch.tip, merging))
        changed = [path for path in changed if path not in brought]
    tip = tree.run("commit-tree", "--no-gpg-sign", *parents, "-m", "", snapshot).strip()
    return branch._replace(tip=tip, uncommitted=[path.removesuffix("/") for path in changed])


def uncommitted(tree: Git, depth: int = 5) -> list[str]:
    """Left to itself, git would look into each submodule under that submodule's own configuration."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
    paths = [entry[3:] for entry in tree.names("status", *options)]
    if depth and (tree.root / ".gitmodules").exists():
        links = (
            entry.partition("\t")[2] for entry in tree.names("ls-files", "--stage", "-z") if entry.startswith("160000")
        )
        present = (path for path in links if (tree.root / path / ".git").exists())
        paths += (path for path in present if uncommitted(open_repository(tree.root / path), depth - 1))
    return list(dict.fromkeys(paths))


def stamp(git: Git) -> int:
    """Differs once a branch has moved, or a file in a worktree has changed. Far cheaper than `verify`."""
    branches = list_branches(git)
    trees = [git.at(branch.worktree) for branch in branches if branch.worktree]
    files = [tree.root / path for tree in trees for path in uncommitted(tree)]
    return hash((tuple(branches), tuple((file, file.exists() and file.stat().st_mtime_ns) for file in files)))
