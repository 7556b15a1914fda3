"""Build harvest tasks in German, Russian and Chinese from Debian's `debian-handbook`. Chapters are the labels.

    python benchmarks/handbook_web.py /usr/share/doc/debian-handbook/html OUT

OUT gets a web for each language, and `tasks.jsonl`.
"""

import argparse
import random
import re
from itertools import product
from pathlib import Path

from webs import write_lines

SITE = "http://handbook.test"
CHAPTERS = (["14"], ["10", "11"], ["5", "6", "15"], ["8"], ["13"], ["9", "11"], ["6"])
TOPICS = {
    "de-DE": ("Sicherheit", "Netzwerk", "Pakete", "Konfiguration", "Arbeitsplatzrechner", "Dienste", "Aktualisierung"),
    "ru-RU": ("безопасность", "сеть", "пакеты", "конфигурация", "рабочая станция", "сервисы", "обновление"),
    "zh-CN": ("安全", "网络", "软件包", "配置", "工作站", "服务", "更新"),
}
EXAMPLES = 2


def pages_of(folder):
    for path in sorted(folder.glob("*.html")):
        body = path.read_text(encoding="utf-8")
        chapter = re.search(r"<title[^>]*>[^<\d.]*(\d+)", body)
        labels = [chapter[1]] if chapter else []
        yield {"url": f"{SITE}/{path.name}", "labels": labels, "type": "text/html; charset=utf-8", "body": body}


def tasks_of(html, out, draws):
    for language, topics in TOPICS.items():
        web, pages = out.resolve() / f"{language}.jsonl", list(pages_of(html / language))
        write_lines(web, pages)
        for (topic, chapters), draw in product(zip(topics, CHAPTERS, strict=True), range(draws)):
            relevant = [page["url"] for page in pages if set(page["labels"]) & set(chapters)]
            yield {
                "web": str(web),
                "topic": topic,
                "labels": chapters,
                "budget": len(relevant) - EXAMPLES,
                "start": [f"{SITE}/index.html"],
                "examples": random.Random(draw).sample(relevant, EXAMPLES),
            }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("html", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--draws", type=int, default=3, help="of examples, for each topic")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    write_lines(args.out / "tasks.jsonl", list(tasks_of(args.html, args.out, args.draws)))
