"""What a stored purge takes from a text. «» marks what goes."""

import re
from dataclasses import replace

import pytest

from hilo.memory.purged import MARK, Fingerprint, Purged

# These hold also for a purge that has only a length, a sum and a digest.
BY_BOUNDARIES = [
    ("Ed Chan", "«Ed Chan» requested changes; «ED CHAN»'s «EdChan» _«ed_chan»_ Ted Chan, Ed Chang, Ed Chané"),
    ("Ed Chan", r'{"a": "x\n«Ed Chan»", "b": "Ed Chan\u00e9"} ?q=%22«Ed%20Chan»%22 request%65d%20changes'),
    ("Ed Chan", "我的房东是«Ed Chan»先生 «Ed Chan»은 request\u00aded changes"),
    ("Martin", "«Martin», Martinez, Martin2, smarting"),
    ("René Roy", "«Rene\u0301 Roy» Irène Royer René Royé"),
    ("Иван Петров", "«ИВАН ПЕТРОВ», диван Петровых, Иван Петрова"),
    ("حسن", "«حسن» و محسن و «حَسَن» و حسنات"),
    ("محمد علي", "قال «محمد علي» و«محمد علي» ومحمد عليان"),
    ("राम", "«राम» ने आराम किया, रामायण, रामा"),
    ("김민수", "«김민수»는 «김민수» 씨, «김민수»님에게 김민숙 김민수학원 박김민수"),
    (
        "김민수",
        "«\u1100\u1175\u11b7\u1106\u1175\u11ab\u1109\u116e» \u1100\u1175\u11b7\u1106\u1175\u11ab\u1109\u116e\u11a8",
    ),
    ("王芳", "我的会计是«王芳»。«王芳»在三楼"),
    ("山田太郎", "担当は«山田 太郎»さんです"),
    ("アンナ", "«アンナ»さんとジョアンナさん"),
    ("สมชาย", "คุณ«สมชาย»มาแล้ว สมชายา"),
    ("ann@example.com", "<«ann@example.com»> joann@example.com jo.ann@example.com"),
    ("ann@example.com", "mailto:«ann@example.com». jo-ann@example.com jo_ann@example.com ann@example.com.au"),
    ("10.0.0.12", "«10.0.0.12»:80 10.0.0.123 110.0.0.12 1.10.0.0.12"),
    ("123456", "It is «123456». Not 3.123456, 123456.5 or 1234567"),
    ("Ronald", "\x1b[1;31m«Ronald»\x1b[0m " + r"\u001b[31m«Ronald» McRonald"),
    ("דוד לוי", "«דוד לוי» ל«דוד לוי» «דָּוִד לֵוִי» דוד לויתן"),
    ("Οδυσσέας", "«ΟΔΥΣΣΕΑΣ»"),
    ("PROJ-123", "«PROJ-123» PROJ-1234"),
    ("12 Elm Street", "«12 Elm Street» 112 Elm Street"),
    ("sk-9f8a7b6c5d4e", "TOKENx«sk-9f8a7b6c5d4e»77 0«sk-9f8a7\n  b6c5d4e»0"),
    ("hunter2", "my«hunter2»pass"),
    ("AKIAQWERTYUIOPASDFGH", "X«AKIAQWERTYUIOPASDFGH»Y"),
    ("qZxWvKpLmN", "aa«qZxWvKpLmN»bb"),
    ("4155550123", "+1«4155550123»"),
]
BY_SPELLING = [
    ("Justin", "«Justin» came just in time"),
    ("Ben Ding", "«Ben Ding» is bending; «BenDing», «bending»@example.com, «ben-ding».md"),
    ("McDonald", "«mcdonald» and «Mc Donald»"),
    ("Ed Chan", "- ask Ed\n- Chan knows «Ed\nChan»"),
    ("Zorblax Quixley", "«zorblaxquixley»"),
    ("कुमार", "«कुमार» कमार कुमारे"),
    ("かきた", "«かきた»とがきた"),
    ("ข้าว", "กิน«ข้าว»สีขาวดูข่าว"),
    ("Зайка", "«зайка» и заика"),
]


def check(purged, text):
    assert purged.scrub(re.sub("[«»]", "", text)) == re.sub("«[^»]*»", MARK, text)


@pytest.mark.parametrize(("named", "text"), BY_BOUNDARIES + BY_SPELLING)
def test_it_takes_what_was_named_and_no_more(named, text):
    fresh = Fingerprint.of_text(named)
    check(Purged([fresh]), text)
    check(Purged([replace(fresh, folded=None)]), text)


@pytest.mark.parametrize(("named", "text"), BY_BOUNDARIES)
def test_so_does_a_purge_from_before_anchors_and_spellings(named, text):
    check(Purged([replace(Fingerprint.of_text(named), folded=None, anchor=None, spellings=None)]), text)


@pytest.mark.parametrize("anchored", [True, False])
def test_each_of_many_purges_is_found(db, monkeypatch, anchored):
    monkeypatch.setattr("hilo.memory.purged._STRETCH", 50)
    names = [f"{'Ann' * (1 + number % 3)} Other{number}" for number in range(100)]
    Purged([Fingerprint.of_text(it) for it in names]).store(db)
    if not anchored:
        db.execute("UPDATE purges SET anchor = NULL, spellings = NULL")
    assert Purged.load(db).scrub(", ".join(names)) == ", ".join([MARK] * 100)
