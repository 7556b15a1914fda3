"""Build a web of short pages tied together by lists, from Debian's package index. Sections are the labels.

    apt-get update -o Acquire::Languages=en
    python benchmarks/package_web.py /var/lib/apt/lists packages.jsonl

A package's page links to its dependencies, its source package and its maintainer; these and the A to Z pages are the
lists. No page names its section, and there is no sitemap.
"""

import argparse
import re
import subprocess
import zlib
from collections import defaultdict
from html import escape
from pathlib import Path

from webs import write_lines

SITE = "http://packages.test"
LEFT_OUT = {"libs", "libdevel", "doc", "debug", "oldlibs", "introspection"}  # kinds of file, on any subject
PER_LIST = 100


def stanzas(lists, pattern):
    path = max(lists.glob(pattern), key=lambda path: path.stat().st_size)
    text = subprocess.check_output(["/usr/lib/apt/apt-helper", "cat-file", path], text=True)
    for stanza in text.strip().split("\n\n"):
        yield dict(re.findall(r"^([\w-]+): ?(.*(?:\n .*)*)", stanza, re.MULTILINE))


def page(path, title, content, labels=()):
    menu = '<nav><a href="/">Home</a> <a href="/all/1">All packages</a></nav>'
    body = f'<html lang="en"><title>{escape(title)}</title>{menu}<main><h1>{escape(title)}</h1>{content}</main></html>'
    return {"url": SITE + path, "labels": list(labels), "type": "text/html; charset=utf-8", "body": body}


def listing(names):
    return "<ul>{}</ul>".format("".join(f'<li><a href="/package/{name}">{name}</a></li>' for name in names))


def list_pages(path, title, names):
    for number, start in enumerate(range(0, len(names), PER_LIST), 1):
        more = f'<p><a href="{path}/{number + 1}">Next</a></p>' if start + PER_LIST < len(names) else ""
        yield page(f"{path}/{number}", title, listing(names[start : start + PER_LIST]) + more)


def build(lists):
    texts = {entry["Package"]: entry["Description-en"] for entry in stanzas(lists, "*Translation-en*")}
    packages = {
        entry["Package"]: entry
        for entry in stanzas(lists, "*_Packages*")
        if entry["Package"] in texts and entry["Section"] not in LEFT_OUT
    }
    groups = defaultdict(list)
    for name, entry in sorted(packages.items()):
        summary, _, description = texts[name].partition("\n")
        related = " ".join(entry.get(field, "") for field in ("Depends", "Recommends", "Suggests"))
        related = [other for other in dict.fromkeys(re.findall(r"[a-z0-9][a-z0-9+.-]+", related)) if other in packages]
        # A number stands for the maintainer: a team's name would give the section away.
        maintainer = f"{zlib.crc32(entry['Maintainer'].rpartition('<')[2].encode()):08d}"
        source = entry.get("Source", name).split()[0]
        groups["maintainer", maintainer].append(name)
        content = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in description.split("\n .\n"))
        content += f'{listing(related)}<p><a href="/maintainer/{maintainer}/1">Same maintainer</a></p>'
        if source != name:
            groups["source", source].append(name)
            content += f'<p>Built from <a href="/source/{source}/1">{source}</a></p>'
        yield page(f"/package/{name}", f"{name}: {summary}", content, [entry["Section"]])
    for (kind, name), members in groups.items():
        yield from list_pages(f"/{kind}/{name}", f"Packages of {kind} {name}", members)
    names = sorted(packages)
    yield from list_pages("/all", "All packages", names)
    starts = enumerate(names[::PER_LIST], 1)
    yield page("/", "Packages", "".join(f'<li><a href="/all/{n}">From {name}</a></li>' for n, name in starts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lists", type=Path, help="apt's folder of lists")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    write_lines(args.out, build(args.lists))
