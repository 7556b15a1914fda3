"""Finding, reading and writing topic files."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from hashlib import blake2b
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

import tomli_w

from focuscrawl.config import values
from focuscrawl.config.names import topic_name
from focuscrawl.config.options import OPTION_NAMES, Options, resolve_options
from focuscrawl.config.stored import PAGE_FIELDS, page_to_data, pages_from_data
from focuscrawl.config.topic import Plan, PositionWeights, Subtopic, Topic
from focuscrawl.errors import BadInput, as_bad_input
from focuscrawl.parsing.language import detect_language
from focuscrawl.parsing.user_files.text import is_file, is_folder, local_path, read_text
from focuscrawl.records import Page

LOCAL_MODELS = Path("models")
_TOPIC_KEYS = (
    "title",
    "description",
    "keywords",
    "not_about",
    "queries",
    "example_texts",
    "counterexample_texts",
    "subtopics",
    "weights",
)
_KEYS = (*_TOPIC_KEYS, *OPTION_NAMES, "crawl_dir")
_POSITIONS = tuple(field.name for field in fields(PositionWeights))
_SETTINGS_SUFFIXES = (".txt", ".yaml", ".yml", ".json", ".ini", ".cfg")


@dataclass(frozen=True)
class TopicFile:
    """A file whose syntax and keys are right. The files that it names are read only by `options`."""

    source: Traversable
    table: Mapping[str, Any]
    topic: Topic
    digest: str

    @property
    def crawl_dir(self) -> str:
        with _blaming(self.source):
            return values.text("crawl_dir", self.table.get("crawl_dir", ""))

    @property
    def max_pages(self) -> int:
        with _blaming(self.source):
            return values.count("max_pages", self.table.get("max_pages", Plan.max_pages))

    def options(self, *, without: frozenset[str] = frozenset()) -> Options:
        given = {name: value for name, value in self.table.items() if name not in without and value != ""}
        with _blaming(self.source):
            if isinstance(self.source, Path):
                return resolve_options(given, self.source.parent)
            with TemporaryDirectory() as unpacked:  # the topic is in a zipped egg
                _copy(_shipped_models(), Path(unpacked))
                return resolve_options(given, Path(unpacked))


def is_topic_path(value: str) -> bool:
    """Whether a `topic` argument is meant as a path, present or not. `TCP/IP` and `node.js` are words."""
    if value.lower().endswith(".toml") or re.match(r"(\.{0,2}|~|[A-Za-z]:)[/\\]", value):
        return True
    if "/" in value:
        return is_folder(local_path(value.rpartition("/")[0]))
    return value.lower().endswith(_SETTINGS_SUFFIXES) and is_file(local_path(value))


def find_topic_file(value: str) -> Traversable | None:
    """The file that a `topic` argument names, or None if it is free words."""
    if not is_topic_path(value):
        return named_topics().get(topic_name(value))
    path = local_path(value)
    if not is_file(path):
        name = name_of(path)
        hint = f" For the topic of that name in models/, give topic={name}." if name in named_topics() else ""
        raise BadInput(f"There is no topic file {value}.{hint}")
    return path


def named_topics() -> dict[str, Traversable]:
    """The shipped topics, and over them those in `models/` of the working folder."""
    return {
        name_of(file): file
        for folder in (_shipped_models(), LOCAL_MODELS)
        if folder.is_dir()
        for file in sorted(folder.iterdir(), key=lambda file: file.name)
        if file.name.lower().endswith(".toml") and not file.name.startswith(".") and file.is_file()
    }


def _shipped_models() -> Traversable:
    # A build puts models/ inside the package. In a clone it lies beside it.
    inside = resources.files("focuscrawl") / "models"
    return inside if inside.is_dir() else Path(__file__).parents[2] / "models"


def _copy(folder: Traversable, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for item in folder.iterdir():
        if item.is_dir():
            _copy(item, target / item.name)
        else:
            (target / item.name).write_bytes(item.read_bytes())


def name_of(source: Traversable) -> str:
    return topic_name(PurePath(source.name).stem)


def load_topic_file(source: Traversable) -> TopicFile:
    text = read_text(source, "topic file")
    with _blaming(source):
        table = values.table("the file", _parse(text), _KEYS)
        return TopicFile(source, table, _topic(source, table), blake2b(text.encode(), digest_size=8).hexdigest())


@contextmanager
def _blaming(source: Traversable) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"Topic file {source}: {error}") from error


def _parse(text: str) -> dict[str, Any]:
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise BadInput("It is not valid TOML: it is nested too deeply.") from None
    except ValueError as error:
        raise BadInput(f"It is not valid TOML: {error}.{_syntax_hint(text, str(error))}") from None
    if not table:
        raise BadInput('It is empty. It needs at least a line such as title = "pottery".')
    if "topic" in table:
        raise BadInput("Unknown key 'topic'. The topic's words go in 'title', and its other keys at the top level.")
    return table


def _syntax_hint(text: str, message: str) -> str:
    position = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(position[1]) - 1] if position else ""
    if re.search("[“”„‘’]", line):
        return " That line has typographic quotes; use straight ones."
    if re.search(r"[^\S \t]", line):
        return " That line has a no-break or other unusual space; use ordinary ones."
    if line.startswith("```"):
        return " Remove the ``` lines."
    if "\\" in line:
        return " Write a path with / or within 'single quotes'."
    if re.search(r"=\s*\d+,\d", line):
        return " Write numbers with a decimal point and no commas."
    if re.search(r"=\s*[^\W\d]", line):
        return " Text needs quotes, and true and false are lower case."
    return ""


def _topic(source: Traversable, table: Mapping[str, Any]) -> Topic:
    name = name_of(source)
    if not name.strip("-"):
        raise BadInput("The file's name is the topic's name, so it needs a letter or a digit.")
    return Topic(
        name=name,
        words=values.text("title", table.get("title", "")) or name.replace("-", " ").strip(),
        description=values.text("description", table.get("description", "")),
        keywords=tuple(values.phrases("keywords", table.get("keywords", []))),
        not_about=tuple(values.phrases("not_about", table.get("not_about", []))),
        queries=tuple(values.texts("queries", table.get("queries", []))),
        examples=_pages("example_texts", table.get("example_texts", [])),
        counterexamples=_pages("counterexample_texts", table.get("counterexample_texts", [])),
        subtopics=_subtopics(table.get("subtopics", [])),
        weights=_weights(table.get("weights", {})),
    )


def _inner_table(name: str, value: object, keys: tuple[str, ...]) -> dict[str, Any]:
    # In TOML a key written at the end of a file belongs to the last table, which is easy to overlook.
    if isinstance(value, dict) and (strays := [key for key in value if key in _KEYS and key not in keys]):
        raise BadInput(f"{strays[0]!r} stands inside {name}. Move it above the first [table] of the file.")
    return values.table(name, value, keys)


def _pages(name: str, value: object) -> tuple[Page, ...]:
    pages = []
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, str | dict):
            raise values.wrong(name, "a list of texts, or of tables with a title and a text", item)
        table = {"text": item} if isinstance(item, str) else _inner_table(name, item, PAGE_FIELDS)
        page = {key: values.text(f"{name}.{key}", text) for key, text in table.items()}
        pages.append(page | {"language": page.get("language") or detect_language(page.get("text", ""))})
    return pages_from_data(page for page in pages if page.get("text") or page.get("title"))


def _subtopics(value: object) -> tuple[Subtopic, ...]:
    if isinstance(value, dict):
        found = [_subtopic(item, name) for name, item in value.items()]
    elif isinstance(value, list):
        found = [_subtopic({}, item) if isinstance(item, str) else _subtopic(item, "") for item in value]
    else:
        raise values.wrong("subtopics", "tables such as [subtopics.glazes]", value)
    names = [subtopic.name for subtopic in found]
    if twice := [name for name in names if names.count(name) > 1]:
        raise BadInput(f"The subtopic {twice[0]!r} stands twice.")
    return tuple(found)


def _subtopic(item: object, name: str) -> Subtopic:
    if not isinstance(item, dict) and name in OPTION_NAMES:
        raise BadInput(f"{name!r} stands inside subtopics. Move it above the first [table] of the file.")
    if isinstance(item, str | list):
        item = {"description" if isinstance(item, str) else "keywords": item}
    where = f"subtopics.{name}" if name else "subtopics"
    table = _inner_table(where, item, ("name", "description", "keywords"))
    if not (name := values.text(f"{where}.name", table.get("name", name))):
        raise BadInput("Each subtopic needs a name.")
    return Subtopic(
        name=name,
        description=values.text(f"{where}.description", table.get("description", "")),
        keywords=tuple(values.phrases(f"{where}.keywords", table.get("keywords", []))),
    )


def _weights(value: object) -> PositionWeights:
    table = _inner_table("weights", value, _POSITIONS)
    weights = PositionWeights(**{key: values.weight(f"weights.{key}", item) for key, item in table.items()})
    if not any(asdict(weights).values()):
        raise BadInput("At least one of the weights must be above 0.")
    return weights


def write_topic_file(path: Path, topic: Topic, options: Mapping[str, object] | None = None) -> None:
    """Write the file whole or not at all. `options` are further keys, such as `seeds` or `threshold`."""
    table = {
        "title": topic.words,
        "description": topic.description,
        "keywords": topic.keywords,
        "not_about": topic.not_about,
        "queries": topic.queries,
        **(options or {}),
        "weights": asdict(topic.weights) if topic.weights != PositionWeights() else (),
        "subtopics": [asdict(subtopic) for subtopic in topic.subtopics],
        "example_texts": [page_to_data(page) for page in topic.examples],
        "counterexample_texts": [page_to_data(page) for page in topic.counterexamples],
    }
    text = tomli_w.dumps({key: value for key, value in table.items() if value not in ("", (), [])})
    draft = path.with_name(f".{path.name}.draft")
    with as_bad_input(f"Cannot write the topic file {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_text(text, encoding="utf-8", errors="replace")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
