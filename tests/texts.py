"""Short texts in many languages, and generated ones in French and German."""

# ruff: noqa: E501, RUF001

OWLS = {
    "en": "The barn owl flies over the meadows at dusk, and it was nesting in the old church for many years.",
    "de": "Die Schleiereule fliegt in der Dämmerung über die Wiesen und brütet seit Jahren in alten Türmen.",
    "fr": "La chouette vole au cœur des prairies et niche depuis des années dans les tours de l'université.",
    "es": "La lechuza vuela sobre los prados al anochecer y desde hace años anida en las torres del pueblo.",
    "it": "Il barbagianni vola sui prati al tramonto e da molti anni nidifica nelle vecchie torri del paese.",
    "nl": "De kerkuil vliegt in de schemering over de weiden en broedt al jaren in de torens van het dorp.",
    "da": "Sløruglen flyver over engene, når det bliver mørkt, og den har i mange år ynglet i de gamle træer.",
    "pl": "Płomykówka lata o zmierzchu nad łąkami i od wielu lat gnieździ się w starych wieżach kościołów.",
    "tr": "İstanbul yakınlarındaki çayırlarda uçan bu baykuş, yıllardır eski kulelerde yuva yapıyor ve avlanıyor.",
    "ru": "Сипуха летает в сумерках над лугами и уже много лет гнездится на старых башнях этого города.",
    "el": "Η κουκουβάγια πετά πάνω από τα λιβάδια και φωλιάζει εδώ και χρόνια στους παλιούς πύργους.",
    "hi": "उल्लू शाम को खेतों के ऊपर उड़ता है और कई सालों से पुरानी किताबों वाले घर में रहता है।",
    "th": "นกแสกบินเหนือทุ่งหญ้าตอนพลบค่ำและทำรังในหอคอยเก่ามาหลายปีแล้ว",
    "zh": "仓鸮在黄昏时飞过草地，多年来一直在古老的钟楼里繁殖。我们用Python记录它们。",
    "ja": "メンフクロウは夕暮れに草原の上を飛び、何年も前から古い塔で子育てをしています。",
    "ko": "원숭이올빼미는 해질녘에 풀밭 위를 날고 여러 해 동안 오래된 탑에서 새끼를 길렀습니다.",
}

_WORDS = {
    "fr": {
        "function": "le la les de des et dans pour avec qui est une",
        "common": "année lieu travail partie gens temps façon nombre forme groupe cas point monde maison jour",
        "birds": "oiseau plume aile nid œuf bec poussin vol plumage migrer chant perchoir",
        "town": "conseil stationnement budget maire vote permis rue impôt réunion habitant billet autobus",
        "bread": "farine pâte four levure pétrir croûte miche beurre sucre cuire seigle brioche",
    },
    "de": {
        "function": "der die das und ist mit für nicht auf eine von zu",
        "common": "Jahr Ort Arbeit Teil Leute Zeit Weg Zahl Form Gruppe Fall Punkt Welt Haus Tag",
        "birds": "Vogel Feder Flügel Nest Ei Schnabel Küken Flug Gefieder ziehen Gesang Ast",
        "town": "Rat Parkplatz Haushalt Bürgermeister Wahl Antrag Straße Steuer Sitzung Anwohner Fahrschein Bus",
        "bread": "Mehl Teig Ofen Hefe kneten Kruste Laib Butter Zucker backen Roggen Gebäck",
    },
}


def foreign_prose(dice, language, subject, length=90):
    """Like `tests.webs.prose`."""
    kinds = [_WORDS[language][kind].split() for kind in ("function", "common", subject)]
    return " ".join(dice.choice(kinds[position % 3]) for position in range(length))
