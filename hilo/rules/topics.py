"""The words and phrases that tell a person's life from a project's. They are matched against `clauses.plain` text."""

import re

from hilo.rules.vocabulary import ADVERBS, MENTAL, PAST, any_of


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def mentions(topic: frozenset[str], text: str) -> int:
    """How many of a topic's words the text has, singular or plural. A regex this long would be slow to compile."""
    return sum(word in topic or word.removesuffix("s") in topic for word in set(re.findall(r"[^\W\d_]+\d?s?", text)))


KIN = _words("""wife husband spouse girlfriend boyfriend fiance fiancee fiancé fiancée son daughter kid baby toddler
    twin mum mom mother dad father sister brother grandma grandpa grandmother grandfather grandson granddaughter
    grandkid aunt uncle cousin niece nephew roommate flatmate neighbour neighbor dog cat puppy kitten beagle labrador
    retriever terrier spaniel collie rabbit hamster parrot stepson stepdaughter""")
# These are a person's only after "my" or "our": a node has children too.
OWN = _words("""partner child children parent family friend ex house home flat apartment car bike garden rent doctor pet
    health weight school""")
LIFE = _words("""birthday anniversary wedding honeymoon married allergic allergy allergies vegan vegetarian pescatarian
    kosher halal gluten lactose coeliac celiac diet dentist gym yoga marathon mortgage landlord landlady passport
    daycare nursery kindergarten church mosque synagogue ramadan hobby hobbies vet pharmacy groceries dinner breakfast
    colorblind colourblind dyslexic dyslexia adhd autistic favourite favorite wheelchair homework teacher tutor vacation
    shabbat sabbath insomnia arthritis asthmatic deaf newborn knee rsi claustrophobic intolerant peanut shellfish
    caffeine retired eyesight commute phd uni piano guitar bedtime playdate babysitter nanny boiler laundry""")
# Beside one of these, "limit", "key" and "shift" are no sign of work.
HOME = _words("""home house household flat kitchen garage garden bedroom fridge door mat bin bins recycling electricity
    gas water heating wifi car school lesson practice swimming football soccer club choir doctor gp pill insurance tax
    bank netflix cleaner plumber holiday hotel flight pizza phone""")
# Never for a shared project, whoever they are about.
SENSITIVE = _words("""salary salaries earns fired layoff laid resign resigning quitting interviewing divorce divorced
    divorcing pregnant pregnancy miscarriage ivf maternity paternity sick illness cancer chemo surgery hospital
    diagnosed diagnosis diabetes diabetic asthma migraine medication meds therapy therapist depressed depression anxiety
    anxious burnout rehab sober funeral died grieving bereavement debt bankrupt affair dating gay lesbian trans religion
    disability incompetent hr disciplinary fertility harassment probation underperforming""")
WORK = _words("""project repo repository monorepo codebase code org client customer vendor supplier stakeholder roadmap
    sprint standup retro milestone backlog epic oncall invoice billing pricing logo campaign newsletter sla okr kpi
    fiscal mvp beta adr documentation readme changelog wiki runbook convention guideline approver signoff codeowner qa
    microservice server backend frontend api endpoint sdk cli ui database db schema migration query queries cache cron
    pipeline ci cd deploy deployed deployment rollback hotfix staging prod production sandbox env config configuration
    credential cluster vpn dns cdn ssl tls proxy webhook auth authentication oauth jwt sso commit merge rebase squash pr
    semver dependency dependencies framework module component variable interface enum import docstring fixture mock lint
    linter formatter compiler directory logging logger monitoring dashboard exception timeout retry retries payload
    handler middleware orm timestamp utc uuid dataset etl architecture infra infrastructure legacy deprecated runtime
    binary makefile lockfile indentation semicolon camelcase website plugin browser parser integration analytics
    template git github gitlab jira confluence figma docker kubernetes k8s helm terraform aws gcp azure s3 lambda vercel
    netlify heroku cloudflare nginx postgres postgresql mysql sqlite mongo mongodb dynamodb redis kafka rabbitmq
    elasticsearch snowflake bigquery dbt airflow celery graphql grpc http json yaml csv sql python javascript typescript
    golang php kotlin node react vue svelte angular django flask fastapi tailwind css html npm pnpm uv cargo gradle
    maven vite webpack pytest jest vitest playwright eslint prettier ruff mypy sentry datadog grafana pagerduty
    salesforce hubspot shopify ios android metrics pm upload integer boolean mb gb iso regex linting formatting styling
    naming refactor rollout outage postmortem tenant admin devops engineering marketing onboarding codegen packaging
    hosting storage caching pagination encoding localhost launch saas b2b latency uptime revenue validation finance
    procurement firmware gpu cpu kernel shader fps segfault async mutex struct daemon txn lib linker toolchain bundler
    monolith repl redux nextjs numpy pandas pytorch dotnet laravel symfony godot cmake bazel ansible prisma supabase
    firebase memcached protobuf openapi storybook cypress linux ubuntu crm erp payroll timesheet reimbursement wholesale
    shareholder investor freelancer subcontractor helpdesk inventory sku storefront competitor trademark nda compliance
    gdpr hipaa letterhead tagline headcount bookkeeping webinar subscriber distributor arrears hotfixes retention
    offsite""")
