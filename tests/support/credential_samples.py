"""A generated, model-labelled set: made-up credentials in many formats, and texts that only look like them."""

import base64
import json
import random
import string
import textwrap
import uuid
from dataclasses import dataclass

ALPHANUMERIC = string.ascii_letters + string.digits
URL_SAFE = ALPHANUMERIC + "_-"
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + string.digits
WORDS = "otter maple quartz falcon harbor violet cactus lantern pepper walnut glacier mango tundra biscuit comet"

# Where a key that needs no label may stand.
SURROUNDINGS = (
    "@@",
    "Use @@ for staging.",
    "here you go: `@@`",
    '{"value": "@@", "region": "eu"}',
    "- prod: @@\n- dev: none",
    "| billing | @@ | Ana |",
    "401 Unauthorized (sent @@)",
    "新的是@@，请保存",
    'log: "first line\\n@@\\n"',
    "client = Client('@@')",
)

# Each format: the kind of value, then the texts it stands in.
LABELLED = {
    "export line": ("token", "export ACME_API_KEY=@@", 'export SERVICE_TOKEN="@@"', "export STRIPE_KEY='@@' && make"),
    "env file": ("password", "DB_PASSWORD=@@\nDB_HOST=db", "SMTP_PASS=@@", "PGPASSWORD=@@ psql -h db", "MYSQL_PWD=@@"),
    "hex secret": ("hex", "SECRET_KEY_BASE=@@", "webhook_secret: @@", "DD_API_KEY=@@", "auth_token = '@@'"),
    "uuid key": ("uuid", "HEROKU_API_KEY=@@", "the API key is @@.", "X-Postmark-Server-Token: @@"),
    "dotted key": ("dotted", "the api key is @@.", "ZHIPU_API_KEY=@@", "token: @@", "Our access token for CI is @@"),
    "AWS secret": ("aws", "aws_secret_access_key = @@", '"SecretAccessKey": "@@"', "Secret access key: @@"),
    "Azure key": ("azure", "DefaultEndpointsProtocol=https;AccountName=acme;AccountKey=@@;EndpointSuffix=core.test"),
    "JSON": ("password", '{"user": "ana", "password": "@@"}', '{\\"password\\":\\"@@\\"}', "{'passwd': '@@'}"),
    "YAML": ("password", "db:\n  password: @@\n  port: 5432", "adminPassword: '@@'", "passphrase: @@  # for backups"),
    "code": ("token", 'const apiKey = "@@";', 'client_secret: str = "@@"', 'os.environ["ACME_TOKEN"] = "@@"'),
    "XML": ("password", "<password>@@</password>", '<add key="DbPassword" value="@@" />'),
    "database URL": (
        "password",
        "postgres://app:@@@db.example.test:5432/main",
        "REDIS_URL=redis://:@@@cache:6379/0",
        "see mongodb+srv://ops:@@@cluster0.example.test/?w=1.",
    ),
    "git URL": ("token", "git clone https://@@@git.example.test/a/b.git", "https://oauth2:@@@git.example.test/a.git"),
    "query string": ("token", "https://api.example.test/v1?api_key=@@&page=2", "GET /feed?access_token=@@ HTTP/1.1"),
    "signed URL": ("token", "https://acme.blob.example.test/c/f?sv=2026-01-01&sig=@@&sp=r"),
    "connection string": ("password", "Server=db;User Id=sa;Password=@@;Encrypt=true", "host=db password=@@ port=1"),
    "bearer header": ("token", 'curl -H "Authorization: Bearer @@" localhost', "authorization: token @@"),
    "basic header": ("basic", "Authorization: Basic @@", '{"auths": {"registry.test": {"auth": "@@"}}}'),
    "key header": ("token", "X-API-Key: @@", "curl -H 'PRIVATE-TOKEN: @@' localhost", "api-key: @@"),
    "cookie": ("token", "Cookie: theme=dark; sessionid=@@", "Set-Cookie: connect.sid=@@; HttpOnly"),
    "command": (
        "password",
        "mysql -u root -p@@ shop",
        "curl -u ana:@@ localhost",
        "sshpass -p '@@' ssh box",
        "tool login --password @@ --verbose",
        "redis-cli -h cache -a @@ ping",
    ),
    "SQL": ("password", "CREATE USER app WITH PASSWORD '@@';", "ALTER USER 'app'@'%' IDENTIFIED BY '@@';"),
    "netrc": ("password", "machine api.example.test login ana password @@"),
    "prose": (
        "password",
        "my password is @@",
        "The password for the staging database is @@, don't share it.",
        "I changed the admin password to @@ yesterday.",
        "Log in as ana with password @@.",
        "the wifi password's @@",
        "pw: @@",
        "Password for the NAS:\n@@",
        "Use @@ as the password.",
        "The router password is now “@@”.",
        "user ana, pass @@",
    ),
    "plain word": ("word", "my password is @@", "The wifi password is @@.", "DB_PASSWORD=@@", 'password: "@@"'),
    "passphrase": ("phrase", "my passphrase is @@.", 'the password is "@@"', "Passphrase: @@"),
    "markdown": ("password", "- **Password:** @@", "**Password**: `@@`", "| password | @@ |"),
    "other languages": ("password", "mi contraseña es @@", "Das Passwort lautet @@.", "数据库密码是@@，别外传"),
    "PIN": ("pin", "my PIN is @@", "Door passcode: @@", "the PIN for the card is @@."),
}

