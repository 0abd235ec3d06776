"""The words that tell a person's life from a project's. They are matched against `clauses.plain` text."""

import re


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


def mentions(topic: frozenset[str], text: str) -> int:
    """How many of its words, singular or plural. A pattern this long would be slow to compile."""
    return sum(word in topic or word.removesuffix("s") in topic for word in set(re.findall(r"[^\W\d_]+\d?s?", text)))


KIN = _words("""wife husband spouse girlfriend boyfriend fiance fiancee fiancé fiancée son daughter kid baby toddler
    twin mum mom mother dad father sister brother grandma grandpa grandmother grandfather grandson granddaughter
    grandkid aunt uncle cousin niece nephew roommate flatmate neighbour neighbor dog cat puppy kitten""")
# These are a person's only after "my" or "our": a node has children too.
OWN = _words("""partner child children parent family friend ex house home flat apartment car bike garden rent doctor
    pet health weight school""")
LIFE = _words("""birthday anniversary wedding honeymoon married allergic allergy allergies vegan vegetarian pescatarian
    kosher halal gluten lactose coeliac celiac diet dentist gym yoga marathon mortgage landlord landlady passport
    daycare nursery kindergarten church mosque synagogue ramadan hobby hobbies vet pharmacy groceries dinner breakfast
    colorblind colourblind dyslexic dyslexia adhd autistic favourite favorite wheelchair homework teacher tutor
    vacation""")
# Never for a shared project, whoever they are about.
SENSITIVE = _words("""salary salaries earns fired layoff laid resign resigning quitting interviewing divorce divorced
    divorcing pregnant pregnancy miscarriage ivf maternity paternity sick illness cancer chemo surgery hospital
    diagnosed diagnosis diabetes diabetic asthma migraine medication meds therapy therapist depressed depression anxiety
    anxious burnout rehab sober funeral died grieving bereavement debt bankrupt affair dating gay lesbian trans religion
    disability incompetent harassment probation underperforming""")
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
    procurement""")
# One of these proves nothing: a child has a class and a test too.
WORKADAY = _words("""company team contract deadline ticket doc policy approval app service table column index queue
    worker job build environment flag secret container pod bucket region port host domain gateway token main master
    trunk review tag version package library libraries class classes method type comment test testing coverage script
    folder file log alert request response route id warehouse stack tab checkout payment site page mobile feature
    product release branch branches function swift ruby rust yarn poetry pip bun rest rails slack notion linear java
    brand stripe spec error budget conference design order purchase approve support stored store format style guide
    report meeting office manager lead plan date data user account email key message string field model source sale
    event make run building contact""")