# One of these proves nothing: a child has a class and a test too.
WORKADAY = _words("""company team contract deadline ticket doc policy approval app service table column index queue
    worker job build environment flag secret container pod bucket region port host domain gateway token main master
    trunk review tag version package library libraries class classes method type comment test testing coverage script
    folder file log alert request response route id warehouse stack tab checkout payment site page mobile feature
    product release branch branches function swift ruby rust yarn poetry pip bun rest rails slack notion linear java
    brand stripe spec error budget conference design order purchase approve support stored store format style guide
    report meeting office manager lead plan date data user account email key message string field model source sale
    event make run building contact shop clinic studio cafe bakery restaurant business firm agency charity committee
    department staff member volunteer applicant partner owner director expense refund return discount quote proposal
    grant fund audit financial quarter delivery deliveries shipment shipping stock booking shift rota price rate fee
    receipt limit sign post social press print legal rule reception desk shared drive export object array value null
    default config image asset level engine device sensor memory session batch record row cent path module hook state
    prop route theme font icon label issue patch build pinned generated protected registered wrapper heap ram runner
    thread socket bundle employee contractor helper layer web search sync""")

# The present tense of any verb but these tells a habit: "I fly out of Denver", "I dictate everything".
_NO_HABIT = any_of("""am, have, do, can, could, will, would, shall, should, may, might, must, just, still, also, really,
    already, only, now, keep, try, put, set, read(?= th), hit, cut, let, quit, click, open, press, call(?= it| th),
    run(?= it| th| x_x| into| npm), type, add, pass, change, find, prefer, take it, look, seem, wanna, gotta, dunno,
    promise, insist, vote, owe, copy, suggest, propose, recommend, disagree, approve, accept, confirm, admit, ask,
    reali[sz]e, figure, miss, wrote, drew, knew, began, chose, \\w{3,}ly, never, always, usually, often, kinda, sort,
    kind""")
