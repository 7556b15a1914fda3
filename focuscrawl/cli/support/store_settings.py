"""Settings for the commands that talk to Elasticsearch or Kibana without starting Scrapy."""

import argparse
from difflib import get_close_matches

from focuscrawl.cli.support.common import add_setting_flag
from focuscrawl.environment import PREFIX, from_environment
from focuscrawl.errors import BadInput
from focuscrawl.store.elastic.config import SETTING_NAMES, ElasticConfig

SETTING_HELP = "a setting, such as ELASTICSEARCH_API_KEY; it wins over the variable FOCUS_<NAME>"


def add_elastic_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--elasticsearch-url",
        action="append",
        dest="set",
        type=lambda url: f"ELASTICSEARCH_URL={url}",
        default=[],
        metavar="URL",
        help="short for -s ELASTICSEARCH_URL=URL",
    )
    add_setting_flag(parser, SETTING_HELP)


class Settings:
    def __init__(self, args: argparse.Namespace, *own_names: str) -> None:
        """Unknown names are let pass, so that a crawl's flags can be reused, unless they look mistyped."""
        self.given: dict[str, str] = {}
        known = (*SETTING_NAMES, *own_names)
        for pair in args.set:
            name, equals, value = pair.partition("=")
            if not equals or not name.isidentifier():
                raise BadInput("-s needs NAME=VALUE.")  # what was typed may be a secret
            name = name.removeprefix(PREFIX)
            if name not in known and (near := get_close_matches(name.upper(), known, 1, 0.85)):
                raise BadInput(f"There is no setting {name}. Did you mean {near[0]}?")
            self.given[name] = value

    def get(self, name: str) -> str | None:
        return self.given[name] if name in self.given else from_environment(name)

    def elastic(self) -> ElasticConfig | None:
        return ElasticConfig.from_settings(self.get)
