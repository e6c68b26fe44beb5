"""A plan's source and options, as bytes and as the fragment of a link.

Version 1 of the fragment is `v1.` and then, in URL-safe Base64, the gzip of one MessagePack array:
`[{file name: text}, choice, whole plan, agents]`. Version 2 adds the format as a fifth element, and the facts from a
repository, `{question: answer}`, as a sixth. It is written only for a plan that has either, so that older releases open
all other links. People hold these: never change a version.
"""

import base64
import re
import zlib
from typing import Annotated, NamedTuple

import msgspec

from workgraph.errors import LimitError, ReadError
from workgraph.limits import INPUT_BYTES, PATHS, WORKERS, Limit
from workgraph.model import Source

CHAT_LENGTH = 4_000  # characters; chats refuse, split or cut a link that is much longer
FILES = Limit(100_000, "100,000 files in one shared plan")
FACT_LENGTH = Limit(2_000, "2,000 characters in one fact from a repository")  # many findings may repeat one

_GZIP = 31  # zlib's name for it; unlike zlib's own checksum, its CRC is dependable on short texts
_FRAGMENT = re.compile(r"v([0-9]{1,6})\.([A-Za-z0-9_-]*)")
_ASK_AGAIN = "Copy the whole link again, or ask its sender for a review link, which is short."
_DAMAGED = f"This link is damaged. {_ASK_AGAIN}"


class _Packed(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    """Text goes as bytes, because MessagePack's strings cannot hold a lone surrogate."""

    files: Annotated[dict[bytes, bytes], msgspec.Meta(max_length=FILES.most)]
    choice: bytes | None
    whole_plan: bool
    agents: Annotated[int, msgspec.Meta(ge=1, le=WORKERS.most)] | None
    format: str | None = None
    facts: Annotated[
        dict[bytes, Annotated[str, msgspec.Meta(max_length=FACT_LENGTH.most)]], msgspec.Meta(max_length=PATHS.most)
    ] = msgspec.field(default_factory=dict)


class Snapshot(NamedTuple):
    """What is shared, by either kind of link."""

    source: Source
    whole_plan: bool = False
    agents: int | None = None


class LinkError(ReadError):
    """A link cannot be opened, or an address cannot be the base of one."""


def encode(snapshot: Snapshot) -> str:
    """The fragment, without its `#`. Raises `LimitError` rather than make one that would not open."""
    packed = pack(snapshot)
    INPUT_BYTES.enforce(len(packed))
    # The spare byte makes the link end in a letter: chats leave a final "_" or "-" out of a link.
    text = base64.urlsafe_b64encode(zlib.compress(packed, wbits=_GZIP) + b"\0").decode().rstrip("=")
    return f"v{2 if snapshot.source.format or snapshot.source.facts else 1}.{text}"


def is_snapshot(fragment: str) -> bool:
    """Whether a fragment claims to be a snapshot, of any version, unlike the anchor of a heading."""
    return _FRAGMENT.match(fragment.removeprefix("#")) is not None


def decode(fragment: str) -> Snapshot:
    """Raises `LinkError`. Line breaks from an e-mail, and punctuation after the link, do no harm."""
    try:
        INPUT_BYTES.enforce(len(fragment) / 1.5)  # Base64 adds a third
        for gap in ("#", " ", "\r", "\n", "%20", "%0D", "%0A"):
            fragment = fragment.replace(gap, "")
        match = _FRAGMENT.match(fragment)
        if not match:
            raise LinkError(f"This link holds no plan. {_ASK_AGAIN}")
        if int(match[1]) > 2:
            raise LinkError("This link was made by a newer release of workgraph. Upgrade workgraph to open it.")
        return unpack(_inflate(match[2]))
    except LimitError as error:
        raise LinkError(f"The plan in this link is past the limit of {INPUT_BYTES.name}.") from error
    except (zlib.error, msgspec.DecodeError, UnicodeError) as error:
        raise LinkError(_DAMAGED) from error


def _inflate(text: str) -> bytes:
    whole = text[:-1] if len(text) % 4 == 1 else text  # one character alone makes no byte
    inflater = zlib.decompressobj(_GZIP)
    packed = inflater.decompress(base64.urlsafe_b64decode(whole + "=="), INPUT_BYTES.most + 1)
    INPUT_BYTES.enforce(len(packed))
    if not inflater.eof:
        raise LinkError(f"This link is cut short or damaged. {_ASK_AGAIN}")
    return packed


def pack(snapshot: Snapshot) -> bytes:
    source, whole_plan, agents = snapshot
    files, choice = source.files, None if source.choice is None else to_bytes(source.choice)
    FILES.enforce(len(files))
    if agents is not None and not 1 <= agents <= WORKERS.most:
        raise LimitError(f"The number of agents must be from 1 to {WORKERS.most:,}.")
    encoded = {to_bytes(name): to_bytes(text) for name, text in files.items()}
    facts = {to_bytes(question): to_bytes(answer).decode(errors="replace") for question, answer in source.facts}
    PATHS.enforce(len(facts))
    FACT_LENGTH.enforce(max(map(len, facts.values()), default=0))
    additions = [source.format, facts] if facts else filter(None, [source.format])
    return msgspec.msgpack.encode([encoded, choice, whole_plan, agents, *additions])


def unpack(packed: bytes) -> Snapshot:
    read = msgspec.msgpack.decode(packed, type=_Packed)
    files = {to_text(name): to_text(text) for name, text in read.files.items()}
    choice = None if read.choice is None else to_text(read.choice)
    facts = tuple((to_text(question), answer) for question, answer in read.facts.items())
    return Snapshot(Source(files, choice, read.format, facts=facts), read.whole_plan, read.agents)


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def to_text(encoded: bytes) -> str:
    return encoded.decode(errors="surrogatepass")
