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
    "bias": (-1.91, -2.65, -3.98, -4.77),
    "length": (-0.5, -0.08, 0.09, 0.67),
    "breadth": (0.0, 0.0, 7.48, 8.18),
    "list of links": (-2.34, -1.04, -1.39, -1.0),
    "all words": (2.27, 0.0, 2.79, 0.0),
    "some words": (3.08, 0.08, 0.0, 0.0),
    "phrase": (0.88, 2.27, 1.03, 1.76),
    "nearest words": (0.0, 3.3, 0.0, 2.28),
    "nearest words, lopsided": (0.0, -0.77, 0.0, -0.72),
    "vector, lopsided": (0.0, -3.36, 0.0, -3.83),
    "vector": (0.0, 10.05, 0.0, 7.78),
    "vector, any subject": (0.0, -4.52, 0.0, -3.22),
    "vector, general": (0.0, -18.8, 0.0, -11.92),
    "encoding": (0.0, 0.0, 12.41, 7.96),
    "encoding, any subject": (0.0, 0.0, -7.96, -5.63),
}
EXAMPLES: Table = {
    "bias": (-4.81, -0.57, -2.99, -0.77),
    "words": (0.35, 0.45, 0.25, 0.4),
    "words, under the examples": (0.36, 0.41, 0.25, 0.3),
    "words, as they fit the examples": (0.42, 0.12, 0.58, 0.26),
    "fit of examples": (-0.46, -1.17, -0.64, -1.18),
    "breadth": (0.0, 0.0, 1.19, 2.0),
    "terms": (3.93, 7.54, 4.16, 7.45),
    "terms, like the examples": (4.56, 2.05, 2.85, 1.39),
    "vector": (0.0, 0.86, 0.0, 0.0),
    "vector, of examples": (0.0, -4.62, 0.0, -3.33),
    "vector, general": (0.0, -13.85, 0.0, -9.89),
    "encoding": (0.0, 0.0, 3.79, 3.56),
    "encoding, of examples": (0.0, 0.0, -4.97, -3.27),
    "encoding, general": (0.0, 0.0, -4.22, -2.8),
}
CRAWLED: Table = {
    "trust": (-1.86, -0.43, -1.14, 0.21),
    "own verdict": (-0.62, -0.54, -0.57, -0.47),
    "strength of the sure": (-0.65, -0.87, -0.63, -0.84),
    "neighbours' verdict": (0.71, 0.58, 0.65, 0.49),
    "terms, like the sure": (3.89, 3.1, 3.36, 2.64),
    "vector, like the sure": (0.0, 1.28, 0.0, 0.3),
    "encoding, like the sure": (0.0, 0.0, 2.88, 1.97),
    "terms, like the others": (0.0, -4.19, -1.64, -3.31),
    "vector, like the others": (0.0, 0.0, 0.0, -0.92),
}
CRAWLED_BESIDE_EXAMPLES: Table = {
    "trust": (0.86, 0.98, 0.8, 1.09),
    "own verdict": (-0.3, -0.24, -0.17, -0.17),
    "strength of the sure": (0.0, -0.25, 0.0, -0.04),
    "neighbours' verdict": (0.69, 0.39, 0.31, 0.21),
    "terms, like the sure": (0.0, 0.0, 0.69, 0.0),
    "vector, like the sure": (0.0, 0.69, 0.0, 2.0),
    "encoding, like the sure": (0.0, 0.0, 0.0, 0.0),
    "terms, like the others": (-7.7, -8.07, -12.03, -10.08),
    "vector, like the others": (0.0, 0.0, 0.0, -0.61),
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
