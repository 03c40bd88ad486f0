import pytest

from memories.text.credentials import (
    MASK,
    find_credential,
    find_credential_under,
    mask_conversation,
    mask_credentials,
)

# Joined here so that secret scanners do not take this file for a leak.
RANDOM = "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hJ2kL4"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"use ghp_{RANDOM} for CI", "a GitHub token"),
        (f"GITHUB_TOKEN=github_pat_{RANDOM}", "a GitHub token"),
        ("xoxb" + "-1234567890-abcdefghij", "a Slack token"),
        ("AKIA" + "IOSFODNN7EXAMPLE", "an AWS access key"),
        (f"the key is sk-proj-{RANDOM}", "an API key"),
        (f"sk_live_{RANDOM}", "a Stripe key"),
        ("-----BEGIN OPENSSH " + "PRIVATE KEY-----", "a private key"),
        ("eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxIn0.c2ln", "a JSON web token"),
        ("postgres://app:s3cret@db.example.com/app", "a URL with a password"),
        ("redis://:hunter@cache:6379", "a URL with a password"),
        (f"Authorization: Bearer {RANDOM}", "an authorization header"),
        ("my password is hunter2", "a password"),
        ("My password is swordfish.", "a password"),
        ("The password for the staging database is Tr0ub4dor&3", "a password"),
        ("the wifi password is correct horse battery staple", "a password"),
        ("I changed my password to Winter2026!", "a password"),
        ("login admin, password hunter2", "a password"),
        ("DB_PASSWORD=letmein", "a password"),
        ('{"password": "open sesame"}', "a password"),
        ("Mein Passwort ist geheim123", "a password"),
        ("我的密码是abc12345", "a password"),
        ("api key: 9f8a7b6c5d4e", "an API key"),
        ("aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCY", "an API key"),
        ("client_secret=abc123def456", "a secret"),
        ("my card is 4111 1111 1111 1111", "a card number"),
        ("amex 3782 822463 10005.", "a card number"),
        ("My PIN is 4821.", "a PIN"),
        ("my social security number is 078-05-1120", "a social security number"),
    ],
)
def test_credential_is_named_without_being_repeated(text, name):
    assert find_credential(text) == name
    assert MASK in (masked := mask_credentials(text))
    assert find_credential(masked) is None


@pytest.mark.parametrize(
    "text",
    [
        "I use a password manager",
        "the password policy is strict",
        "The password is stored in 1Password.",
        "My password is too short",
        "the password is expired",
        "The password is 12 characters long",
        "The password reset link is https://example.com/reset",
        "I forgot my password and need help",
        "the API key lives in Vault",
        "The API key is in the team vault",
        "api_key = os.environ['API_KEY']",
        "API key: $STRIPE_KEY",
        "Authorization: Bearer YOUR_TOKEN",
        "postgres://app:${PASSWORD}@db/app",
        "token limit is 4096",
        "next_page_token: CiAKGjBpNDd2Nmp2",
        "The secret is to rest the dough overnight.",
        "Our secret manager is at vault2.example.com",
        "The secret to good bread is patience.",
        "Pin 3 messages to the channel",
        "We pin to 2024 releases",
        "pin 100 is the ground on that chip",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 550e8400-e29b-41d4-a716-446655440000",
        "order 4111111111111111",
        "The Jira project key is OPS2",
        "ssh://git@github.com:22/acme/backend",
        "We use sk-learn-style-pipelines",
        "He is the bearer of bad news",
        "my password manager is Bitwarden",
        "Password - see the wiki",
        "**Password:** in the vault",
        "Password (prod): ask Sam",
        "Password (prod) - rotated 2026-03-01",
        "Username\nPassword\nSubmit",
        "Passwords: Bitwarden",
        "Password — PBKDF2",
        "Token | Llama-3.1-8B-Instruct",
        "Secret\nk8s-prod-db-credentials",
        "Reset password - Windows11",
        "Forgotten password\nOPS-1234",
        "Password | 2026-03-01T10:00:00Z",
        "| Password | required |\n| Host | db1prod |",
        "| user | password |\n|---|---|\n| sam92x | unset |",
        "| Token | Chain |\n|---|---|\n| 1inch9 | Ethereum |",
        "<password>${env.DB_PASSWORD}</password>",
        "Run login <user> <password> server01",
        "if not password:\n    sha256_hash = None",
        "curl -u admin:$PASSWORD https://example.com",
        "curl -u user:password https://example.com",
        "docker run -u 1000:1000 -p 8080:80 nginx",
        "mysql -u root -p shop2024",
        "API key\ndocs.example.com/v2/keys",
        "PIN - 2024",
        "Boarding pass: Ba2490x",
        "Ski pass: ZK449120",
        "Pass: 41, Fail: 2",
        "PASS: test_login2",
        "auth=('user', password)",
        "auth=('user', 'password')",
        "The password hash, since May, is bcrypt2b",
    ],
)
def test_ordinary_talk_is_no_credential(text):
    assert find_credential(text) is None
    assert mask_credentials(text) == text


def test_credential_is_found_at_the_end_of_a_long_text():
    assert find_credential("pass the token along. " * 5000 + "password: hunter2") == "a password"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("The db login is admin / hunter22", "a password"),
        ("hunter2x is my password", "a password"),
        ("export DB_PASS=abc123xyz", "a password"),
        ("the safe combination is 12-44-31", "a PIN"),
        ("my weather key is abcd1234efgh5678ijkl", "an API key"),
        ("passcode 482913", "a password"),
        ("Bank PIN - 2024", "a PIN"),
        ("password 👉 Kw7!ttr3", "a password"),
        ("The password for the NAS, should you need it, is Kw7!ttr3", "a password"),
        ("my login is sam92", None),
        ("The login is sso.acme.com:8443/start", None),
        ("Bitwarden is my password manager", None),
    ],
)
def test_a_secret_is_known_without_the_usual_label_before_it(text, kind):
    assert find_credential(text) == kind


