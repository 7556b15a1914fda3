import pytest

from focuscrawl.parsing.challenges import challenger
from tests.parsing.samples import prose

ARTICLE = f"<main><p>{prose(1, 400)}</p></main>"


@pytest.mark.parametrize(
    ("status", "headers", "body", "vendor"),
    [
        (403, {"cf-mitigated": "challenge"}, "", "Cloudflare"),
        (202, {"x-amzn-waf-action": "challenge"}, "", "AWS WAF"),
        (405, {"x-amzn-waf-action": "captcha"}, "", "AWS WAF"),
        (429, {"x-vercel-mitigated": "challenge"}, "", "Vercel"),
        (200, {}, "<title>Un instant…</title><script>window._cf_chl_opt={}</script>", "Cloudflare"),
        (200, {}, '<h1>ボットではないことを確認</h1><script id="anubis_challenge">{}</script>', "Anubis"),
        (202, {}, '<script src="https://a.b.token.awswaf.com/a/challenge.js"></script>', "AWS WAF"),
        (403, {}, '<script src="https://ct.captcha-delivery.com/c.js"></script>', "DataDome"),
        (403, {}, '<div id="px-captcha"></div>', "HUMAN"),
        (200, {}, '<script src="/_Incapsula_Resource?SWJIYLWA=1"></script>', "Imperva"),
        (307, {}, "<script>var sucuri_cloudproxy_js=''</script>", "Sucuri"),
        (202, {}, '<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">', "SiteGround"),
        (200, {}, '<link href="/_fs-ch-1T1/assets/styles.css">', "Fastly"),
        (200, {}, '<script>document.cookie="k=7";location.reload()</script>', "a cookie test"),
    ],
)
def test_challenges_are_known_in_any_language(status, headers, body, vendor):
    assert challenger(status, headers, body.encode()) == vendor


@pytest.mark.parametrize(
    "body",
    [
        "<title>Just a moment...</title><p>Why our shop verifies that you are human.",
        "<p>Look for <code>window._cf_chl_opt</code> or <code>&lt;script id=anubis_challenge&gt;</code>.",
        '<p>Open on Sundays.<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>',
        '<p>Open on Sundays. <a href="/">Home</a><script src="/_Incapsula_Resource?SWJIYLWA=1"></script>',
        '<div id="root"></div><script src="https://a.b.token.awswaf.com/a/challenge.js"></script>',
        '<p>Open. <a href="/">Home</a><script>en=()=>{document.cookie="l=en";location.reload()}</script>',
        f'{ARTICLE}<div id="px-captcha"></div>',
    ],
)
def test_pages_of_protected_sites_and_pages_about_challenges_are_none(body):
    assert challenger(200, {"content-type": "text/html"}, body.encode()) == ""
