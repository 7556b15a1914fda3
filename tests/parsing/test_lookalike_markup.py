"""Content whose names or elements suggest boilerplate, and the reverse."""

import pytest

from tests.parsing.samples import FIRST, SECOND, page_of, prose

ARTICLE = "<meta property=og:type content=article>"
ASH = "Glazes made from wood ash run more than others, so leave a finger of bare clay above the foot of every pot."


def between_paragraphs(markup, head):
    text = page_of(f"{head}<main><article><p>{FIRST}</p>{markup}<p>{SECOND}</p></article></main>").text
    return text.removeprefix(FIRST).removesuffix(SECOND).strip()


@pytest.mark.parametrize("head", ["", ARTICLE])
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (f"<div class=promo><p>{ASH}</div>", ASH),
        (f"<div class=promo><p>{ASH}</p><a href=/shop>Shop now</a></div>", ""),
        (f"<div class=gallery><img src=a.jpg><p>{ASH}</p><button>Next</button></div>", ASH),
        (f"<section class=modal-verbs><p>{ASH}</section>", ASH),
        (f"<div class='modal fade'><p>{ASH}</div>", ""),
        (f"<div class=login-modal><p>{ASH}</p><input></div>", ""),
        (f"<div class=ad-hoc-networks><p>{ASH}</div>", ASH),
        (f"<p class='d-none d-md-block'>{ASH}<p class=d-md-none>{ASH}", ASH),
        ("<x-para>Wedge it.</x-para> <!-- --> <x-para>Centre it.</x-para>", "Wedge it.\nCentre it."),
        ("<p><x-term>Cone</x-term> <x-term>ten</x-term></p>", "Cone ten"),
        ("<div><x-term>Cone</x-term> six</div><div><b><x-sum>5</x-sum></b> pots</div>", "Cone six\n5 pots"),
        ("<app-footer>All rights reserved</app-footer>", ""),
        ("<p>Add <span class=tooltip>grog<span class=tooltiptext>fired clay</span></span> now", "Add grog now"),
        ("<object data=a.svg><p>Your browser cannot show this</object>", ""),
    ],
)
def test_what_a_reader_sees(markup, text, head):
    assert between_paragraphs(markup, head) == text


def test_an_article_is_not_outweighed_by_the_teasers_after_it():
    teasers = "".join(f"<article><p>{prose(number, 40)}</article>" for number in range(2, 42))
    story = prose(1, 200)
    page = page_of(f"{ARTICLE}<main><article><h1>Kilns</h1><p>{story}</article><div>{teasers}</div></main>")
    assert page.text == f"Kilns\n{story}"


def test_a_hidden_copy_for_machines_is_not_read_twice():
    body = f"<p>{prose(1, 150)}<p>{prose(2, 150)}"
    page = page_of(f"<div style=display:none><div itemprop=articleBody>{body}</div></div><div>{body}</div>")
    assert page.text == f"{prose(1, 150)}\n{prose(2, 150)}"


def test_a_footer_after_the_text_gives_only_its_links():
    page = page_of(f"<div><p>{prose(1, 300)}</div><footer><p>Ours<p><a href=/a><img></a><a href=/a>About</a></footer>")
    assert (page.text, [link.anchor for link in page.links]) == (prose(1, 300), ["About"])


def test_a_long_article_among_many_templates_is_whole():
    wrappers = "".join(f"<div class=column-{letter}>" for letter in "abcdefghijklmnopqrstuvwxyz")
    paragraphs = [prose(number, 20) for number in range(30)]
    page = page_of(f"{ARTICLE}{wrappers}<article><p>{'<p>'.join(paragraphs)}</article>")
    assert page.text.splitlines() == paragraphs


def test_the_terms_of_a_definition_list_are_bold():
    assert page_of("<dl><dt>Grog<dd>Fired <i>clay</i></dl>").markdown == "**Grog**\n\nFired *clay*"