@pytest.mark.parametrize("secret", ["vT6nRw0qYd3Lk", "Winter2026", "p@ss-W0rd#9"])
@pytest.mark.parametrize(
    "form",
    [
        "**Password:** §",
        "**Password**: `§`",
        "- __Password__: **§**",
        "_password_ = §",
        "`password`: §",
        "[Password] §",
        "<password>§</password>",
        "<db:Password type='text'>\n  §\n</db:Password>",
        "<password><![CDATA[§]]></password>",
        "<b>Password:</b>&nbsp;§<br>",
        "<tr><td>Password</td><td>§</td></tr>",
        "<key>Password</key>\n<string>§</string>",
        '<add key="DbPassword" value="§" />',
        '<property name="password">§</property>',
        "- name: DB_PASSWORD\n  value: §",
        '{"name": "password", "value": "§"}',
        '"{\\"password\\": \\"§\\"}"',
        "Password (prod): §",
        "Password [staging db] = §",
        "DB_PASSWORD_PROD=§",
        "Password - §",
        "Password—§",
        "Password → §",
        "Password for the NAS -> §",
        "Password:\n§",
        "Password:\r\n\r\n    §\r\nHost: db",
        "## Password\n\n```text\n§\n```",
        "Password\n--------\n> §",
        "password: |\n  §",
        "My password is\n§",
        "Password\t§",
        "Password:        §",
        "Password ....... §",
        "| Password | § |",
        "| User | **Password** | Note |\n|---|:-:|---|\n| ada | none | |\n| bo | § | new |",
        "<tr><th>Password</th><th>User</th></tr>\n<tr>\n <td>§</td>\n <td>bo</td>\n</tr>",
        "user,password,host\nbo,§,db",
        "Ｐａｓｓｗｏｒｄ：§",
        "Pass\u200bword: §",
        "next=login%20password%3D§",
        'config["password"] = "§"',
        'client.setPassword("§");',
        "curl -u admin:§ https://example.com",
        "curl -X POST \\\n  --user 'admin:§' https://example.com",
        "mysql -u root -p§ shop",
        "sshpass -p '§' ssh host",
        "CREATE USER bo IDENTIFIED BY '§';",
        "Pass: §",
        "user: bo pass: §",
        '{"user": "bo", "pass": "§"}',
        "The wifi pass is §.",
        "login admin / §",
        "p@ssword: §",
        "get(url, auth=('admin','§'))",
        'HTTPBasicAuth("bo", "§")',
        'smtp.login("bo@acme.example", "§")',
    ],
)
def test_a_password_is_found_and_masked_in_any_formatting(form, secret):
    text = f"Before &amp; *this*.\n{form}\nAfter."
    assert find_credential(text.replace("§", secret)) == "a password"
    assert mask_credentials(text.replace("§", secret)) == text.replace("§", MASK)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"use ghp\\_{RANDOM}. Thanks", "use §. Thanks"),
        (f"| **API key** | {RANDOM} |", "| **API key** | § |"),
        (f"token: {RANDOM * 20} is new", "token: § is new"),
        ("<password>swordfish</password>", "<password>§</password>"),
        ("PIN - 4821", "PIN - §"),
        ('{"password": "open sesame", "a": 1}', '{"password": "§", "a": 1}'),
        ("The password is correct horse battery staple. Bye", "The password is §. Bye"),
        ("Password: hunter22. Again, hunter22.", "Password: §. Again, §."),
        (
            "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIE\nab+/=\n-----END RSA PRIVATE KEY----- ok",
            "§ ok",
        ),
    ],
)
def test_the_mask_covers_the_whole_secret_and_nothing_else(text, masked):
    assert mask_credentials(text) == masked.replace("§", MASK)


def test_a_secret_is_masked_where_it_answers_a_question_or_is_repeated():
    said = ["What is the wifi password?", "vT6nRw0qYd3Lk", "I tried `vT6nRw0qYd3Lk`.", "On db1prod"]
    assert mask_conversation(said) == [said[0], MASK, f"I tried `{MASK}`.", said[3]]


@pytest.mark.parametrize(
    ("name", "value", "found"),
    [
        ("db password", "vT6nRw0qYd3Lk", "a password"),
        ("wifi_password", "swordfish", "a password"),
        ("password.prod", "Winter2026", "a password"),
        ("db", {"logins": [{"user": "bo", "password": "swordfish"}]}, "a password"),
        ("env", [{"name": "API_KEY", "value": RANDOM}], "an API key"),
        ("passwords", ["vT6nRw0qYd3Lk"], "a password"),
        ("pin", 4821, "a PIN"),
        ("db password", "Maria rotates database logins", None),
        ("password manager", "Bitwarden", None),
        ("password", None, None),
        ("commit", RANDOM, None),
    ],
)
def test_a_name_gives_its_value_away(name, value, found):
    assert find_credential_under(name, value) == found


@pytest.mark.parametrize("form", ["🔑 Password ➡️ §", "Password • [§]", "\\textbf{Password}: §"])
def test_a_random_string_is_a_password_after_any_signs(form):
    assert mask_credentials(form.replace("§", "vT6nRw0qYd3Lk")) == form.replace("§", MASK)
