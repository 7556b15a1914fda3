"""`focuscrawl model`"""

import argparse
import sys

from focuscrawl.cli.support.common import open_folder
from focuscrawl.encoder.choice import ENCODER_FACT
from focuscrawl.encoder.files import DEFAULT, NONE, check_runtime, download, find, full_name
from focuscrawl.encoder.model import Encoder
from focuscrawl.environment import from_environment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"The encoder is the one that FOCUS_ENCODER names, else that of --crawl-dir, else {DEFAULT}."


def run(args: argparse.Namespace) -> None:
    name = _chosen(args)
    if name == NONE:
        print("The encoder is switched off, so there is nothing to download.")
        return
    check_runtime()
    if not (files := find(name)):
        print(f"Downloading the sentence encoder {name}.", file=sys.stderr)
        files = download(name)
    Encoder(files)  # so that damaged files are reported now
    print(f"The encoder {name} is in {files.tokenizer.parent}")


def _chosen(args: argparse.Namespace) -> str:
    if setting := from_environment("FOCUS_ENCODER"):
        return full_name(setting)
    if not args.crawl_dir:
        return DEFAULT
    with open_folder(args) as folder:
        return str(folder.db.fact(ENCODER_FACT, DEFAULT))
