"""Forget takes what was named and no more, in any script."""

import pytest

from hilo.memory.forgotten import Forgotten
from hilo.memory.phrases import Phrase, names_a_fact
from tests.support.cli import hilo
from tests.support.homes import write_notes
from tests.support.nights import night
from tests.support.turns import live_handover

pytestmark = pytest.mark.agent(semantic=False)

# What stands before the sentence, the sentence with the space after it, and what follows.
PARAGRAPHS = {
    "Chinese": ("我的会计是王芳。", "办公室在三楼。", "发票每月三号寄出。"),
    "Chinese with quotes": ("他说：“会计是王芳。”", "办公室在三楼！", "发票每月三号寄出。"),
    "Chinese with ASCII stops": ("我的会计是王芳.", "办公室在三楼!", "发票每月三号寄出."),
    "Japanese": ("会計士は田中さんです。", "オフィスは３階にあります。", "請求書は毎月送ります。"),
    "Korean": ("회계사는 김민수입니다. ", "사무실은 삼층에 있습니다. ", "청구서는 매월 보냅니다."),
    "Thai": ("นักบัญชีของฉันคือสมชาย ", "สำนักงานอยู่ชั้น 3 ของอาคาร ", "ใบแจ้งหนี้ส่งทุกเดือน"),
    "Khmer": ("គណនេយ្យករគឺសុខា។ ", "ការិយាល័យនៅជាន់ទីបី។ ", "វិក្កយបត្រផ្ញើរាល់ខែ។"),
    "Burmese": ("စာရင်းကိုင်က မောင်မောင်ပါ။ ", "ရုံးခန်းက တတိယထပ်မှာပါ။ ", "ဘီလ်ကို လစဉ်ပို့တယ်။"),
    "Hindi": ("मेरी लेखाकार प्रिया है। ", "दफ़्तर तीसरी मंज़िल पर है। ", "बिल हर महीने जाता है।"),
    "Arabic": ("من هو المحاسب؟ ", "المكتب في الطابق الثالث؛ ", "الفواتير شهرية."),
    "Urdu": ("محاسب احمد ہے۔ ", "دفتر تیسری منزل پر ہے۔ ", "بل ماہانہ ہے۔"),
    "Greek": ("Ποιος είναι ο λογιστής\u037e ", "Το γραφείο είναι στον τρίτο όροφο· ", "τα τιμολόγια είναι μηνιαία."),
    "Armenian": ("Հաշվապահը Անին է։ ", "Գրասենյակը երրորդ հարկում է: ", "Հաշիվները ամսական են։"),
    "Amharic": ("የሂሳብ ሹሙ አበበ ነው። ", "ቢሮው ሶስተኛ ፎቅ ላይ ነው። ", "ደረሰኝ በየወሩ ይላካል።"),
    "Russian": ("Бухгалтер — А. С. Иванов. ", "Офис снимает И. Петров. ", "Счета приходят ежемесячно."),
    "English after a short word": ("The shop is written in Go. ", "Dr. J. Quill wrote it in C. ", "It is fast."),
}


@pytest.mark.parametrize(("before", "sentence", "after"), PARAGRAPHS.values(), ids=PARAGRAPHS)
def test_one_sentence_goes_from_notes_messages_and_handovers(agent, db, before, sentence, after):
    write_notes(agent.tree, {"a.md": f"- 2026-03-02: {before}{sentence}{after}\n"})
    hilo("forget", sentence.rstrip(" .。!！។။।؛۔·:።"))
    assert agent.tree.read_exact("a.md") == f"- 2026-03-02: {before}{after}\n"
    forgotten, space = Forgotten.load(db, agent.tree.id), sentence.removeprefix(sentence.rstrip())
    assert forgotten.masked(before + sentence + after) == f"{before}[forgotten]{space}{after}"
    assert forgotten.cut(before + sentence + after) == before + after


@pytest.mark.parametrize(
    ("words", "holds", "does_not"),
    [
        ("王芳", "我的会计是王芳。", "他姓王，芳草很美。"),
        ("芳", "我的会计是王芳。", "我的会计是王方。"),
        ("会议", "明天有会议。", "明天开会。议题未定。"),
        ("Redis", "我们用Redis做缓存。", "我们用Redistribute做缓存。"),
        ("アン", "担当はアンです。", "アンケートを送ります。"),
        ("이수", "담당자는 이수입니다.", "담당자는 이수진입니다."),
        ("민수", "민수씨에게는 말했다.", "김민수가 말했다."),
        ("มา", "เขามาแล้ว", "เขาขี่ม้า"),
        ("राम", "मेरा दोस्त राम है।", "वह रामायण पढ़ता है।"),
        ("علي", "صديقي عَلِيّ هنا.", "السلام عليكم."),
        ("שרה", "זאת שָׂרָה.", "זאת משרה."),
        ("Αννα", "Η Άννα ήρθε.", "Η Ιωάννα ήρθε."),
        ("Անի", "Անի՞ եկավ։", "Անիվը կոտրվեց։"),
        ("Ed Chan", "Ask Ed\n  Chan today.", "I met Ed. Chan was away."),
        ("Plan A", "We chose plan A today.", "We chose plan B today."),
    ],
)
def test_a_name_is_matched_whole(words, holds, does_not):
    forgotten = Forgotten([Phrase(words)])
    assert forgotten.cut(f"- {holds}\n- {does_not}\n") == f"- {does_not}\n"
    assert "[forgotten]" in forgotten.masked(holds)
    assert forgotten.masked(does_not) == does_not


def test_a_name_is_masked_by_itself_in_a_long_sentence():
    said = "请把这个月的发票交给王芳然后通知财务部门。谢谢。"
    assert Forgotten([Phrase("王芳")]).masked(said) == said.replace("王芳", "[forgotten]")


@pytest.mark.parametrize("line", ["状态：已完成", "สถานะ: เสร็จ", "상태: 완료", "स्थिति: पूरा"])
def test_a_line_of_two_words_names_no_fact(line):
    assert not names_a_fact(line)


@pytest.mark.parametrize(
    ("stays", "goes"),
    [("会计是王芳。", "办公室在东边那栋大楼的三楼。"), ("Ann is my vet. ", "Our big office runs on Fernet VPN.")],
)
def test_the_rest_of_a_quote_is_not_forgotten(agent, claude, db, stays, goes):
    night(agent, claude, stays + goes, {"a.md": f"- {stays}{goes}\n"}, f"- {stays}{goes}")
    assert hilo("forget", goes, "--json").json["phrases"] == [goes]
    assert live_handover(agent).text.strip() == f"- {stays}".strip()
    assert Forgotten.load(db, agent.tree.id).masked(stays + goes) == f"{stays}[forgotten]"
