"""The words of an English sentence that say how the user asks, and not what for: "Can you find pages about ..."."""

import re

_SPEAKER = r"""
    (?:(?:i|we)(?:'(?:m|d|re|ve|ll))?(?:\s+(?:am|are|would|will|have|been|really|just|only|mostly|currently))*
    | (?:can|could|would|will)\s+you(?:\s+please)?
    | (?:where|how)\s+(?:can|do)\s+(?:i|we)(?=\s+(?:find|learn|read)\s)
    | please,?)\s+"""
_WISH = r"(?:want|need|like|love|wish|hope|trying|going)\s+"
_WISH_TO = rf"(?:{_WISH}(?:you\s+)?to\s+|help\s+(?:me|us)\s+(?:to\s+)?)"
_INTEREST = r"(?:looking\s+(?:for|into)|searching\s+for|interested\s+in|curious\s+about)\s+"
_SEEKING = r"""
    (?:find(?:ing)?(?:\s+out)?|(?:collect|gather|crawl|fetch|learn|read|research|study|understand)(?:ing)?
    | explor(?:e|ing)|know|explain|(?:look|search)\s+for
    | (?:get|see|tell|show|give|teach)(?=\s+(?:me|us|all|everything|pages|articles|information)\s))\s+"""
_ABOUT = r"(?:about|on|concerning|regarding|related\s+to)\s+"
_WORKS = "project|report|essay|paper|thesis|presentation|talk|class|course|assignment"
# What the user is making: "writing a short report on".
_OWN_WORK = rf"""
    (?:(?:writ|mak|prepar|creat|compil|giv)(?:e|ing)|(?:do|build|teach)(?:ing)?|work(?:ing)?\s+on)\s+
    (?:(?:an?|my|our|some)\s+)?(?:\w+\s+){{0,2}}?
    (?:{_WORKS}|research|book|article|review|survey|lesson|quiz|guide|corpus|collection|dataset|(?:data)?base)\s+{_ABOUT}"""
_DOCUMENTS = rf"""
    (?:(?:all|any|the|some|more|good|useful|recent|latest|web)\s+)*
    (?:pages|articles|documents|texts|materials?|content|sites|websites|information|info|resources|sources|papers
    | everything|anything)\s+(?:(?:that|which)\s+(?:are\s+|is\s+)?|there\s+is\s+)?
    (?:{_ABOUT}|(?:explain(?:ing)?|describ(?:e|ing)|cover(?:ing)?|discuss(?:ing)?)\s+)"""
_OBJECT = rf"(?:{_DOCUMENTS}|(?:(?:more|all|a\s+lot)\s+)?about\s+)"
_REQUEST = re.compile(
    rf"""(?:(?:hi|hello)[,!]?\s+)?
    (?:(?:{_SPEAKER}{_WISH_TO}*)?(?:{_INTEREST})?{_SEEKING}{_OBJECT}
    | {_SPEAKER}(?:{_WISH_TO}*(?:{_OWN_WORK}|{_INTEREST}|{_SEEKING}(?:(?:me|us)\s+)?)|{_WISH_TO}+|{_WISH}){_OBJECT}?
    | (?:help\s+(?:me|us)\s+{_SEEKING}|{_SEEKING}(?:me|us(?=\s+about))\s+|{_INTEREST}){_OBJECT}?
    | (?:please,?\s+)?(?:{_DOCUMENTS}|all\s+about\s+)
    | (?:my|our)\s+(?:\w+\s+){{1,2}}is\s+{_ABOUT})""",
    re.IGNORECASE | re.VERBOSE,
)
# Why it is wanted. Only a request has that: "laptops for a school project" is one subject.
_PURPOSE = re.compile(
    rf"""(?:,?\s+(?:because|so\s+that|so\s+(?:i|we)\s+can|for\s+(?:my|our))\s[^"]*+
    | ,?\s+for\s+an?\s+(?:\w+\s+)?(?:{_WORKS})
    | ,?\s+(?:for\s+(?:me|school|work)|please)
    | [,.!?]\s+thank(?:s|\s+you))+\Z""",
    re.IGNORECASE | re.VERBOSE,
)
_QUESTION = re.compile(
    r"""(?:what|who)(?:'s|\s+(?:is|are|was|were))\s+(?:an?\s+)?(.+)
    | how\s+(?:do(?:es)?\s+)?(?!to\s|can\s|i\s)(?:an?\s+)?(.+?)\s+works?(?=\Z|,|\s+and\s)(.*)""",
    re.IGNORECASE | re.VERBOSE,
)
EDGES = " ,;:.!?"


def subject_of(text: str) -> str:
    text = text.rstrip(EDGES)
    request = _REQUEST.match(text)
    if request and not text.istitle():  # "All About Eve"
        text = _PURPOSE.sub("", text[request.end() :]).rstrip(EDGES) or text
    question = _QUESTION.fullmatch(text)
    return "".join(question.groups("")) if question else text
