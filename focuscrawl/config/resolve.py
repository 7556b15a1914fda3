"""From a run's arguments to its folder and its plan.

A value comes from the first of these that has it: this run's arguments, earlier runs' arguments, the topic file, the
default. The folder keeps the middle two apart, so that a topic file given anew does not undo an argument.
"""

import logging
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from focuscrawl.config.arguments import ARGUMENTS, given_arguments
from focuscrawl.config.names import topic_name
from focuscrawl.config.options import Options, make_plan, resolve_options
from focuscrawl.config.scope import Scope
from focuscrawl.config.stored import topic_from_data, topic_to_data
from focuscrawl.config.topic import Plan, Topic
from focuscrawl.config.topic_file import TopicFile, find_topic_file, is_topic_path, load_topic_file, name_of
from focuscrawl.config.values import refresh, table
from focuscrawl.errors import BadInput, as_bad_input
from focuscrawl.folder import (
    DATABASE_NAME,
    DEFAULT_ROOT,
    CrawlFolder,
    FolderInUse,
    crawl_folders,
    find_crawls,
    holds_crawl,
    only_crawl,
)
from focuscrawl.parsing.urls import key_of
from focuscrawl.parsing.user_files.text import local_path
from focuscrawl.parsing.wording import is_rewording

logger = logging.getLogger(__name__)

_FACT = "plan"
_TOPIC_PARTS = ("words", "description", "keywords", "not_about")
_NO_TOPIC = f"No topic is given. Pass topic=..., which is {ARGUMENTS['topic']}."


@dataclass(frozen=True)
class _Memory:
    """What a folder remembers, as JSON."""

    topic: dict[str, Any]
    file: str = ""  # where the topic came from; empty for free words
    digest: str = ""
    file_options: Options = field(default_factory=dict)
    arguments: Options = field(default_factory=dict)

    def plan(self) -> Plan:
        searching = {"search_seeds": False} if self.arguments.get("seeds") else {}
        return make_plan(topic_from_data(self.topic), self.file_options | self.arguments | searching)


def open_crawl(arguments: Mapping[str, str], *, shared: bool) -> tuple[CrawlFolder, Plan]:
    """Check everything, and only then claim the folder and have it remember the plan. The caller closes it."""
    run = _Run(given_arguments(arguments))
    if run.crawl_dir:
        root = local_path(run.crawl_dir)
    elif run.name:
        root = DEFAULT_ROOT / run.name
    elif crawl_folders(Path()) or find_crawls():
        root = only_crawl()
    else:
        raise BadInput(_NO_TOPIC)
    workers: list[Path] = []
    with suppress(OSError):  # claiming the folder says what is wrong with the path
        workers = [] if holds_crawl(root) else crawl_folders(root)
    if shared and run.name and (workers or not run.crawl_dir):
        return _open_first_free(run, (root / f"worker-{number}" for number in count(1)))
    return _open_first_free(run, workers) if workers and not run.name else _open(run, root)


def _open_first_free(run: "_Run", paths: Iterable[Path]) -> tuple[CrawlFolder, Plan]:
    for path in paths:
        with suppress(FolderInUse):
            return _open(run, path)
    raise FolderInUse("Every worker's folder is in use. To add a worker, give the topic.")


def named_topic(topic: str) -> tuple[Plan, TopicFile | None]:
    """A topic as it stands now, apart from any folder, and its file unless it is free words."""
    run = _Run(given_arguments({"topic": topic}))
    return run.fresh.plan(), run.file


def remembered_plan(folder: CrawlFolder) -> Plan:
    return _required_memory(folder).plan()


def remember(folder: CrawlFolder, **changes: object) -> Plan:
    """Change arguments, such as `threshold=0.6`, as if a run had given them. Returns the new plan."""
    names = tuple(name for name in ARGUMENTS if name not in ("topic", "crawl_dir", "max_pages", "refresh"))
    edit_plan(folder, table("the changes", changes, names))
    return remembered_plan(folder)


