"""Function words, which say nothing of a topic. In other languages their frequency discounts them."""

_BY_LANGUAGE = {
    "en": """a about above after again against all also although am among an and another any are as at be because
        been before being below between both but by can cannot could did do does doing down during each either else
        etc even ever every few for from further had has have having he her here hers him himself his how however i
        if in into is it its itself just least less let like ll many may me might more most much must my neither no
        nor not now of off often on once one only onto or other others our out over own per rather re same several
        shall she should since so some still such than that the their them themselves then there therefore these
        they this those though through thus to too two under until up upon us use used using ve very via was we well
        were what when where whether which while who whom whose why will with within without would yet you your""",
    "de": """aber alle allem allen aller alles als also am an andere anderen auch auf aus bei beim bereits bin bis da
        damit dann das dass dem den denn der deren des dessen die dies diese diesem diesen dieser dieses doch dort du
        durch ein eine einem einen einer eines einige er es etwa für gegen haben hat hatte hier ich ihm ihn ihnen ihr
        ihre ihren im immer in ins ist jede jeder jedoch kann kein keine können man mehr mit muss müssen nach nicht
        noch nun nur ob oder ohne schon sehr sein seine seiner selbst sich sie sind so soll sondern sowie um und uns
        unter vom von vor war waren was weil welche wenn wer werden wie wieder wir wird wo wurde wurden während zu
        zum zur zwischen über""",
    "es": """al algo ante aunque como con cuando de del desde donde el ella ellos en entre era es esa ese esta este
        esto estos está están fue ha han hasta hay la las le les lo los me mi muy más ni no nos otra otro para pero
        por porque puede que qué se ser si sin sobre son su sus también tiene todo todos un una uno ya""",
    "fr": """au aussi aux avec avoir ce cela ces cet cette comme dans de des donc dont du elle elles en entre est et
        il ils je la le les leur leurs lui mais même ne nous on ont ou où par pas peut plus pour qu que qui sa sans
        se ses si son sont sous sur tous tout très un une vous étaient était été être""",
    "it": """ad agli ai al alla alle anche che chi ci come con cui da dal dalla degli dei del della delle di dove ed
        era essere fra gli ha hanno il in la le lo loro ma nei nel nella non ogni per più può quando quello questa
        questo se si sono su sua sul sulla suo tra un una uno""",
    "nl": """aan al als bij daar dan dat de deze die dit door een en er had heb hebben heeft hem het hij hoe hun ik in
        is je kan maar meer met naar niet nog nu of om onder ook op over te tot uit van voor waar was wat we werd wij
        worden wordt ze zich zij zijn zo""",
    "pt": """ao aos as até com como da das de depois do dos ela ele eles em entre era essa esse esta este está foi há
        isso já mais mas mesmo muito na nas no nos não onde os ou para pela pelo pode por quando que se sem ser seu
        sua são também tem um uma""",
    "ru": """без более бы был была были было быть вам вас весь во вот все всех всё вы где да даже для до его ее если
        есть еще ещё её же за здесь из или им их как ко когда которая которые который которых кто ли либо между мне
        может можно мы на над нас не него нет ни них но об однако он она они оно от очень по под после при про свой
        себя со так также там тем то того тоже только том тот ты уже чем через что чтобы эта эти этих это этого этой
        этом этот""",
}
# What URLs and markup put into text in every language.
_EVERYWHERE = "asp aspx cgi com htm html http https jsp org php shtml www"


def stop_words(language: str) -> frozenset[str]:
    return frozenset(f"{_BY_LANGUAGE.get(language, '')} {_EVERYWHERE}".split())
