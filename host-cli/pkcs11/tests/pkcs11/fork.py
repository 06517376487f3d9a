"""Signs before, in and after a fork, as a server with worker processes does: fork.py MODULE PIN"""

import os
import sys

import pkcs11

module = pkcs11.lib(sys.argv[1])


def log_in() -> pkcs11.Session:
    return module.get_token(token_label="test").open(user_pin=sys.argv[2])


def sign(session: pkcs11.Session, who: str) -> None:
    key = session.get_key(pkcs11.ObjectClass.PRIVATE_KEY, label="key")
    print(who, len(key.sign(who)), flush=True)


session = log_in()
sign(session, "parent")
if os.fork() == 0:
    # The parent's state does not count here, so there is nothing to finalise.
    try:
        module.finalize()
    except pkcs11.PKCS11Error:
        module.initialize()
        with log_in() as own:
            sign(own, "child")
    os._exit(0)
os.wait()
sign(session, "parent")