def edit_plan(folder: CrawlFolder, changes: Mapping[str, Any]) -> None:
    """Change arguments, and the topic's words and lists. Its name stays, as do its local documents."""
    arguments = {name: value for name, value in changes.items() if name not in _TOPIC_PARTS}
    with folder.db.transaction():
        memory = _required_memory(folder)
        options, before = resolve_options(arguments), memory.file_options | memory.arguments
        for name in options.keys() & before.keys() & {"examples", "counterexamples"}:
            options[name]["pages"] = before[name]["pages"]
        topic = memory.topic | {name: changes[name] for name in _TOPIC_PARTS if name in changes}
        memory = replace(memory, topic=topic, arguments=memory.arguments | options)
        _check_examples(memory.plan())
        folder.db.set_fact(_FACT, asdict(memory))


def copy_plan(source: CrawlFolder, target: CrawlFolder) -> None:
    """For a new worker of the same crawl."""
    target.db.set_fact(_FACT, asdict(_required_memory(source)))


def _memory_of(folder: CrawlFolder) -> _Memory | None:
    data = folder.db.fact(_FACT)
    return _Memory(**data) if data else None


def _required_memory(folder: CrawlFolder) -> _Memory:
    if memory := _memory_of(folder):
        return memory
    raise BadInput(f"{folder.path} has no topic yet. Start its crawl with one.")


def _open(run: "_Run", path: Path) -> tuple[CrawlFolder, Plan]:
    before = _look_into(path)
    memory = run.applied_to(before, path)
    folder = CrawlFolder.claim(path)
    try:
        with folder.db.transaction():
            if (now := _memory_of(folder)) != before:  # another process was quicker
                memory = run.applied_to(now, path)
            folder.db.set_fact(_FACT, asdict(memory))
            folder.db.set_fact("topic_name", memory.topic["name"])
        return folder, replace(memory.plan(), max_pages=run.max_pages, refresh=run.refresh)
    except BaseException:
        folder.close()
        raise


def _look_into(path: Path) -> _Memory | None:
    with as_bad_input(f"Cannot write to crawl_dir {path}"):
        if path.is_file():
            raise BadInput(f"crawl_dir {path} is a file, not a folder.")
        if not holds_crawl(path):
            return None
    if not (os.access(path, os.W_OK) and os.access(path / DATABASE_NAME, os.W_OK)):
        raise BadInput(f"Cannot write to crawl_dir {path}: it is read-only.")
    with CrawlFolder.open(path) as folder:
        return _memory_of(folder)


