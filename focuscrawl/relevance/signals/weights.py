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
    "bias": (-1.89, -2.75, -3.97, -4.78),
    "length": (-0.51, -0.26, 0.11, 0.59),
    "breadth": (0.0, 0.0, 7.65, 8.37),
    "list of links": (-2.9, -1.39, -2.12, -1.17),
    "all words": (2.3, 0.0, 2.72, 0.0),
    "some words": (3.01, 0.0, 0.0, 0.0),
    "phrase": (0.69, 1.91, 0.93, 1.44),
    "nearest words": (0.0, 3.5, 0.0, 2.4),
    "nearest words, lopsided": (0.0, -0.8, 0.0, -0.81),
    "vector, lopsided": (0.0, -2.82, 0.0, -3.6),
    "vector": (0.0, 10.15, 0.0, 7.68),
    "vector, any subject": (0.0, -6.08, 0.0, -3.76),
    "encoding": (0.0, 0.0, 12.74, 8.49),
    "encoding, any subject": (0.0, 0.0, -8.18, -6.66),
}
EXAMPLES: Table = {
    "bias": (-4.83, -0.28, -2.97, -0.67),
    "words": (0.34, 0.48, 0.27, 0.41),
    "words, under the examples": (0.38, 0.31, 0.2, 0.22),
    "words, as they fit the examples": (0.43, 0.2, 0.6, 0.32),
    "fit of examples": (-0.49, -1.53, -0.89, -1.47),
    "breadth": (0.0, 0.0, 1.19, 1.95),
    "terms": (4.09, 6.74, 5.27, 7.04),
    "terms, like the examples": (4.49, 2.16, 2.48, 1.39),
    "vector": (0.0, 1.02, 0.0, 0.0),
    "vector, of examples": (0.0, -4.26, 0.0, -2.63),
    "vector, general": (0.0, -22.21, 0.0, -14.81),
    "encoding": (0.0, 0.0, 4.21, 3.9),
    "encoding, of examples": (0.0, 0.0, -5.67, -3.83),
    "encoding, general": (0.0, 0.0, -4.7, -3.04),
}
CRAWLED: Table = {
    "trust": (-2.82, 0.01, -1.23, 0.59),
    "own verdict": (-0.64, -0.55, -0.6, -0.51),
    "strength of the sure": (-0.33, -0.94, -0.42, -0.75),
    "neighbours' verdict": (0.66, 0.69, 0.63, 0.59),
    "terms, like the sure": (4.47, 2.27, 2.86, 1.57),
    "vector, like the sure": (0.0, 2.64, 0.0, 1.54),
    "encoding, like the sure": (0.0, 0.0, 4.2, 3.25),
    "terms, like the others": (0.0, -2.54, 0.0, -0.98),
    "vector, like the others": (0.0, 0.0, 0.0, -0.74),
}
CRAWLED_BESIDE_EXAMPLES: Table = {
    "trust": (0.62, 0.95, 0.98, 0.94),
    "own verdict": (-0.31, -0.26, -0.17, -0.18),
    "strength of the sure": (0.0, -0.3, 0.0, 0.0),
    "neighbours' verdict": (0.67, 0.39, 0.32, 0.19),
    "terms, like the sure": (0.08, 0.0, 0.48, 0.0),
    "vector, like the sure": (0.0, 0.88, 0.0, 2.26),
    "encoding, like the sure": (0.0, 0.0, 0.56, 0.0),
    "terms, like the others": (-6.35, -6.57, -11.88, -10.07),
    "vector, like the others": (0.0, 0.0, 0.0, -0.33),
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
    "terms": (15.3, 16.98, 6.82, 1.05),
    "vector": (0.0, 0.1, 0.0, 1.88),
    "encoding": (0.0, 0.0, 3.14, 6.37),
}
