"""Which commits still stand, and which a later one has undone."""

from collections.abc import Callable, Mapping

from workgraph.graph import members, union
from workgraph.lazy import regex
from workgraph.repository.history import Change, History

# As `git revert` words it. For a merge it adds the parent that is kept.
_REVERTS = regex(r"(?m)^This reverts commit (\w{7,})(?:.*, reversing\schanges made to (\w{7,}))?")
_REVERTED_SUBJECT = regex(r'Revert "(.+)"')
_PULL_REQUEST = regex(r" \(#\d+\)$")


class Reverts:
    """A revert is known by its message. One of the `suspects` is also known by putting files back as they were."""

    def __init__(self, history: History, suspects: int, changes: Callable[[int], Mapping[str, Change]]) -> None:
        self._history, self._changes = history, changes
        history.load_changes(suspects)
        found = ((number, self._named_by(number)) for number in reversed(range(len(history.ids))))
        found = ((number, named or (suspects >> number & 1 and self._put_back_by(number))) for number, named in found)
        self._undoing = {number: commits for number, commits in found if commits}  # the latest first

    def standing(self, commits: int) -> int:
        """Less those that another of them has undone. A revert that is itself reverted undoes nothing."""
        for number, undone in self._undoing.items():
            if commits >> number & 1:
                commits &= ~undone
        return commits

    def standing_at(self, tip: str) -> int:
        return self.standing(self._history.reach(tip))

    def mere_reverts(self, commits: int) -> int:
        """Those of them that change no file but what they undo, or bring back."""
        return union(
            1 << number
            for number, undone in self._undoing.items()
            if commits >> number & 1 and self._changes(1 << number).keys() <= self._changes(undone).keys()
        )

    def _named_by(self, number: int) -> int:
        history = self._history
        subject, body = history.subjects[number], history.bodies[number]
        quoted = _REVERTED_SUBJECT.match(subject)
        # The message of a squash lists those of its commits, and a later one may have redone what one reverted.
        named = _REVERTS.findall(body) if quoted or not body.startswith("* ") else []
        if not quoted and not named:
            return 0
        earlier = list(members(history.behind(history.parents[number])))
        targets = [(each, kept) for id, kept in named for each in earlier if history.ids[each].startswith(id)]
        if quoted and not targets:  # the message was cut, or a rebase has changed the id
            spellings = ((each, history.subjects[each]) for each in earlier)
            targets = [(each, "") for each, said in spellings if quoted[1] in (said, _PULL_REQUEST.sub("", said))][-1:]
        return union(self._brought_by(target, kept) for target, kept in targets)

    def _brought_by(self, number: int, kept: str) -> int:
        """The commit, and for a merge all that came with it."""
        history, parents = self._history, self._history.parents[number]
        mainline = [each for each in parents if each is not None and history.ids[each].startswith(kept)]
        return history.behind([number]) & ~history.behind(mainline[:1] if kept else parents[:1])

    def _put_back_by(self, number: int) -> int:
        """The earlier commits of which this one is the exact opposite."""
        history, changes = self._history, self._changes(1 << number)
        earlier, undone = history.behind(history.parents[number]), 0
        for path, change in changes.items():
            for each in reversed(list(members(history.touching(path) & earlier))):
                undone |= 1 << each
                if history.changes_of(each)[path].old == change.new:
                    break
            else:
                return 0
        opposite = {path: Change(change.new, change.old) for path, change in changes.items()}
        return undone if opposite == self._changes(undone) else 0
