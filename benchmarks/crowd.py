"""People at a review, who speak Streamlit's websocket protocol: a browser for each would use up the machine."""

import asyncio
import json
import random
import time
from collections.abc import Callable
from contextlib import suppress

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

PAUSE_SECONDS = 3
TABS = ("Graph", "Findings", "Five questions", "Parallelism", "Review")
TASKS = [f"t{at}" for at in range(300)]  # the ids in the review
_PATIENCE_SECONDS = 30


class Person:
    """Sends what a browser would: the state of its widgets with each action, and a poll at each fragment's interval."""

    def __init__(self, line: ClientConnection, query: str, number: int) -> None:
        self._line, self._query, self._random = line, query, random.Random(number)
        self._name = f"Reviewer {number}"
        self._states: dict[str, WidgetState] = {}
        self._drawn: dict[str, object] = {}  # the widgets of the last whole run, by key
        self._polls: dict[str, asyncio.Task[None]] = {}
        self._ran = asyncio.Condition()

    async def listen(self) -> None:
        drawing: dict[str, object] = {}
        async for data in self._line:
            message = ForwardMsg.FromString(data)
            kind, delta = message.WhichOneof("type"), message.delta
            if kind == "new_session" and not message.metadata.run.fragment_ids:
                self.stop_polling()  # as a browser does when a whole run starts
            elif kind == "auto_rerun" and (fragment := message.auto_rerun.fragment_id) not in self._polls:
                self._polls[fragment] = asyncio.create_task(self._poll(fragment, message.auto_rerun.interval))
            elif kind == "delta":
                element = delta.new_element.WhichOneof("type")
                if element == "exception":
                    raise RuntimeError("The page failed.")
                widget = getattr(delta.new_element, element) if element else delta.add_block.tab_container
                if id := getattr(widget, "id", ""):
                    drawing[id.split("-", 2)[-1]] = widget
            elif kind == "script_finished":
                if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                    async with self._ran:
                        self._drawn = drawing
                        self._ran.notify_all()
                drawing = {}

    async def _poll(self, fragment: str, interval: float) -> None:
        while True:
            await asyncio.sleep(interval)
            await self._send(fragment_id=fragment, is_auto_rerun=True)

    async def _send(self, *clicks: WidgetState, **options: object) -> None:
        widgets = {"widgets": [*self._states.values(), *clicks]}
        request = BackMsg(rerun_script={"query_string": self._query, "widget_states": widgets, **options})
        await self._line.send(request.SerializeToString())

    async def _run_until(self, shown: Callable[[], object], *clicks: WidgetState) -> None:
        """An action ends when a whole run has ended with its effect on the page."""
        await self._send(*clicks)
        async with asyncio.timeout(_PATIENCE_SECONDS), self._ran:
            await self._ran.wait_for(shown)

    def _enter(self, key: str, **value: str) -> None:
        self._states[key] = WidgetState(id=self._drawn[key].id, **value)

    def _kept(self) -> dict[str, str]:
        return json.loads(self._drawn["browser"].json)

    def _place(self) -> dict[str, str]:
        return json.loads(self._kept()["place"])

    async def arrive(self) -> None:
        await self._run_until(lambda: self._drawn)
        greeting = {"token": self._kept()["token"], "number": 1, "query": f"?{self._query}", "fragment": ""}
        self._enter("browser", json_value=json.dumps({"greeting": greeting}))
        await self._run_until(lambda: "place" in self._kept())

    async def _switch_tab(self) -> None:
        tab = self._random.choice([tab for tab in (*TABS, "Graph", "Review") if tab != self._place()["tab"]])
        self._states = {"browser": self._states["browser"]}  # the others leave the page with their tab
        self._enter("tab", string_value=tab)
        await self._run_until(lambda: self._place()["tab"] == tab)

    async def _select_task(self) -> None:
        id = self._random.choice([id for id in TASKS if id != self._place()["task"]])
        self._enter("wg-find", string_value=id)
        await self._run_until(lambda: self._place()["task"] == id)

    async def _comment(self) -> None:
        box = next(key for key in self._drawn if key.startswith("thread-text"))
        self._enter("name-tab", string_value=self._name)
        self._enter("about", string_value=self._random.choice(self._drawn["about"].options))
        self._enter(box, string_value="Does this task need to wait for the one before it?")
        click = WidgetState(id=self._drawn["thread-Comment"].id, trigger_value=True)
        await self._run_until(lambda: box not in self._drawn, click)  # a new box means that it was stored

    async def act(self, seconds: float) -> list[float]:
        """How long each action took."""
        taken, end = [], time.monotonic() + seconds
        await asyncio.sleep(self._random.uniform(0, PAUSE_SECONDS))
        while (start := time.monotonic()) < end:
            own = {"Graph": self._select_task, "Review": self._comment}.get(self._place()["tab"])
            with suppress(TimeoutError):  # it counts as a very slow action
                await (own if own and self._random.random() < 0.6 else self._switch_tab)()
            taken.append(time.monotonic() - start)
            await asyncio.sleep(PAUSE_SECONDS - taken[-1])
        return taken

    def stop_polling(self) -> None:
        while self._polls:
            self._polls.popitem()[1].cancel()


async def gather(port: int, review: str, people: int, seconds: float, on_start: Callable[[], None]) -> list[float]:
    """The seconds that each action took, of all the people. They start to act once all have arrived."""
    arrived = asyncio.Barrier(people)

    async def attend(number: int) -> list[float]:
        address = f"ws://localhost:{port}/_stcore/stream"
        async with connect(address, max_size=None, proxy=None) as line, asyncio.TaskGroup() as group:
            person = Person(line, f"review={review}", number)
            listening = group.create_task(person.listen())
            try:
                await person.arrive()
                if await arrived.wait() == 0:
                    on_start()
                return await person.act(seconds)
            finally:
                listening.cancel()
                person.stop_polling()

    return [each for taken in await asyncio.gather(*map(attend, range(people))) for each in taken]
