"""A bound on nesting. The HTML5 algorithm is quadratic in depth, which is why browsers have one too."""

import re

import numpy as np

_MAX_DEPTH = 512
_FEW_TAGS = 20_000  # parsed within a second however they nest, and nearly all pages have fewer
_TAG = re.compile(rb"<(/?)([a-zA-Z][^\s/<>]*+)[^<>]*+>")
_LEAF = re.compile(rb"<(span|code|em|b|i)(?: [^<>]*+)?>[^<]*+</\1>")
# Tags that never nest, that close one another, or that the text and links depend on.
_LEFT_ALONE = b"""
    a area base body br caption col colgroup dd dt embed frame head hr html iframe img input li link meta noframes
    noscript option p param script select source style svg tbody td template textarea tfoot th thead title tr
    track wbr
"""
_UNCOUNTED = frozenset(_LEFT_ALONE.split())
# `_TAG` in lower case, less the commonest of those.
_COUNTED_TAG = re.compile(rb"<(/?)(?!(?:p|a|td|li|dd|dt|tr|br)[ >])([a-z][^\s/<>]*+)[^<>]*+>")
_INLINE = frozenset(b"b big code em font i nobr s small span strike strong sub sup tt u".split())


def flatten_deep_nesting(markup: bytes) -> bytes:
    """Replace the tags that lie too deep with line breaks. Their text stays."""
    codes = np.frombuffer(markup, np.uint8)  # twice as quick as `bytes.count`
    if len(codes) < _FEW_TAGS * len("<b>") or np.count_nonzero(codes == ord("<")) < _FEW_TAGS:
        return markup
    # Most tags of a large page are pairs round plain text, as in highlighted code. Those add one level at most.
    return _flattened(markup) if _lies_too_deep(_LEAF.sub(b"", markup)) else markup


def _lies_too_deep(markup: bytes) -> bool:
    """Whether `_flattened` would change it, at a third of the cost."""
    open_tags: dict[bytes, int] = {}
    depth = 0
    for closes, name in _COUNTED_TAG.findall(markup.lower()):
        if name in _UNCOUNTED:
            continue
        if not closes:
            open_tags[name] = open_tags.get(name, 0) + 1
            depth += 1
            if depth > _MAX_DEPTH:
                return True
        elif open_tags.get(name):
            open_tags[name] -= 1
            depth -= 1
    return False


def _flattened(markup: bytes) -> bytes:
    open_tags: dict[bytes, int] = {}
    dropped: dict[bytes, int] = {}
    depth = 0

    def bounded(match: re.Match[bytes]) -> bytes:
        nonlocal depth
        name = match[2].lower()
        if name in _UNCOUNTED:
            return match[0]
        if not match[1] and depth < _MAX_DEPTH:
            open_tags[name] = open_tags.get(name, 0) + 1
            depth += 1
            return match[0]
        if not match[1]:
            dropped[name] = dropped.get(name, 0) + 1
        elif dropped.get(name):
            dropped[name] -= 1
        else:
            if open_tags.get(name):
                open_tags[name] -= 1
                depth -= 1
            return match[0]
        return b"" if name in _INLINE else b"<br>"

    return _TAG.sub(bounded, markup)
