"""Function words. Longer lists also drop words that can be a topic, such as "fire" or "interest"."""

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

STOPWORDS = {"english": frozenset(_ENGLISH.split()), "german": frozenset(_GERMAN.split())}