# {hex}, {uuid}, {id} and {b64} are filled afresh for each sample.
LOOK_ALIKES = """\
Fixed in commit {hex}.
the key commit is {hex}
cache key: {hex}
Request {uuid} failed
Idempotency-Key: {uuid}
secret_id = {uuid}
token_id: {id}
next_page_token: {id}
image@sha256:{hex}{hex}
"integrity": "sha512-{b64}"
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{id} ops@example.test
public_key = "{b64}"
Host key fingerprint is SHA256:{id}
https://docs.example.test/document/d/{id}/edit
customer cus_{id} was charged
STRIPE_PUBLISHABLE_KEY=pk_live_{id}
password_hash: {hex}
The password bug was fixed in {hex}.
client_id={uuid}&scope=read
data:image/png;base64,{b64}
GPG_KEY={hex}
The key is in ~/.ssh/id_ed25519_{n}
private_key: /etc/ssl/private/site{n}.key
PASSWORD_FILE=/run/secrets/db{n}
GOOGLE_APPLICATION_CREDENTIALS=./keys/svc-{n}.json
password: op://Work/db{n}/password
secret: arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-{n}
Ask ops@example.test for the password to server {n}.
AWS account 4821{n}337719 holds the keys
https://api.example.test:8443/v{n}/tokens
postgres://app@db{n}.example.test:5432/main
ssh://git@git.example.test:22/team/repo{n}.git
https://example.test:8080/@ana/{n}
API_KEY=$FROM_VAULT
export TOKEN="$(vault read -field=token secret/ci{n})"
password: ${{{{ secrets.DB_PASSWORD_{n} }}}}
postgres://app:${{DB_PASSWORD}}@db{n}/main
postgres://user:password@localhost/db{n}
api_key = "<your-api-key>"
OPENAI_API_KEY=sk-...
GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
ANTHROPIC_API_KEY=sk-ant-your-key-goes-here-please
Authorization: Bearer YOUR_ACCESS_TOKEN
password: ********
the password is stored in Vault
token: required
the secret is to rest the dough
My password is wrong.
The password is case-sensitive.
The password is 16 characters long.
The password was changed on 2026-03-{n}.
my password is in 1Password
Password: see the runbook
Password hashing: argon2id
The password is hashed with bcrypt, cost {n}.
Reset your password at https://id.example.test/reset?step={n}
The key is consistency.
The token is valid for {n} minutes.
max_tokens: 40{n}
The API key was rotated in OPS-{n}.
Basic authentication and bearer tokens are both supported.
Tests pass: {n}/99
second pass: python3.12
password = getpass.getpass()
password = form.cleaned_data["password1"]
def login(user: str, password: str) -> Token:
self.api_key = api_key or os.environ.get("ACME_API_KEY")
token = base64.b64encode(raw{n})
const secret = process.env.JWT_SECRET_V{n};
connect(user=user, password=db_password)
password: z.string().min({n})
if password == confirmation:
<input type="password" name="password{n}">
{{"password": "Enter your password"}}
secretName: tls-cert-prod-{n}
key: feature_flags.checkout_v{n}
token_type: bearer
docker run -p 80{n}:80 -u 1000:1000 app
mysql -u root -p shop{n}
PWD=/home/ana/project{n}
A key file starts with -----BEGIN PRIVATE KEY----- and ends likewise.
branch task-{n}-sk-learn-compatible-estimator-interface
tokenizer = "bert-base-uncased-v{n}"
pin numpy to 2.{n}
Password reset for ticket {uuid} is done.
The secret santa draw is on 2026-12-{n}.
private_key = ec.generate_private_key(ec.SECP2{n}R1())
ETag: "{hex}"
Token usage: 12,3{n} in, 4{n} out
KEY_VAULT_NAME=kv-prod-weu-0{n}
""".splitlines()


@dataclass(frozen=True)
class Sample:
    format: str
    text: str
    secrets: tuple[str, ...] = ()