class _Run:
    """One run's arguments, checked as far as they can be without its folder."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self.words = " ".join(given.get("topic", "").split())
        self.by_path = is_topic_path(given.get("topic", ""))
        if self.words:
            check_words(self.words)
        self.source = find_topic_file(given["topic"]) if self.words else None
        self.name = name_of(self.source) if self.source else topic_name(self.words)
        self.options = resolve_options(given)
        self.file: TopicFile | None = None
        # A named topic that has been broken since need not stop a crawl that remembers it.
        self.file_error: BadInput | None = None
        try:
            self.file = load_topic_file(self.source) if self.source else None
        except BadInput as error:
            if self.by_path:
                raise
            self.file_error = error
        self.crawl_dir = given.get("crawl_dir") or (self.file.crawl_dir if self.file else "")
        if "\0" in self.crawl_dir:
            raise BadInput("crawl_dir holds a NUL character.")
        self.refresh = refresh("refresh", given.get("refresh", "0"))
        usual = 0 if self.refresh else self.file.max_pages if self.file else Plan.max_pages
        self.max_pages: int = self.options.pop("max_pages", usual)

    @cached_property
    def fresh(self) -> _Memory:
        """The topic as it stands now, whatever a folder remembers."""
        if self.file_error:
            raise self.file_error
        if not self.file:
            return _Memory(topic_to_data(Topic(name=self.name, words=self.words)))
        # Files that an argument overrides need not exist.
        overridden = self.options.keys() & {"seeds", "examples", "counterexamples"}
        options = self.file.options(without=frozenset({"max_pages", *overridden}))
        return _Memory(topic_to_data(self.file.topic), self._location(), self.file.digest, options)

    def _location(self) -> str:
        return str(self.source.resolve() if isinstance(self.source, Path) else self.source)

    def applied_to(self, before: _Memory | None, path: Path) -> _Memory:
        if self.refresh and not before:
            raise BadInput(f"{path} holds no crawl to refresh. Crawl first, or name its folder with crawl_dir.")
        if not self.words and not before:
            raise BadInput(f"{path} holds no crawl to continue. {_NO_TOPIC}")
        reworded = before is not None and self._rewords(before)
        if before and self.words and not reworded and not self._is_topic_of(before):
            raise BadInput(
                f"{path} holds a crawl of another topic, {before.topic['words']!r}. "
                f"Choose another crawl_dir for {self.words!r}."
            )
        if before and reworded:
            memory = replace(before, topic=before.topic | {"words": self.words})
        elif before and not self.by_path:
            memory = before
            self._mention_changed_file(before)
        else:
            memory = self.fresh
            if before:
                self._mention_overridden_edits(before)
        memory = replace(memory, arguments=(before.arguments if before else {}) | self.options)
        plan = memory.plan()
        _check_examples(plan)
        _check_scope(plan, new_seeds=not before or "seeds" in self.options or plan.seeds != before.plan().seeds)
        return memory

    def _rewords(self, memory: _Memory) -> bool:
        """The folder keeps its name, and with that its index and its keys."""
        words = memory.topic["words"]
        if self.source or (memory.file and self.name == memory.topic["name"]) or self.words == topic_name(words):
            return False
        return is_rewording(words, self.words)

    def _is_topic_of(self, memory: _Memory) -> bool:
        words = memory.topic["words"]
        if self.name != memory.topic["name"]:
            return self.words == topic_name(words) and not self.source
        if self.by_path and self.file and memory.file:
            # One file with a new title, or a moved file with the old one; not a stranger with the same stem.
            return self._location() == memory.file or topic_name(self.file.topic.words) == topic_name(words)
        if self.by_path or memory.file or self.words == self.name:
            return True
        return re.findall("[+#]", self.words) == re.findall("[+#]", words)  # C++ and C# have one name

    def _mention_overridden_edits(self, memory: _Memory) -> None:
        for name, value in self.fresh.file_options.items():
            if name in memory.arguments and name not in self.options and value != memory.file_options.get(name):
                logger.warning("An earlier run's argument %s still overrides the topic file. Give it anew.", name)

    def _mention_changed_file(self, memory: _Memory) -> None:
        if self.file_error or (self.file and self.file.digest != memory.digest):
            logger.warning(
                "The crawl goes on with the topic as its folder remembers it, although %s differs. "
                "To apply that file, give its path as the topic.",
                self.source,
            )


def check_words(words: str) -> None:
    if re.match(r"https?://", words, re.IGNORECASE):
        raise BadInput("The topic is a URL. Give the topic in words, and the URL as seeds or examples.")
    if re.search("[\x00-\x1f\x7f\ud800-\udfff]", words):
        raise BadInput(f"The topic {words!r} holds control characters or bytes that are not UTF-8.")
    if not any(character.isalnum() for character in words):
        raise BadInput(f"The topic {words!r} has no letter or digit. Give {ARGUMENTS['topic']}.")


def _check_examples(plan: Plan) -> None:
    wanted = {key_of(url) for url in plan.example_urls}
    if both := [url for url in plan.counterexample_urls if key_of(url) in wanted]:
        raise BadInput(f"{both[0]} is among both the examples and the counterexamples.")


def _check_scope(plan: Plan, *, new_seeds: bool) -> None:
    scope = Scope(plan)
    if not plan.seeds or not all(map(scope.against_seed, plan.seeds)):
        return
    reasons = {scope.against_seed(url): url for url in reversed(plan.seeds)}
    causes = "; ".join(f"{url}: {reason}" for reason, url in reasons.items())
    problem = f"No seed is inside the crawl's scope ({causes})."
    if not all(map(scope.against_resource, plan.seeds)) and any("/" in entry for entry in plan.allowed_domains):
        problem += " To start outside the part of a site that you want, name that part with include."
    if new_seeds:
        raise BadInput(problem)
    # A crawl under way may be narrowed to sites that it found later.
    logger.warning("%s The crawl goes on from its queue.", problem)
