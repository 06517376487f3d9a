"""The PKCS#11 module, under python-pkcs11. The peak is that of the whole Python process.

Only long jobs have a peer: for a short one, OpenSSL's time would be that of starting a program.
"""

from ..timing import Input, Row
from .inputs import (
    CIPHERTEXT,
    FULL_TOKEN,
    HUNDRED_FILES,
    MANY,
    MANY_FILES,
    SMALL,
    TENTH,
    TOKEN,
    signed,
)
from .signing import SHAKE

CLIENT = (
    '"$ROOT/build/venv/bin/python" -I "$ROOT/tools/bench/pkcs11_client.py"'
    ' "$ROOT/target/release/libpqtoken_pkcs11.so"'
)


def job(name: str, arguments: str, *needs: Input, peer: str = "", token: Input = TOKEN) -> Row:
    return Row(f"PKCS#11 {name}", f"{CLIENT} {arguments}", peer, needs, token, times_itself=True)


ROWS = [
    job("login, 3 keys", "login"),
    job("login, 63 keys", "login", token=FULL_TOKEN),
    job("find a key, 3 keys", "find"),
    job("find a key, 63 keys", "find", token=FULL_TOKEN),
    job("find all objects, 63 keys", "list", token=FULL_TOKEN),
    job("sign, 100 bytes", "sign small", SMALL),
    job("sign, 100 messages", f"sign {HUNDRED_FILES}", MANY),
    job("sign, $TENTH in parts", "sign tenth", TENTH, peer=f"{SHAKE} tenth"),
    job("verify, 100 bytes", "verify small", signed("small", SMALL)),
    job("verify, 1,000 messages", f"verify {MANY_FILES}", signed(MANY_FILES, MANY)),
    job("verify, $TENTH in parts", "verify tenth", signed("tenth", TENTH), peer=f"{SHAKE} tenth"),
    job("decapsulate", "decapsulate ciphertext secret", CIPHERTEXT),
]
