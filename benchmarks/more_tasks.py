"""Write further harvest tasks on the labels that the standard tasks leave unused.

    python benchmarks/more_tasks.py WEBS packages.jsonl OUT

OUT gets `wiki-bare.jsonl` (the wiki without its sitemap) and `tasks.jsonl`. Examples are drawn at random, and the
budget is the number of relevant pages, up to 150.
"""

import argparse
import random
from pathlib import Path

from webs import Web, read_lines, web_path, write_lines

WIKI = {
    "mammals": "Science.Biology.Mammals",
    "plants": "Science.Biology.Plants",
    "dinosaurs": "Science.Biology.Dinosaurs",
    "food and agriculture": "Everyday_life.Food_and_agriculture",
    "geology": "Geography.Geology_and_geophysics Geography.Mineralogy",
    "architecture": "Design_and_Technology.Architecture",
    "languages": "Language_and_literature.Languages",
    "physics": "Science.Physics.General_Physics Science.Physics.Electricity_and_Electronics",
    "sports": "People.Sports_and_games_people Everyday_life.Sports Everyday_life.Sports_events "
    "Everyday_life.Sports_teams",
    "religion": "Religion.Religious_movements_traditions_and_organizations Religion.Religious_disputes "
    "Religion.Religious_texts Religion.Divinities People.Religious_figures_and_leaders",
    "painting": "Art People.Artists",
    "economics": "Business_Studies",
    "military history": "History.Military_History_and_War History.World_War_II History.Pre_1900_Military "
    "People.Military_People",
    "weather": "Geography.Climate_and_the_Weather Geography.Storms",
    "literature": "People.Writers_and_critics Language_and_literature.Novels Language_and_literature.Literature_types "
    "Language_and_literature.General_Literature Language_and_literature.Poetry_and_Opera",
    "philosophy": "Religion.Philosophy People.Philosophers",
    "Africa": "Geography.African_Geography",
    "British monarchs": "People.Monarchs_of_Great_Britain",
}
WEBKB = {"student": "student", "research project": "project"}
PACKAGES = {
    "games": "games",
    "audio": "sound",
    "email": "mail",
    "fonts": "fonts",
    "amateur radio": "hamradio",
    "mathematics": "math",
    "electronics": "electronics",
    "databases": "database",
    "text editors": "editors",
    "graphics": "graphics",
}
MAX_BUDGET = 150


def tasks_on(name, webs, topics, start, examples):
    web = Web(web_path(name, webs))
    for topic, labels in topics.items():
        relevant = [row["url"] for page, row in web.rows.items() if web.is_about(page, labels.split())]
        yield {
            "web": name,
            "topic": topic,
            "labels": labels.split(),
            "budget": min(len(relevant) - examples, MAX_BUDGET),
            "start": start,
            "examples": random.Random(topic).sample(relevant, examples),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("webs", type=Path, help="the folder of the standard webs and their tasks.jsonl")
    parser.add_argument("packages", type=Path, help="what package_web.py wrote")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    bare = args.out.resolve() / "wiki-bare.jsonl"
    write_lines(bare, [row for row in read_lines(web_path("wiki", args.webs)) if row["labels"] is not None])
    starts = {task["web"]: task["start"] for task in read_lines(args.webs / "tasks.jsonl")}
    tasks = [
        *tasks_on("wiki", args.webs, WIKI, starts["wiki"], 5),
        *tasks_on(str(bare), args.webs, dict(list(WIKI.items())[::3]), starts["wiki"], 5),
        *tasks_on("webkb", args.webs, WEBKB, starts["webkb"], 10),
        *tasks_on(str(args.packages.resolve()), args.webs, PACKAGES, ["http://packages.test/"], 5),
    ]
    write_lines(args.out / "tasks.jsonl", tasks)


if __name__ == "__main__":
    main()
