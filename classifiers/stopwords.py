"""Function words. Longer lists also drop words that can be a topic, such as "fire" or "interest"."""

# ruff: noqa: RUF001

_ENGLISH = """
a about above after again against all also am among an and any are as at be because been before being below
between both but by can could did do does doing down during each either few for from further had has have
having he her here hers herself him himself his how however i if in into is it its itself just may me might
more most much must my myself neither no nor not now of off on once only onto or other our ours ourselves out
over own s same shall she should since so some such t than that the their theirs them themselves then there
these they this those though through thus to too under until up upon very was we were what when where whether
which while who whom whose why will with within without would yet you your yours yourself
"""

_GERMAN = """
ab aber alle allem allen aller alles als also am an andere anderen auch auf aus bei beim bereits bin bis bist
bzw da dabei dafür damit dann daran darauf das dass dazu dein deine dem den denen denn der deren des dessen
dich die dies diese diesem diesen dieser dieses dir doch dort du durch ein eine einem einen einer eines er es
etwa etwas euch euer für gegen habe haben hat hatte hatten hier ich ihm ihn ihnen ihr ihre ihrem ihren ihrer
ihres im in ins ist ja je jede jedem jeden jeder jedes jedoch kann kein keine keinen können könnte man mehr
mein meine mich mir mit muss müssen nach nicht nichts noch nun nur ob oder ohne schon sehr sein seine seinem
seinen seiner seit selbst sich sie sind so soll sollen sollte sondern sowie über um und uns unser unsere unter
viel viele vom von vor während war waren was weil welche welcher wenn wer werde werden wie wieder will wir
wird wo wurde wurden würde zu zum zur zwischen
"""

