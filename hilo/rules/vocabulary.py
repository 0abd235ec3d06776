"""The English word classes that the rules are written in, as regular expressions. None of them is a topic."""

import re


def any_of(words: str) -> str:
    """Whole words or phrases, given with a comma and a space between them and wrapped at any space."""
    # An optional word brings its own space, so a line may also be wrapped after one.
    unwrapped = re.sub(r"(?<= \)\?) ", "", " ".join(words.split()))
    return rf"(?<![\w-])(?:{'|'.join(sorted(unwrapped.split(', '), key=len, reverse=True))})(?![\w-])"


POINTER = any_of("it, its, this, that, these, those, them, they, their, he, she, his, her, him, there, here")
PREPOSITION = any_of("""in, on, at, by, for, from, to, with, without, under, behind, via, through, over, into, as,
    before, after, between, until, till, per, inside, during, near, within, against""")
WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
MONTH = any_of("""jan(?:uary)?, feb(?:ruary)?, mar(?:ch)?, apr(?:il)?, may(?= \\d), june?, july?, aug(?:ust)?,
    sept?(?:ember)?, oct(?:ober)?, nov(?:ember)?, dec(?:ember)?""")
ADVERB = any_of("""also, now, only, really, actually, always, never, usually, normally, generally, typically, mostly,
    all, both, often, just, still, strongly, much, absolutely, definitely, finally, officially, personally, already,
    currently, no longer, mainly, rarely, basically, kind of, kinda, honestly, silently, automatically""")
ADVERBS = rf"(?:{ADVERB} )*"

FILLER = any_of("""ok, okay, k, alright, all right, right, so, and, but, also, plus, oh, ah, hey, hi, hello, yes, yeah,
    yep, yup, sure, great, cool, nice, perfect, thanks, thank you, thx, good, fine, well, hmm+, um+, ugh, lol, anyway,
    sorry, wait, oops, please, pls, plz, again, honestly, personally, seriously, tbh, then, now, one more thing, another
    thing, last thing, one thing, by the way, btw, in general, generally, ps, look, unrelated, separately, apparently,
    it seems(?= the \\w+ was), for what it is worth, like(?=,)""")
TELLING = any_of("""(?:just )?fyi, fwiw, (?:just )?for the record, for (?:some )?(?:context|background), context(?=:),
    background(?=:), (?:just a |quick )?heads.up, (?:just )?so you know, just so you are aware, for your information, in
    case it (?:matters|helps|comes up), (?:quick |small )?update(?=:), (?:good |big )?news(?=:), be aware(?: that)?, you
    should know(?: that)?, (?:just a |quick |friendly )?reminder(?=[:,]| that)(?: that)?, side note, (?:as|like) (?:i
    said|i mentioned|i told you|you know|discussed)(?: before| earlier)?, (?:be )?careful(?=[:,]), watch out(?=[:,]),
    warning(?=,)""")
CORRECTING = any_of("""no(?=[,.!:]| no| it| that| the| we| i| my| our), nope, nah, actually, (?:small |quick
    )?correction, wrong(?=[,:]), that is (?:wrong|not right|incorrect|outdated|out of date), not quite, my
    (?:bad|mistake), scratch that, to (?:be clear|clarify), i was wrong(?: earlier| before)?, i misspoke, i told you(?:
    before| already)?, change of plans?""")

# Verbs that begin an order.
_ORDER = """add, address, adjust, analy[sz]e, answer, apply, archive, ask, assume, attach, audit, avoid, be, book,
    bring, build, bump, buy, calculate, call, cancel, cc, change, check, cite, clean, clear, close, comment, commit,
    compare, confirm, continue, convert, copy, create, cut, debug, default, delete, deploy, describe, disable, do,
    document, double.check, download, draft, drop, edit, email, enable, ensure, explain, export, extract, fetch, figure,
    fill, find, finish, fix, flag, focus, follow, forget, format, forward, generate, get, give, go, grab, grep, handle,
    help, hold, ignore, implement, import, include, indent, insert, install, investigate, keep, kill, label, lead,
    leave, let, limit, lint, list, log, look, make, mark, mention, merge, message, migrate, mock, move, name, open,
    order, paste, pick, pin, ping, plan, post, prefer, prefix, prepare, print, proceed, proofread, publish, pull, push,
    put, quote, read, rebase, rebuild, redo, refactor, refer, regenerate, remind, remove, rename, replace, reply,
    report, rerun, re-run, reschedule, reset, respond, restart, restore, retry, return, revert, review, rewrite, roll,
    round, run, save, say, scan, schedule, search, see, send, set, share, ship, shorten, show, sign, skip, sort, speak,
    spell, split, squash, start, stay, stick, stop, store, suggest, summari[sz]e, swap, switch, tag, take, talk, tell,
    test, text, think, tidy, translate, treat, trigger, try, turn, undo, update, upgrade, upload, use, validate, verify,
    wait, walk, warn, wire, wrap, write"""
ORDER = any_of(_ORDER)
# Verbs of arrangement and habit, as in "invoices go out on the 5th". They take an ending, so they are no whole words.
LASTING = (
    "accept|belong|close|cost|end|expire|go|handle|happen|listen|live|maintain|open|own|renew|require|run|start|use"
)
MENTAL = any_of("""think, guess, feel, wonder, hope, wish, suppose, suspect, believe, bet, doubt, mean, see, know,
    agree, understand, get, got, need, want, appreciate, remember, recall, forget, say, expect, notice, keep getting,
    give up, keep seeing, like, love, hate, care, mind, apologi[sz]e, take it, assume, imagine, reckon, swear, owe you,
    thank""")
