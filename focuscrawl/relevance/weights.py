"""The fixed weights of the general signals, in log-odds. They name no topic and no site.

`benchmarks/calibrate.py` fits them. Each pair has one table for pages that word vectors can read, and one for the rest.
"""

# Added to every page's log-odds: a relevant page that is dropped is missed more than a stray one that is kept.
LENIENCY = 0.55

# Set by hand, as no task has keywords: points of a curve from the match with a topic's keywords to log-odds.
FROM_KEYWORDS = (0.15, 0.45), (-1.5, 2.5)

# Set by hand: a curve from the log-odds of the crawl's better pages to a shift for all. Without examples, a narrow word
# such as "owls" is near to too many pages, and a broad one such as "nature" to too few.
FROM_BREADTH = (-1.0, 2.0), (0.85, -0.85)

# The second table is set by hand. The tasks' pages were chosen by meaning, and many that fit never name the topic.
FROM_WORDS = (
    {
        "bias": -2.64,
        "topic words": 0.21,
        "list of links": -3.69,
        "meaning": 6.79,
        "nearest words": 0.95,
    },
    {
        "bias": -2.2,
        "topic words": 5.0,
        "list of links": -4.0,
    },
)
FROM_EXAMPLES = (
    {
        "bias": -3.2,
        "topic words": 0.41,
        "list of links": -3.96,
        "meaning": 5.2,
        "nearest words": 0.81,
        "example terms": 3.9,
        "example terms, relative": 1.84,
        "example meaning, relative": 1.38,
    },
    {
        "bias": -3.34,
        "topic words": 2.64,
        "list of links": -4.64,
        "example terms": 6.4,
        "example terms, relative": 2.35,
    },
)
WIDENED = (
    {
        "trust": -1.26,
        "anchored": -0.37,
        "relevant terms": 3.69,
        "other terms": -2.16,
        "relevant meaning": 2.59,
        "other meaning": -2.51,
    },
    {
        "trust": -2.43,
        "anchored": -0.39,
        "relevant terms": 7.01,
        "other terms": -2.06,
    },
)
LINKS = {
    "bias": -4.4,
    "anchor meaning": 3.07,
    "anchor like other pages": -9.26,
    "anchor like relevant titles": 1.69,
    "anchor like nearest title": 0.93,
    "anchor has topic words": 1.5,
    "anchor has relevant terms": 0.63,
    "anchor has title terms": 1.11,
    "anchor has rare words": 0.59,
    "context meaning": 0.48,
    "context has topic words": 0.3,
    "context is a menu": -0.3,
    "parents include a search": 3.0,
    "parents exist": 1.21,
    "parents relevance": 0.3,
    "parents that are relevant": 0.1,
    "parents meaning": 0.3,
    "siblings that were relevant": 0.26,
    "siblings harvest": 0.3,
    "siblings in the directory": 0.31,
    "hubs": 0.54,
}