_OTHERS = {
    "ar": """
    أن إن إلى أو أي التي الذي الذين بعد بين ثم حتى ذلك على عن عند في قبل قد كان كانت كل كما لا لم لكن ما مع من
    هذا هذه هو هي و وفي ولا ومن
    """,
    "ca": """
    a al als amb aquest aquesta aquests com d de del dels el els en entre era es és està fins ha han hi i l la
    les li més molt no o per però perquè pot quan que què s se sense ser seu seus seva si sobre són també tot
    un una va van
    """,
    "cs": """
    a aby ale ani až bude by byl byla byli bylo být co do i jak jako je jeho jejich její jen ještě již jsem
    jsme jsou k kde když která které který kteří mezi může na nebo než není o od po pod podle pouze pro
    protože před při s se si své tak také tato ten tento to toto u už v ve však z za ze že
    """,
    "da": """
    af alle at blev blive bliver da de dem den denne der deres det dette disse du efter eller en end er et for
    fra ham han hans har havde hun hvad hvis hvor i ikke jeg kan kun kunne man med meget men mod nogle noget
    nu når og også om op over på sig sin sine skal som så til ud under var ved vi vil være været
    """,
    "el": """
    αλλά αν από αυτά αυτή αυτό για δεν είναι ένα έχει έχουν η ή ήταν θα και κατά με μετά μια να ο οι όπως όταν
    ότι που σε στα στη στην στις στο στον στους τα τη την της τις το τον του τους των ως
    """,
    "es": """
    a al algo algunos ante antes aquí así aunque cada como con contra cual cuando de del desde donde durante e
    el él ella ellas ellos en entre era eran es esa ese eso esta está están estas este esto estos fue fueron
    ha había han hasta hay la las le les lo los más me mi mucho muy ni no nos o otra otras otro otros para
    pero por porque puede pueden que qué quien se sea según ser si sí sido sin sobre son su sus también tan te
    tiene tienen toda todas todo todos tu un una unas uno unos y ya yo
    """,
    "fi": """
    ei eivät että he hän hänen ja jo joka jotka jos jossa kanssa koska kuin kun me mikä minä mitä mukaan mutta
    myös ne niiden niin nyt ole oli olivat olla ollut on ovat se sekä sen siitä sitä tai tämä tämän vaan vai
    vain vielä voi
    """,
    "fr": """
    a à afin ai ainsi alors après au aucun aussi autre autres aux avaient avait avant avec avoir c ce cela
    celle celui ces cet cette ceux chaque chez comme contre d dans de depuis des donc dont du elle elles en
    encore entre est et étaient était être eux il ils j je jusqu l la le les leur leurs lors lui m ma mais me
    même mes moins mon n ne ni nos notre nous on ont ou où par parce pas pendant peu peut peuvent plus pour
    puis qu quand que quel quelle qui s sa sans se selon sera ses si soit son sont sous sur t te tous tout
    toute toutes très tu un une vers vos votre vous y
    """,
    "hi": """
    अपने इस उस एक और कर का कि किया की के को गया जो तक तो था थी थे नहीं ने पर भी में यह या लिए वह वे से ही है
    हैं हो
    """,
    "hu": """
    a akkor aki ami amely amikor az azonban azt be csak de egy el és ez ezt fel ha hanem hogy is itt kell ki
    között lehet lesz már meg még mert mint minden nagyon nem nincs pedig sem szerint után vagy van vannak
    volt
    """,
    "id": """
    ada adalah akan atau bagi bahwa belum bisa dalam dan dapat dari dengan di dia hanya harus ia ini itu jika
    juga kami karena ke kepada kita lebih mereka oleh pada para saat saya sebagai sebuah secara sudah tapi
    telah tersebut tetapi tidak untuk yang
    """,
    "it": """
    a ad agli ai al all alla alle allo anche ancora c che chi ci come con cui d da dai dal dall dalla dalle
    degli dei del dell della delle dello di dopo dove e è ed era erano essere fino fra gli ha hanno ho i il in
    io l la le lei lo loro lui ma mentre mi molto ne negli nei nel nell nella nelle noi non o ogni per perché
    però più può quale quando quella quello questa queste questi questo se senza si sia sono su sua sue sui
    sul sulla suo suoi tra tutti tutto un una uno
    """,
    "nl": """
    aan al alle als bij daar dan dat de deze die dit door dus een en er geen haar had heb hebben heeft hem het
    hier hij hoe hun ik in is je kan kunnen maar me meer men met mijn moet na naar niet nog nu of om omdat
    onder ons onze ook op over te tegen toch toen tot tussen u uit uw van veel voor waar waren was wat we wel
    werd werden wij worden wordt zal ze zich zij zijn zo zonder zou
    """,
    "no": """
    alle at av bare ble bli blir da de dem den denne der deres det dette disse du eller en enn er et etter for
    fra hadde ham han hans har hun hva hvis hvor i ikke jeg kan kunne man med men mot mye noe noen nå når og
    også om opp over på seg sin sine skal som så til under ut var ved vi vil være vært å
    """,
    "pl": """
    a aby ale ani aż bardzo bez będzie bo by być był była było były co czy dla do gdy gdzie go i ich im jak
    jako je jego jej jest jeszcze jeśli już kiedy która które którego który których lub ma między może można
    na nad nie niż o od oraz po pod przed przez przy są się swoje ta tak także te tego tej ten też to tylko
    tym u w we więc z za ze że
    """,
    "pt": """
    a à ao aos após as às até cada com como da das de dela dele depois do dos e é ela elas ele eles em entre
    era essa esse esta está estão este eu foi foram há isso isto já lhe mais mas me mesmo muito na não nas nem
    no nos num numa o onde os ou para pela pelas pelo pelos pode por porque quando que quem são se sem ser seu
    seus sobre sua suas também tem têm todo todos um uma você
    """,
    "ro": """
    a această acest aceste acestea ai al ale am ar are au ca că care ce cea cel cele când cu cum dacă dar de
    despre din după ea ei el este fi fie foarte fost iar în între la le lor lui mai nu o pe pentru poate prin
    până sa să sau se și sunt un unei unui va
    """,
    "ru": """
    а без бы был была были было быть в вам вас весь во вот все всех вы где да даже для до его ее её если есть
    еще ещё же за и из или им их к как когда кто которая которые который ли между меня мне может можно мы на
    над нас не него нет ни них но о об он она они оно от очень по под после при с свои своих свой себя со так
    также там то того тоже только том у уже чем через что чтобы эта эти это этого этой этом этот я
    """,
    "sv": """
    alla att av bara blev bli blir de dem den denna deras dessa det detta du då där efter eller en ett från
    för ha hade han hans har hon hur här i inte jag kan man med men mot mycket nu när någon något och också om
    på sig sin sina sitt ska skulle som så till under upp ut vad var vara varit vi vid än är även över
    """,
    "tr": """
    ama ancak bir biz bu bunu da daha de değil diye en fakat gibi göre hem her için ile ise kadar ki mi mı ne
    o olan olarak oldu olduğu onu onun sonra şu ve veya ya çok
    """,
    "uk": """
    а або але б без був була були було бути в вже ви від вона вони воно він все де для до же з за зі і із й
    його коли ми між може на над не ні під після по при про своїх та так також те тільки то у це цей ці цього
    ця через чи що щоб я як яка який які якщо є їх її
    """,
}

STOPWORDS = {
    code: frozenset(listed.casefold().split())
    for code, listed in {"en": _ENGLISH, "de": _GERMAN, **_OTHERS}.items()
}
"""By ISO 639-1 code."""