PAST = any_of("""\\w{2,}(?<!e)ed, was, were, had, did, ran, went, got, saw, made, took, thought, found, broke, wrote,
    said, sent, left, forgot, lost, came, gave, told, meant, spent, built, woke, slept, ate, felt, heard, kept, bought,
    met""")

# What is true of a moment, or is a verdict on the work in hand.
PASSING = any_of("""broken, down, red, green, flaky, stuck, slow(?:er)?, faster, ready, done, finished, fixed, wrong,
    off by, missing, empty, blank, null, undefined, fine, good, great, ok, okay, nice, perfect, better, worse, bad,
    awful, weird, odd, strange, ugly, unclear, confusing, confused, annoying, messy, a mess, terrible, amazing, awesome,
    lovely, cute, beautiful, brilliant, correct, right, incorrect, back, tired, exhausted, hungry, starving, sorry,
    happy, glad, sure, curious, bored, sick, late, lost, excited, busy, here, dead, gone, full, cold, hot, crazy,
    insane, hilarious, funny, too \\w+, so \\w+, a bit, a little, a pain, a nightmare, a joke, a disaster, a genius, an
    idiot, a lifesaver, attached, below, above, cut off, misaligned, out of date, stale, unhappy, about to, on (?:it|my
    way|my phone|fire), (?:in|on) (?:a|the) (?:meeting|call|train|bus|hurry|rush|middle), off to, almost \\w+, delayed,
    cancell?ed, frozen(?!.), out(?!.), in use, pending, redundant, at \\d+%, up(?= *$| again)""")
TROUBLE = any_of("""errors?, exceptions?, bugs?, typos?, traceback, stack trace, crash\\w*, fail\\w*, hang(?:s|ing)?,
    throw(?:s|ing)?, broke\\w*, tim(?:es|ed|ing) out, (?:does|do|did|is) not work\\w*, a [45]\\d\\ds?, line \\d+, wrong,
    issue, problem, forever, ages, headache, conflicts?, ran into, run into, out of (?:disk|memory|space)""")
MOMENT = any_of("""today, tonight, tomorrow, yesterday, right now, at the moment, atm, just now, for now, so far, yet,
    anything else(?!.), this
    (?:time|once|one|morning|afternoon|evening|week|weekend|session|run|task|case|round|change|commit|pr), (?:in|on|for)
    (?:this|that) (?:branch|file|function|test|reply|draft|email|message), for the moment, temporarily, asap, last
    night, earlier, again, suddenly, for some reason, for a (?:bit|sec|second|minute|while), real quick, in
    (?:a|an|\\d+|five|ten) (?:sec|second|min|minute|hour|bit)s?, (?:minutes?|hours?) ago, all (?:day|morning), later,
    until i, while i, on my (?:end|side), brb, lol, haha""")
DOUBT = any_of("""maybe, perhaps, might, probably, possibly, what if, suppose, supposing, imagine, hypothetically, in
    theory, let us say, say we, say i, pretend, (?<!you are )not sure, (?<!you are )unsure, no idea, i wonder,
    wondering, i guess, i wish, (?:thinking|think) (?:about|of), considering, leaning, tempted, toying, debating, torn,
    undecided, someday, one day, (?:not|never) (?:yet |really )?(?:decided|chosen|settled|picked), could(?! not| you),
    may(?= be| want| need| have| end| not| switch| move), would(?! rather| prefer| like| love| you| appreciate),
    (?:seems?|looks?|sounds?|feels?) (?:like|to|as if), (?:just )?kidding, jk, i suspect, i bet, i hope, hopefully, need
    to decide, (?:one|another) (?:option|idea|approach|possibility|thought), idea(?=:), alternatively, assuming, for
    example.? if, if (?:i|we) (?:were|had)""")
HEARSAY = any_of("""(?:docs|readme|article|post|error|message|email|page|it) (?:says?|said|claims?), thinks, claims,
    (?:someone|somebody|people|a friend) (?:\\w+ ){0,2}(?:says?|said|told), in (?:the|this|my) story, suggests,
    suggested, according to""")
FROM_NOW_ON = any_of("""from (?:now|here|today) on(?:wards?)?, (?:going|moving) forwards?, in (?:the )?future,
    henceforth, as a (?:general )?rule, next time, ever again, at all times, no exceptions, under (?:no|any)
    circumstances, unless i (?:\\w+ly )?(?:say|ask|tell), without (?:asking|checking|telling|my), from this point, make
    (?:it|this|that) (?:a |our |the )?(?:policy|rule|habit|default)""")
RECURRING = any_of(f"""always, never, usually, normally, typically, whenever, any ?time, every (?!time i|time we)\\w+,
    each (?:day|week|month|time|morning|quarter|year|release|sprint), daily, weekly, monthly, nightly, quarterly,
    yearly, annually, {WEEKDAY}s, weekdays, weekends, mornings, evenings, by default, any ?more, no longer,
    (?:once|twice) a \\w+, (?:a|per) (?:day|week|month|year|hour)""")
REACH = any_of("""(?:in|for|on|across) (?:this|the|our|my|all|any|all my|all our)
    (?:repo|repository|project|codebase|team|house)s?, everywhere, anywhere, for
    (?:all|any|every|new|anything|everything), in (?:all|any|every), around here, (?:where|when)(?:ever)? possible,
    (?<!share )with me(?!.)""")
