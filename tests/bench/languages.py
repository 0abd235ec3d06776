"""Questions in six languages about notes in English. MODEL names the embedding model to try beside the default."""

import os
import tempfile

from hilo.index.local_embedder import LocalEmbedder
from tests.bench import engines

# Model-written and model-labelled: each fact, then a question about it in each language.
LANGUAGES = ("English", "Spanish", "German", "Russian", "Chinese", "Japanese")
FACTS = """\
My accountant is called Priya.|who does my bookkeeping?|¿quién es mi contable?|Wer ist mein Buchhalter?|кто мой бухгалтер?|我的会计是谁？|私の会計士は誰ですか？
I am allergic to peanuts.|which food is dangerous for me?|¿a qué soy alérgico?|Wogegen bin ich allergisch?|на что у меня аллергия?|我对什么过敏？|私は何のアレルギーですか？
Invoices go out on the third of each month.|when do we bill customers?|¿cuándo enviamos las facturas?|Wann verschicken wir Rechnungen?|когда мы отправляем счета?|我们什么时候寄发票？|請求書はいつ送りますか？
The spare key is under the blue flowerpot.|where is the extra key?|¿dónde está la llave de repuesto?|Wo ist der Ersatzschlüssel?|где запасной ключ?|备用钥匙在哪里？|予備の鍵はどこですか？
Our dog needs his pills every morning.|when does the pet get medicine?|¿cuándo toma el perro su medicina?|Wann bekommt der Hund seine Medizin?|когда собаке давать лекарство?|狗什么时候吃药？|犬はいつ薬を飲みますか？
The database is backed up every night.|how often do we save copies of the data?|¿cuándo se respalda la base de datos?|Wann wird die Datenbank gesichert?|когда делается резервная копия базы данных?|数据库多久备份一次？|データベースのバックアップはいつですか？
My daughter's birthday is in June.|when was my child born?|¿cuándo es el cumpleaños de mi hija?|Wann hat meine Tochter Geburtstag?|когда день рождения моей дочери?|我女儿的生日是什么时候？|娘の誕生日はいつですか？
I prefer a window seat on flights.|where do I like to sit on a plane?|¿qué asiento prefiero en el avión?|Wo sitze ich gern im Flugzeug?|какое место в самолёте я предпочитаю?|我坐飞机喜欢什么座位？|飛行機ではどの席が好きですか？
"""  # noqa: E501


def main():
    rows = [line.split("|") for line in FACTS.splitlines()]
    notes = {f"{number}.md": f"- {row[0]}\n" for number, row in enumerate(rows)}
    print(f"Right note first, of {len(rows)}\n\n| model | {' | '.join(LANGUAGES)} |\n|---|{'---|' * len(LANGUAGES)}")
    for name in filter(None, (engines.EMBEDDER.name, os.environ.get("MODEL"))):
        cells = []
        with tempfile.TemporaryDirectory() as folder:
            tree = engines.tree_of(notes, folder)
            for queries in list(zip(*rows, strict=True))[1:]:
                answers, _ = engines.hilo(tree, queries, 1, LocalEmbedder(name))
                cells.append(sum(hits == [(path, 1, 1)] for hits, path in zip(answers, notes, strict=True)))
        print(f"| {name} | {' | '.join(map(str, cells))} |")
