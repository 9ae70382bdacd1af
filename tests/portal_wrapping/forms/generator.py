"""Random pages with a search form, in sound and in broken markup."""

import random

FIELDS = [
    '<input type=hidden name=NAME value="a b~*&amp;ä→">',
    '<input type=hidden name=NAME value="one&#10;two&#13;">',
    "<input type=hidden name=_charset_>",
    "<input type=hidden name=NAME value=1 disabled>",
    '<input name=NAME value="e&#10;n" readonly>',
    "<input name=NAME dirname=NAME.dir>",
    "<span dir=rtl><input name=NAME value=x readonly dirname=NAME.dir></span>",
    "<input type=number name=NAME value=many readonly>",
    "<input type=range name=NAME>",
    "<input type=range name=NAME min=1 max=10 step=2>",
    "<input type=color name=NAME>",
    "<input type=checkbox name=NAME checked>",
    "<input type=checkbox name=NAME value=1 checked><input type=checkbox name=NAME value=2 checked disabled>",
    "<input type=radio name=NAME value=1 checked><input type=radio name=NAME value=2 checked>",
    "<input type=radio name=NAME value=1 checked><input type=radio name=NAME checked disabled>",
    "<select name=NAME><option> An  owl&nbsp;<option>B</select>",
    "<select name=NAME size=5><option>A<option>B</select>",
    "<select name=NAME multiple><option selected>A<option>B<option selected value=3>C</select>",
    "<select name=NAME><option disabled selected>A<option>B</select>",
    "<select name=NAME><optgroup disabled><option>A</optgroup><option>B</select>",
    "<select name=NAME></select>",
    "<textarea name=NAME>\none\ntwo &lt;/form></textarea>",
    "<textarea name=NAME disabled>one</textarea>",
    "<input type=reset name=NAME><input type=button name=NAME value=Go>",
    "<input type=hidden name=NAME value=1 form=f>",
    "<input type=hidden name=NAME value=1 form=other>",
    '<input type=hidden name=NAME value=1 form="">',
]
SURROUNDINGS = [
    *["{}"] * 6,
    "<div>{}",
    "</div>{}",
    "<p><label>{}</label>",
    "<fieldset disabled>{}</fieldset>",
    "<fieldset disabled><legend>{}</legend></fieldset>",
    "<fieldset disabled><legend></legend><legend>{}</legend></fieldset>",
    "<template>{}</form></template>",
    "<!-- </form> -->{}",
    "<script>'</form>'</script>{}",
    "<form action=/inner>{}",
    "<table><tr><td>{}</table>",
]
BUTTONS = [
    "<input type=submit name=go {}>",
    "<input type=submit value=Search {}>",
    "<input type=submit name=go value='' {}>",
    "<button name=go {}>Search</button>",
    "<button name=go value=1 {}>Search</button>",
    "<input type=image alt=Search {}>",
    "<input type=image name=go value=1 alt=Search {}>",
]
TARGETS = [
    *[""] * 3,
    'PREFIXaction="/other?old=1#top"',
    'PREFIXaction=""',
    "PREFIXmethod=POST",
    "PREFIXmethod=put",
    "PREFIXmethod=post PREFIXenctype=multipart/form-data",
]
# Chromium garbles plain text that only the form or only the button asks for.
PLAIN_TEXT = "PREFIXmethod=post PREFIXenctype=text/plain"
LAYOUTS = [
    "{form}{start}{0}{1}{2}</form>{3}",
    "{0}<div>{form}{start}{1}</div>{2}</form>{3}",
    "{form}{start}<div>{0}</form>{1}</div>{2}{3}",
    "<table><tr><td>{form}{start}{0}</td><td>{1}</form>{2}</td></tr></table>{3}",
    "<table>{form}<tr><td>{start}{0}<td>{1}</tr>{2}</form></table>{3}",
    "{form}{start}<table><tr><td>{0}</form>{1}</table>{2}{3}",
]


def page(seed):
    """Its form has the id "f", the box "q", and one button that submits."""
    dice = random.Random(seed)

    def fields(part):
        chosen = (dice.choice(FIELDS).replace("NAME", f"{part}{n}") for n in range(dice.randrange(4)))
        return "".join(dice.choice(SURROUNDINGS).format(field) for field in chosen)

    charset = dice.choice(["", "", "accept-charset=ISO-8859-1", "accept-charset='none koi8-r'"])
    of_form, of_button = dice.choices(TARGETS, k=2) if seed % 10 else (PLAIN_TEXT, "")
    form = f"<form id=f {of_form.replace('PREFIX', '')} action=find {charset}>"
    button = dice.choice(BUTTONS).format(of_button.replace("PREFIX", "form") + " id=press")
    start = f"<input type=search name=q>{button}"
    return "<!doctype html><body>" + dice.choice(LAYOUTS).format(*map(fields, "abcd"), form=form, start=start)
