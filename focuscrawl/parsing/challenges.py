"""The pages with which bot protection answers in a site's place, known by their headers and markup."""

from collections.abc import Mapping

from selectolax.lexbor import LexborHTMLParser

_MAX_BYTES = 400_000
_MAX_TEXT = 1_500  # characters. Real pages carry these vendors' scripts too, and have more to say
_MAX_TEXT_BESIDE_SENSOR = 300
_HEADERS = {
    "cf-mitigated": ("Cloudflare", ("challenge",)),
    "x-amzn-waf-action": ("AWS WAF", ("challenge", "captcha")),
    "x-vercel-mitigated": ("Vercel", ("challenge",)),
    "sg-captcha": ("SiteGround", ("challenge",)),
}
# Found only on a challenge.
_MARKS = {
    "Cloudflare": ("_cf_chl_opt", "/orchestrate/chl_page/", "cf-browser-verification", "cf-challenge-running"),
    "AWS WAF": ("window.gokuProps",),
    "Anubis": ("anubis_challenge", "/.within.website/x/cmd/anubis/"),
    "DataDome": (".captcha-delivery.com",),
    "HUMAN": ("px-captcha",),
    "Imperva": ("_Incapsula_Resource?CWUDNSAI", "_Incapsula_Resource?SWUDNSAI"),
    "Sucuri": ("sucuri_cloudproxy_js",),
    "DDoS-Guard": ("/ddos-guard/js-challenge",),
    "SiteGround": ("/.well-known/sgcaptcha/",),
    "Fastly": ("/_fs-ch-",),
    "Akamai": ("/_sec/cp_challenge/", "sec-if-cpt-container", "bm-verify="),
}
# Also added to a protected site's own pages, so these count only on one with no link and hardly a word.
_SENSORS = {
    "AWS WAF": (".token.awswaf.com", ".captcha.awswaf.com"),
    "Imperva": ("_Incapsula_Resource",),
    "DDoS-Guard": ("check.ddos-guard.net",),
    "Kasada": ("window.KPSDK",),
    "a cookie test": ("slowAES.decrypt",),
}
_ALL = [mark.encode() for table in (_MARKS, _SENSORS) for marks in table.values() for mark in marks]
_MAX_SCANNED = 40_000  # bytes at each end
_MAX_COOKIE_TEST = 5_000  # bytes; an application's own scripts may do the same


def challenger(status: int, headers: Mapping[str, str], body: bytes) -> str:
    """Whose challenge the response is, or an empty string. The headers' names are in lower case."""
    for name, (vendor, values) in _HEADERS.items():
        if headers.get(name, "").strip().lower() in values:
            return vendor
    if len(body) > _MAX_BYTES or status in (404, 410) or "html" not in headers.get("content-type", "html").lower():
        return ""
    tests_cookies = len(body) <= _MAX_COOKIE_TEST and b"document.cookie" in body and b"location.reload(" in body
    ends = body[:_MAX_SCANNED] + body[_MAX_SCANNED:][-_MAX_SCANNED:]
    if not (tests_cookies or any(mark in ends for mark in _ALL)):
        return ""
    tree = LexborHTMLParser(body)
    # Not the text, where a page may write about these things, nor the links and images that it cites.
    parts = [node.text() for node in tree.css("script:not([type*='ld+json'])")]
    parts += [node.attributes.get("id") or "" for node in tree.css("div[id], form[id], script[id]")]
    for selector, name in (("script, iframe", "src"), ("link", "href"), ("meta[http-equiv]", "content")):
        parts += [node.attributes.get(name) or "" for node in tree.css(selector)]
    markup = "\n".join(parts)
    tree.strip_tags(["script", "style", "noscript", "template"])
    length = len(" ".join(tree.body.text().split())) if tree.body else 0
    is_bare = length <= _MAX_TEXT_BESIDE_SENSOR and not tree.css_first("a[href], #root, #app, #__next, main")
    if tests_cookies and is_bare and "location.reload(" in markup:
        return "a cookie test"
    tables = [_MARKS] * (length <= _MAX_TEXT) + [_SENSORS] * is_bare
    return next((vendor for table in tables for vendor, marks in table.items() if any(m in markup for m in marks)), "")
