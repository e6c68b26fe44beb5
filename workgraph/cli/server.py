"""The `serve` command."""

import json
import os
import sys
from pathlib import Path

import click

from workgraph import api, formats
from workgraph.cli import console, verifying
from workgraph.cli.console import tell

_LAUNCHER = Path(__file__).parents[1] / "ui" / "launcher" / "app.py"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_EVERY_INTERFACE = ("0.0.0.0", "::")


@click.command()
@click.argument("path", metavar="[PLAN]", required=False)
@click.option("--host", default="localhost", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next that is free]")
@console.tag_option
@console.from_option
@click.option("--repo", metavar="DIR", help=console.REPO_HELP)
@verifying.base_option
@verifying.task_option
def serve(
    path: str | None,
    host: str,
    port: int | None,
    tag: str | None,
    source_format: str | None,
    repo: str | None,
    base: str | None,
    branches: dict[str, str],
) -> None:
    """Open the dashboard, with PLAN in it if one is given.

    With --repo, PLAN is held to that repository, and the Progress tab follows the work in its branches.
    """
    import runpy
    import tempfile

    from workgraph.repository.git import open_repository

    if repo and not path:
        raise click.UsageError("--repo needs the PLAN to hold to it.")
    if (base or branches) and not repo:
        raise click.UsageError("--base and --task need --repo.")
    options = streamlit_options(host, port)
    os.environ.pop("WORKGRAPH_REPOSITORY", None)
    os.environ.pop("WORKGRAPH_SAVE", None)
    if path not in (None, "-") and is_private(host):
        os.environ["WORKGRAPH_SAVE"] = "1"  # the page may then write to the plan's files
    with tempfile.TemporaryDirectory() as folder:
        if path == "-":
            path = str(Path(folder, "stdin"))
            Path(path).write_bytes(console.input_files("-")["stdin"])
        if path:
            plan = formats.load(path, tag, source_format)  # to fail here, where the user is looking
            if repo:
                with console.working("Reading the repository"):
                    api.verify(plan, repo, base=base, branches=branches)
                os.environ["WORKGRAPH_REPOSITORY"] = json.dumps([str(open_repository(repo).root), base, branches])
            os.environ.update(
                WORKGRAPH_PLAN=str(Path(path).absolute()), WORKGRAPH_TAG=tag or "", WORKGRAPH_FORMAT=source_format or ""
            )
        sys.argv = ["streamlit", "run", str(_LAUNCHER), *options]
        runpy.run_module("streamlit", run_name="__main__")


def is_private(host: str) -> bool:
    """Whether only this machine can reach the page. A public address means that a proxy passes others on."""
    from workgraph.sharing import addresses

    return host in _LOOPBACK and not addresses.public_url()


def streamlit_options(host: str, port: int | None) -> list[str]:
    """The page answers only to this machine's own names for itself, and to the name of its public address."""
    from urllib.parse import urlsplit

    from workgraph.sharing import addresses

    public = addresses.public_url()
    hosts = [*_LOOPBACK, *([] if host in _EVERY_INTERFACE else [host])]
    options = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    if public:
        hosts.append(addresses.host_name(public))
        options.append(f"--server.baseUrlPath={urlsplit(public).path.strip('/')}")
    elif host in _EVERY_INTERFACE:
        tell(f"Others cannot connect until {addresses.PUBLIC_URL} names the address that they will use.")
    if public or host not in _EVERY_INTERFACE:
        options.append(f"--browser.serverAddress={hosts[-1]}")  # the address that is printed and opened
    return [*options, *(f"--server.allowedHosts={name}" for name in dict.fromkeys(hosts))]
