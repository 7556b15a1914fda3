FROM_WORDS = (
    {"bias": -2.68, "topic words": 0.42, "list of links": -5.76, "meaning": 6.63, "nearest words": 0.52},
    {"bias": -1.15, "topic words": 3.17, "list of links": -6.09},
)
FROM_EXAMPLES = (
    {
        "bias": -4.26,
        "topic words": 0.0,
        "list of links": -5.83,
        "meaning": 3.94,
        "nearest words": 0.48,
        "example terms": 8.59,
        "example terms, relative": 1.35,
        "example meaning, relative": 0.97,
    },
    {
        "bias": -4.18,
        "topic words": 1.33,
        "list of links": -6.53,
        "example terms": 10.16,
        "example terms, relative": 1.61,
    },
)
WIDENED = (
    {
        "trust": -1.87,
        "anchored": -0.38,
        "relevant terms": 2.8,
        "other terms": -0.1,
        "relevant meaning": 5.03,
        "other meaning": -4.57,
    },
    {"trust": -2.8, "anchored": -0.45, "relevant terms": 9.69, "other terms": -4.06},
)
LINKS = {
    "bias": -4.3,
    "anchor meaning": 3,
    "anchor like relevant pages": 1,
    "anchor like other pages": -12,
    "anchor like relevant titles": 2.3,
    "anchor like nearest title": 0.7,
    "anchor has topic words": 1,
    "anchor has relevant terms": 0.9,
    "anchor has title terms": 1.1,
    "anchor has rare words": 0.8,
    "context meaning": 0.8,
    "context has topic words": 0.1,
    "context is a menu": -0.5,
    "parents include a search": 3.0,
    "parents exist": 0.6,
    "parents relevance": 0.1,
    "parents that are relevant": 0.15,
    "parents meaning": 0.8,
    "siblings that were relevant": 0.3,
    "siblings harvest": 0.3,
    "siblings in the directory": 0.1,
    "hubs": 0.3,
}
