"""The weights of the page classifier's signals, in log-odds. They name no topic and no site.

`benchmarks/fit_pages.py` fits the tables, and writes them here.
"""

from focuscrawl.relevance.signals.tables import Table

# Added to every page, by the kind of comparison: a relevant page that is dropped is missed more than a stray one that
# is kept. By terms alone, a lean would keep pages for a passing mention.
LENIENCY = (0.0, 0.4, 0.4, 0.4)
# This many examples double it: a few of them show only some sides of a topic.
FEW_EXAMPLES = 3
# Added to the log-odds of an exclusion: a page that the user ruled out is noticed more than a lost one.
STRICTNESS = 0.3

# Set by hand, as no task has keywords: points of a curve from the match with a topic's keywords to log-odds.
KEYWORDS = (0.0, 0.5), (-2.5, 2.0)
# For a URL whose folders name the topic. A fit would give more, because the manuals' labels are their folders.
FOLDERS = 2.5

WORDS: Table = {
    "bias": (-1.89, -2.65, -3.97, -4.79),
    "length": (-0.51, -0.13, 0.11, 0.66),
    "breadth": (0.0, 0.0, 7.65, 8.17),
    "list of links": (-2.9, -1.14, -2.12, -1.04),
    "all words": (2.3, 0.0, 2.72, 0.0),
    "some words": (3.01, 0.0, 0.0, 0.0),
    "phrase": (0.69, 2.14, 0.93, 1.57),
    "nearest words": (0.0, 3.45, 0.0, 2.39),
    "nearest words, lopsided": (0.0, -0.72, 0.0, -0.78),
    "vector, lopsided": (0.0, -3.27, 0.0, -3.76),
    "vector": (0.0, 9.91, 0.0, 7.58),
    "vector, any subject": (0.0, -4.52, 0.0, -3.06),
    "vector, general": (0.0, -18.91, 0.0, -12.69),
    "encoding": (0.0, 0.0, 12.74, 8.29),
    "encoding, any subject": (0.0, 0.0, -8.18, -5.78),
}
EXAMPLES: Table = {
    "bias": (-4.83, -0.61, -2.97, -0.75),
    "words": (0.34, 0.47, 0.27, 0.42),
    "words, under the examples": (0.38, 0.39, 0.2, 0.25),
    "words, as they fit the examples": (0.43, 0.12, 0.6, 0.27),
    "fit of examples": (-0.49, -1.34, -0.89, -1.44),
    "breadth": (0.0, 0.0, 1.19, 1.95),
    "terms": (4.09, 6.9, 5.27, 7.13),
    "terms, like the examples": (4.49, 2.11, 2.48, 1.34),
    "vector": (0.0, 1.06, 0.0, 0.0),
    "vector, of examples": (0.0, -4.29, 0.0, -2.72),
    "vector, general": (0.0, -14.09, 0.0, -9.79),
    "encoding": (0.0, 0.0, 4.21, 3.97),
    "encoding, of examples": (0.0, 0.0, -5.67, -3.79),
    "encoding, general": (0.0, 0.0, -4.7, -3.59),
}
CRAWLED: Table = {
    "trust": (-2.82, 0.21, -1.23, 0.68),
    "own verdict": (-0.64, -0.55, -0.6, -0.51),
    "strength of the sure": (-0.33, -0.91, -0.42, -0.82),
    "neighbours' verdict": (0.66, 0.67, 0.63, 0.57),
    "terms, like the sure": (4.47, 1.93, 2.86, 1.46),
    "vector, like the sure": (0.0, 3.32, 0.0, 1.93),
    "encoding, like the sure": (0.0, 0.0, 4.2, 2.91),
    "terms, like the others": (0.0, -2.0, 0.0, -2.09),
    "vector, like the others": (0.0, 0.0, 0.0, -0.22),
}
CRAWLED_BESIDE_EXAMPLES: Table = {
    "trust": (0.62, 0.92, 0.98, 0.91),
    "own verdict": (-0.31, -0.27, -0.17, -0.18),
    "strength of the sure": (0.0, -0.29, 0.0, 0.0),
    "neighbours' verdict": (0.67, 0.42, 0.32, 0.21),
    "terms, like the sure": (0.08, 0.0, 0.48, 0.0),
    "vector, like the sure": (0.0, 0.85, 0.0, 2.18),
    "encoding, like the sure": (0.0, 0.0, 0.56, 0.0),
    "terms, like the others": (-6.35, -6.79, -11.88, -10.56),
    "vector, like the others": (0.0, 0.0, 0.0, -0.22),
}
EXCLUSION: Table = {
    "bias": (-2.29, -4.88, -3.21, -5.24),
    "phrase, early": (2.07, 2.54, 2.38, 2.21),
    "all words": (3.42, 0.0, 2.12, 0.0),
    "nearest words": (0.0, 6.09, 0.0, 6.65),
    "vector": (0.0, 3.53, 0.0, 0.73),
    "encoding": (0.0, 0.0, 4.17, 3.29),
    "vector, less wanted": (0.0, 4.16, 0.0, 2.21),
    "encoding, less wanted": (0.0, 0.0, 8.09, 6.38),
}
EXCLUDED_PAGES: Table = {
    "terms": (15.3, 16.09, 6.82, 0.86),
    "vector": (0.0, 0.36, 0.0, 2.05),
    "encoding": (0.0, 0.0, 3.14, 6.39),
}