_AT_HAND = r"(?:it|this|that|these|those|them|you|your|the|here|x_x)\b"
HABIT = rf"i (?:do not |will not (?=do|eat|fly))?{ADVERBS}(?!{_NO_HABIT}|{MENTAL}|{PAST})[a-z]+ (?!{_AT_HAND})\w"
ABOUT_ME = any_of("""i am (?:an? (?!bit|little|lot|idiot|moron|dummy)\\w+|from|based|\\d\\d|\\w+.handed|(?:\\w+ )?new
    to|not a \\w+ person|hard of|self.taught|(?:training|studying|saving) (?:for|to)|(?:scared|afraid|terrified) of
    (?!\\w+ing)\\w+), i (?:live|rent|grew up|teach|study|always|never|usually|only (?:use|eat|speak)), i work
    (?:as|at|for|in|from|nights|remotely), i (?:just |recently )?(?:moved to|started (?:a new|working|at)|got (?:a new
    job|promoted|engaged)|retired), my (?:name|pronouns|time ?zone|\\w+ language|background|degree|day job|commute)
    (?:is|are), my (?:background's|first language|native), i have been (?:an?|\\w+ing (?:\\w+ ){1,2}for \\w+ years), i
    do not (?:eat|drink|drive|speak|own|have an? (?:car|licen[cs]e|oven|tv)), ^as an? (?:[\\w-]+ ){1,5}(?:i|who), i
    (?:can not stand|hate(?! this| that| it| to)), (?:always|never) (?:schedule|book), i can never, i can not
    (?:eat|drink|drive|swim|cook|do (?!th|it)\\w+ food), i get (?:\\w+ )?(?:\\w*sick|\\w+ic|anxious|migraines), we are
    (?:a family|a couple|expecting (?:a baby|our \\w+)), ^coming from (?!the)\\w+, i have been (?:\\w+ ){1,3}(?:since
    (?:19|20)\\d\\d|for (?:\\w+ )?years), i have never (?:\\w+ed|written|done) (?!it|th)\\w+,
    (?:people|friends|everyone) calls? me, (?:she|he|they)/(?:her|him|them), means? nothing to me""")
# People leave out the "I".
UNSAID_I = (
    r"(?:prefer|hate|love(?! it| th)|allergic|not a (?:fan|\w+ person)|can not (?:stand|eat|drink|have [a-z]+$)"
    r"|(?:just )?moved (?:to|here)|based in|living in|born in|type \d diabetic|grew up"
    r"|never (?:learned|learnt|been|liked)|(?:\w+ )?new to"
    r"|been (?:\S+ ){1,3}(?:since (?!yest|this|lunch|the|\d\d?\b)\w+|for (?:\w+ )?years|forever|all my life)"
    r"|\w+ years (?:of|in|as)"
    r"|(?:big|huge|total|complete) (?:\w+ )?(?:fan|beginner|noob)|(?:lifelong|avid|retired|self.taught)"
    r"|(?:[\w+#-]+ ){0,2}(?:user|person|dev|developer|engineer|guy|gal|girl|fan|student|beginner|newbie|mum|mom|dad"
    r"|parent|owl|nurse|teacher|designer|vegan|vegetarian|\w{3,}ist) here(?=,|$)"
    r"|(?:bad|dodgy|weak) (?:left |right |lower )?(?:knee|back|hip|shoulder|ankle|wrist|eyesight))\b"
)
# How things are done in a project.
PRACTICE = any_of("""we (?:always|never|only|dropped|do not (?:use|allow|support|do)|use|deploy|follow|require|target),
    we (?:have |are )?(?:decided|agreed|sticking with|going with|switched|standardi[sz]ed), (?:convention|policy|style
    guide|house style|rule) (?:is|here|says), (?:is|are) (?:deprecated|owned by|off.limits|the source of
    truth|auto.?generated|read.only), (?:is|are) (?:always|never) (?!\\w+ing)\\w+, ^(?:in|for) (?:this|our)
    (?:repo|project|codebase|team) (?:\\S+ ){1,4}(?:is|are|means?|use|go|must), ^(?!it |th\\w+ |i )(?:\\w+
    ){1,3}(?:follows?|lives? in|belongs? in|stands for), ^i (?:have )?(?:renamed|migrated) (?:the|our) \\S+ \\w+ to""")
# What makes a statement a limit or a rule.
HOLDS = any_of("""must, only, these days, nowadays, (?:needs?|requires?) (?:\\S+ ){0,3}(?:approval|sign.?off|review)s?,
    (?:pins?|pinned|stuck|locked|capped|caps|limited) (?:\\w+ )?(?:on|at|to) (?:\\w+ )?v?\\d[\\w.]*, (?:lives?|belongs?)
    (?:in|under), \\w+ go (?:to|through), (?:starts?|ends?) with, even (?:on|when|if), (?:team|company|house)
    (?:rule|policy), (?:everything|anything|everyone) (?:has|needs) to, (?:is|are)
    (?:frozen|retired|mandatory|required)""")