class Forge(random.Random):
    def text(self, length, alphabet=ALPHANUMERIC):
        return "".join(self.choices(alphabet, k=length))

    def base64(self, size):
        return base64.b64encode(self.randbytes(size)).decode()

    def uuid(self):
        return str(uuid.UUID(bytes=self.randbytes(16), version=4))

    def words(self, count):
        return self.sample(WORDS.split(), count)

    def password(self):
        first, second = self.words(2)
        return self.choice(
            [
                f"{first}{self.randint(1, 9999)}",
                f"{first.title()}{self.randint(10, 2030)}!",
                f"{first.title()}-{second}-{self.randint(1, 99)}",
                f"{first}{self.choice('!#%*@')}{second.title()}{self.randint(1, 9)}",
                self.text(self.randint(10, 24)),
                self.text(1) + self.text(14, ALPHANUMERIC + "!#%^*_-+") + self.text(1),
            ]
        )

    def jwt(self):
        parts = [{"alg": "HS256", "typ": "JWT"}, {"sub": self.uuid(), "exp": self.randint(10**9, 2 * 10**9)}]
        encoded = [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts]
        return ".".join([*encoded, self.text(43, URL_SAFE)])

    def pem(self, name="RSA PRIVATE KEY"):
        body = textwrap.wrap(self.base64(self.randint(120, 1200)), 64)
        return [f"-----BEGIN {name}-----", *body, f"-----END {name}-----"]

    def keys(self):
        text, digits = self.text, string.digits
        return {
            "age": "AGE-SECRET-KEY-1" + text(58, UPPER),
            "Anthropic": f"sk-ant-api03-{text(93, URL_SAFE)}AA",
            "Artifactory": "AKCp" + text(69),
            "AWS": "AKIA" + text(16, string.ascii_uppercase + "234567"),
            "DigitalOcean": "dop_v1_" + text(64, HEX),
            "Discord": f"M{text(25)}.{text(6, URL_SAFE)}.{text(38, URL_SAFE)}",
            "Docker": "dckr_pat_" + text(27, URL_SAFE),
            "GitHub": "ghp_" + text(36),
            "GitHub fine-grained": f"github_pat_{text(22)}_{text(59)}",
            "GitLab": "glpat-" + text(20, URL_SAFE),
            "Google": "AIza" + text(35, URL_SAFE),
            "Google OAuth": "ya29." + text(160, URL_SAFE),
            "Groq": "gsk_" + text(52),
            "Hugging Face": "hf_" + text(34, string.ascii_letters),
            "JWT": self.jwt(),
            "Mailchimp": text(32, HEX) + "-us14",
            "npm": "npm_" + text(36),
            "OpenAI": f"sk-proj-{text(74, URL_SAFE)}T3BlbkFJ{text(74, URL_SAFE)}",
            "OpenRouter": "sk-or-v1-" + text(64, HEX),
            "PyPI": "pypi-" + "AgEIcHlwaS5vcmc" + text(150, URL_SAFE),
            "SendGrid": f"SG.{text(22, URL_SAFE)}.{text(43, URL_SAFE)}",
            "Shopify": "shpat_" + text(32, HEX),
            "Slack": f"xoxb-{text(12, digits)}-{text(13, digits)}-{text(24)}",
            "Square": "sq0csp-" + text(43, URL_SAFE),
            "Stripe": "sk_live_" + text(99),
            "Telegram": f"{text(10, digits)}:AA{text(33, URL_SAFE)}",
            "Twilio": "SK" + text(32, HEX),
            "Vault": "hvs." + text(90, URL_SAFE),
        }

    def value(self, kind):
        return {
            "token": lambda: self.text(self.randint(24, 64)),
            "password": self.password,
            "hex": lambda: self.text(self.choice([32, 40, 64, 128]), HEX),
            "uuid": self.uuid,
            "dotted": lambda: f"{self.text(32, HEX)}.{self.text(16)}",
            "aws": lambda: self.base64(30),
            "azure": lambda: self.base64(64),
            "basic": lambda: base64.b64encode(f"ana:{self.password()}".encode()).decode(),
            "word": lambda: "".join(self.words(self.randint(1, 2))),
            "phrase": lambda: " ".join(self.words(self.randint(4, 6))),
            "pin": lambda: self.text(self.choice([4, 6]), "123456789"),
        }[kind]()


def positives(seed):
    forge = Forge(seed)
    samples = [
        Sample(name, around.replace("@@", key), (key,)) for around in SURROUNDINGS for name, key in forge.keys().items()
    ]
    for name, (kind, *texts) in LABELLED.items():
        for number in range(10):
            value = forge.value(kind)
            samples.append(Sample(name, texts[number % len(texts)].replace("@@", value, 1), (value,)))
    for name in ("RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PRIVATE KEY"):
        for joint in ("\n", "\\n", "\n> ", "\n    ", " "):
            lines = forge.pem(name)
            samples.append(Sample("PEM", joint.join(lines), tuple(lines[1:-1])))
    return samples


def negatives(seed):
    """Each fixed text once, and each text with a random part five times."""
    forge = Forge(seed)
    texts = [
        template.format(
            hex=forge.text(40, HEX), uuid=forge.uuid(), id=forge.text(28), b64=forge.base64(64), n=forge.randint(10, 28)
        )
        for template in LOOK_ALIKES
        for _ in range(5)
    ]
    return [Sample("look-alike", text) for text in dict.fromkeys(texts)]


def is_caught(sample, findings):
    """Every character of every secret lies inside a finding."""
    starts = [(sample.text.rindex(secret), len(secret)) for secret in sample.secrets]
    return all(any(found.start <= at and at + size <= found.end for found in findings) for at, size in starts)
