"""`focuscrawl kibana`: install or write a data view, a saved search and a dashboard for the topic."""

import argparse
from pathlib import Path
from urllib.parse import quote

from focuscrawl.cli.support.common import add_setting_flag, open_folder
from focuscrawl.cli.support.store_settings import SETTING_HELP, Settings
from focuscrawl.errors import BadInput, as_bad_input
from focuscrawl.store.elastic.config import ElasticConfig
from focuscrawl.store.elastic.kibana_import import install
from focuscrawl.store.elastic.kibana_objects import as_ndjson, dashboard_id, saved_objects


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", help="install into this Kibana, such as http://localhost:5601")
    parser.add_argument("--out", metavar="FILE", help="write the objects to this .ndjson file; - for standard output")
    add_setting_flag(parser, SETTING_HELP)


def run(args: argparse.Namespace) -> None:
    if not (args.url or args.out):
        raise BadInput("Give --url to install the dashboard in Kibana, or --out to write it to a file.")
    # Kibana has Elasticsearch's users, so the same credentials serve.
    settings = Settings(args)
    config = ElasticConfig.for_url(args.url, "--url", settings.get) if args.url else None
    with open_folder(args) as folder:
        topic_name = folder.topic_name
    ndjson = as_ndjson(saved_objects(topic_name))
    if args.out == "-":
        print(ndjson.decode(), end="")
    elif args.out:
        with as_bad_input(f"Cannot write to {args.out}"):
            Path(args.out).expanduser().write_bytes(ndjson)
        print(f"Wrote {args.out}. In Kibana, import it under Stack Management, Saved Objects.")
    if config:
        dashboard = dashboard_id(topic_name)
        dashboard = install(config, ndjson).get(dashboard, dashboard)
        print(f"Installed: {config.url}/app/dashboards#/view/{quote(dashboard)}")
