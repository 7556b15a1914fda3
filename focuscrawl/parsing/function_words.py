"""The commonest words of each language whose script does not give it away."""

_LISTS = {
    "en": """
        the of and to in is that for it with as was on are be by this from or at an which not have has but they you
        we can will their were been its also more when these than other into how what about there would our your his
        she
    """,
    "de": """
        der die und in den von zu das mit sich des auf für ist im dem nicht ein eine als auch es an werden aus er
        hat dass sie nach wird bei einer um am sind noch wie einem über einen zum war haben nur oder aber zur durch
        wenn kann ich wir diese
    """,
    "fr": """
        de la le et les des en un du une que est pour qui dans par plus pas au sur ne se ce il sont avec ou son aux
        cette mais comme nous vous être été elle ces leur peut qu tout
    """,
    "es": """
        de la que el en y los del se las por un para con no una su al es lo como más pero sus le ya este sí porque
        esta entre cuando muy sin sobre también hay donde desde todo puede son fue está
    """,
    "pt": """
        de que do da em um para é com não uma os no se na por mais as dos como mas foi ao ele das tem seu sua ou ser
        quando muito há nos já está também pelo pela são você pode
    """,
    "it": """
        di che il la in un per è una non del le si con da della dei al più sono come ma anche nel alla gli delle
        questo lo nella ha essere può se degli sul tra questa
    """,
    "nl": """
        de van het een en in is dat op te zijn voor met die niet aan er om ook als dan maar bij of uit nog worden
        door naar heeft wordt deze kan ze je dit werd hij
    """,
    "sv": """
        och att det som en på är av för med till den har de inte om ett han men var jag sig från vi så kan när också
        efter eller vid ska hur mycket detta
    """,
    "da": """
        og at det er en til på som de med af for ikke der den har et om var fra kan sig men så også efter eller ved
        skal blev være meget nogle hvad ud op mig hvis denne bliver
    """,
    "no": """
        og at det er en til på som de med av for ikke å den har et om var fra kan seg men så også etter eller ved
        skal ble være mye noen hva ut opp meg hvis denne blir
    """,
    "fi": """
        ja on ei että se oli hän mutta ovat kun myös tai joka sen kuin niin ole mukaan voi sekä jos tämä vain ollut
        jotka kanssa sitä jälkeen nyt
    """,
    "pl": """
        w z na się nie do to że jest jak po co ale od za przez dla tym czy są oraz lub jego może być tak tylko który
        które już przy ich też
    """,
    "cs": """
        se na je že v z do to ve pro za by ale jako po jsou od tak nebo které který při jeho být také jsem byl již
        až jen může podle když než
    """,
    "sk": """
        sa na je že v z do to vo pre za by ale ako po sú od tak alebo ktoré ktorý pri jeho byť aj som bol už až len
        môže podľa keď než
    """,
    "hr": """
        je u se na da za su od ne koji iz što kao ili će bi sa ali po koje biti nije samo kako koja može sve još bio
        ga te
    """,
    "sl": """
        je in se na da za so v z ki pa ne tudi bi po kot iz bo ali pri od lahko ni še sem kar če tako zato bil
    """,
    "hu": """
        az és hogy nem egy is meg de van csak már ez vagy még mint volt el ki azt kell ha után amely lehet között
        szerint nagyon
    """,
    "ro": """
        de și şi în la cu pe care din este un pentru nu se mai să ca sau sunt al fost ce prin dar lui acest această
        poate fi
    """,
    "tr": """
        ve bir bu için ile de da olarak çok daha olan gibi en ne kadar sonra ama veya her değil ise ya olduğu göre
        var tarafından ancak
    """,
    "id": """
        yang dan di dengan untuk dari ini itu dalam tidak pada akan ke adalah juga atau oleh ada dapat sebagai
        karena bisa anda mereka telah
    """,
    "vi": """
        và của là có trong các được cho không một những với để này người khi đã từ trên sẽ cũng như thể bạn về
    """,
    "ca": """
        de la que el en les del els per un una amb no és al es com més però dels seu aquest aquesta són també pot ha
        hi ser quan
    """,
    "ru": """
        и в не на что с по как это к из у за от для о но он же то все так его или при если только был также может
        быть они она мы вы которые чтобы
    """,
    "uk": """
        і в не на що з по як це до із у за від для про але він та то всі так його або при якщо тільки був також може
        бути вони вона ми ви які щоб є
    """,
    "bg": """
        и в не на че с по като това към от за да се е са но той ще които който или при ако само беше също може бъде
        те тя ние си във със
    """,
    "sr": """
        и у не на да са по као то из за од се је су али он ће који која које или ако само био није што може бити они
        она би
    """,
    "ar": """
        في من على أن إلى عن مع هذا التي الذي هذه أو ما لا كان ذلك بين كل قد بعد إن هو هي يمكن إذا
    """,
    "fa": """
        در به از که این را با است برای آن یک می خود تا بر هم شود های ها شده یا نیز کند شد
    """,
    "ur": """
        کے میں کی ہے اور سے کو کا نے پر ہیں کہ یہ ایک بھی نہیں تھا کیا لیے
    """,
}
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}
