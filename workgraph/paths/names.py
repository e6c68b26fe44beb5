"""What a name alone tells about whether it is a file or a folder."""

import re

EXTENSIONS = frozenset(
    "c cc cfg cjs conf cpp cs csproj css csv dart ex exs go gradle h hpp html ini java js json jsx kt kts lock lua md "
    "mdx mjs php prisma proto ps1 py r rb rs scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml".split()
)
DOCUMENTS = frozenset("csv doc docx gif html jpeg jpg json md pdf png ppt pptx svg txt xls xlsx".split())
FOLDER_ENDINGS = frozenset(
    "d git io com org net dev app api core web ui client server common shared test tests bundle framework lproj "
    "xcodeproj xcworkspace xcassets imageset appiconset colorset".split()
)
_WELL_KNOWN_FILES = frozenset(
    "makefile gnumakefile dockerfile containerfile jenkinsfile vagrantfile procfile gemfile rakefile brewfile "
    "justfile pipfile podfile caddyfile tiltfile license licence copying notice readme changelog authors "
    "codeowners gradlew mvnw".split()
)
_DOT_FILE = r"\.(?:env.*|.*(?:rc|ignore|config|keep|-version|-versions)|git(?:attributes|modules)|htaccess|flake8)"


def is_wild(segment: str) -> bool:
    return "*" in segment or "?" in segment


def fixed_ends(segment: str) -> tuple[str, str]:
    """What stands before the first wildcard, and after the last. Both are all of a plain segment."""
    parts = segment.replace("?", "*").split("*")
    return parts[0], parts[-1]


def is_clearly_file(path: str) -> bool:
    """True of `a.py`, `*.[jt]s`, `.env` and `Makefile`, but not of `app-*`, `.github`, `Shop.Api` or `v1.2`."""
    name = path.rpartition("/")[2]
    stem, dot, ending = name.rpartition(".")
    if dot and ending in EXTENSIONS:
        return True
    if not stem:
        return name.lower() in _WELL_KNOWN_FILES or bool(dot and re.fullmatch(_DOT_FILE, name))
    if stem.lower() in _WELL_KNOWN_FILES or stem == ".env":
        return True
    if ending == "*":  # `*.test.*` are files, while `Shop.*` may be projects
        return is_wild(stem) or "." in stem
    if ending.isupper():
        return ending.lower() in EXTENSIONS | DOCUMENTS
    return ending.islower() and ending not in FOLDER_ENDINGS and (is_wild(ending) or "-" not in ending)
