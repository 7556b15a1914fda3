"""The signals of a link that mean the same on any topic and any site.

A signal's first word is the part of the score that it feeds. Its last words say if it needs vectors or the encoder.
"""

import numpy as np

from focuscrawl.records import Place
from focuscrawl.relevance.arrays import Array, Signals
from focuscrawl.relevance.evidence import Mark, directories_of, hosts_of, kinds_of, sections_of
from focuscrawl.relevance.links.names import Encoded
from focuscrawl.relevance.links.profile import Profile
from focuscrawl.relevance.links.signposts import likeness
from focuscrawl.relevance.scoreboard import Scoreboard
from focuscrawl.relevance.vectors import word_vectors


def link_signals(evidence: Array, vectors: Array, encoded: Encoded, profile: Profile, board: Scoreboard) -> Signals:
    """`vectors` and `encoded` are those of the links' names."""
    return (
        _by_terms(evidence, profile)
        | _by_vectors(evidence, vectors, profile)
        | _by_encoder(len(evidence), encoded, profile)
        | _by_parents(evidence, board)
        | _by_siblings(evidence, board)
        | _by_folders(evidence, board)
    )


def _by_terms(evidence: Array, profile: Profile) -> Signals:
    # Transposed, because numpy adds up long rows much faster than short ones.
    terms = evidence["name_terms"].T.astype(np.intp)
    words = np.maximum((terms > 0).sum(axis=0), 1)
    share = _share(profile.topic_terms, evidence["name_terms"])
    return {
        "base": np.ones(len(evidence)),
        "anchor has topic words": share,
        "anchor has the phrase": share > 0.99,
        "anchor is excluded": _share(profile.excluded_terms, evidence["name_terms"]) > 0.99,
        "anchor length": np.log(words),
        "anchor has relevant terms": np.sqrt(profile.term_use.take(terms).max(axis=0)),
        "anchor has title terms": profile.title_lean.take(terms).sum(axis=0) / np.sqrt(words),
        "anchor has rare words, by vectors": np.log(np.maximum((evidence["name_tokens"] > 0).sum(axis=1) / words, 1)),
        "anchor folder has topic words": _share(profile.topic_terms, evidence["folder_terms"]),
        "context has topic words": _share(profile.topic_terms, evidence["context_terms"]),
        "context is only menus": evidence["places"] == 1 << Place.NAVIGATION,
        "context includes a menu": evidence["places"] & 1 << Place.NAVIGATION > 0,
        "anchor leads to a text file": evidence["marks"] & Mark.TEXT_FILE > 0,
        "anchor leads to a namesake": evidence["marks"] & Mark.NAMESAKE > 0,
    }


def _share(by_term: Array, terms: Array) -> Array:
    return np.asarray(np.minimum(by_term.take(terms.T.astype(np.intp)).sum(axis=0), 1))


def _by_vectors(evidence: Array, names: Array, profile: Profile) -> Signals:
    signals = {
        "anchor meaning": names @ profile.aim,
        "anchor like other pages": names @ profile.other_pages,
        "anchor like relevant titles": names @ profile.relevant_titles,
        "anchor like nearest title": (profile.best_titles @ names.T).max(axis=0),
        "anchor folder meaning": word_vectors().rough_cosine(evidence["folder_tokens"], profile.aim_by_token),
        "context meaning": word_vectors().rough_cosine(evidence["context_tokens"], profile.aim_by_token),
        **likeness(names, profile.signposts.vectors),
    }
    return {f"{name}, by vectors": values for name, values in signals.items()}


def _by_encoder(count: int, encoded: Encoded, profile: Profile) -> Signals:
    """0 for the links that it has not read."""
    names = encoded.vectors
    centred, topics = profile.centred(encoded).vectors, profile.topics @ names.T
    signals = {
        "anchor meaning": (topics[0] + topics.max(axis=0)) / 2,
        "anchor nearer to an exclusion": (profile.exclusions @ names.T - topics[0]).max(axis=0, initial=0),
        "anchor like other pages": centred @ profile.other_encodings,
        "anchor like nearest names": np.sort(profile.best_names @ centred.T, axis=0)[-3:].mean(axis=0),
        "anchor like relevant names": centred @ profile.discriminant,
        "anchor like relevant pages": centred @ profile.whitened,
        **likeness(names, profile.signposts.encodings),
    }
    table = np.zeros((len(signals), count), np.float32)
    table[:, encoded.rows] = list(signals.values())
    return {f"{name}, by encoder": values for name, values in zip(signals, table, strict=True)}


def _by_parents(evidence: Array, board: Scoreboard) -> Signals:
    parents, lister = evidence["parents"].T.astype(np.intp), evidence["lister"]
    known, relevance = (parents > 0).sum(axis=0), board.relevance.take(parents)
    # The scoreboard is up to date, but a record has room for only a few parents.
    total = np.where(evidence["parent_count"] > known, evidence["parent_sum"], relevance.sum(axis=0))
    return {
        "parents exist": known > 0,
        "parents include a search": evidence["places"] & 1 << Place.SEARCH > 0,
        "parents relevance": total / (evidence["parent_count"] + 0.5),
        "parents count": np.log1p(evidence["parent_count"]),
        "parents that are relevant": np.log1p(total),
        "parents lister meaning, by encoder": board.fit.take(lister),
        "parents lister title, by vectors": board.title.take(lister),
        "parents lister named": board.named.take(lister),
        "parents lister links": np.log1p(evidence["lister_links"]),
        "parents include a seed": evidence["depth"] == 1,
        "parents include an example": board.examples.take(parents).any(axis=0),
        "hubs": board.hub.take(parents).max(axis=0),
        "base while nothing is found": np.full(len(evidence), board.lost),
    }


def _by_siblings(evidence: Array, board: Scoreboard) -> Signals:
    parents, neighbours = evidence["parents"].T.astype(np.intp), evidence["neighbours"].T.astype(np.intp)
    by_parent = (board.won.take(parents) + 0.3 * board.relevance.take(parents)) / (board.tried.take(parents) + 2)
    host = hosts_of(evidence)
    return {
        "siblings harvest": by_parent.sum(axis=0) / np.maximum((parents > 0).sum(axis=0), 1),
        "siblings beside it that are relevant": board.relevance.take(neighbours).sum(axis=0),
        "siblings beside it include an example": board.examples.take(neighbours).any(axis=0),
        "siblings harvest in the host": (board.won.take(host) + 0.2) / (board.tried.take(host) + 1),
        "siblings new links in the kind": board.usual_new_links(kinds_of(evidence)),
    }


def _by_folders(evidence: Array, board: Scoreboard) -> Signals:
    """One relevant page says much about a folder of ten, and nothing about a folder of thousands."""
    folders = np.array([directories_of(evidence), sections_of(evidence)], np.intp)
    tried, won, size, examples = (table.take(folders) for table in (board.tried, board.won, board.size, board.examples))
    failed = np.maximum(tried - won, 0)
    signals = {
        "harvest": (won + 2 * board.harvest) / (tried + 2) - board.harvest,
        "that are relevant": won / (won + 2 + size / 10),
        "that are examples": examples / (examples + 0.5 + size / 30 + failed / 4),
        "that failed": np.log1p(failed),
        "new links": board.usual_new_links(folders),
    }
    return {
        f"siblings {name} in the {folder}": both[at]
        for name, both in signals.items()
        for at, folder in enumerate(("directory", "section"))
    }
