"""Each venue's staff password, kept as a salted hash. Every method blocks."""

import hashlib
import hmac
import secrets
import unicodedata

from sqlalchemy import Row, delete, insert, select

from hostline.store.database import Database
from hostline.store.tables import staff_passwords

UNSET = "unset"
WELCOME = "\twelcome"


def owner_of(venue: str) -> str:
    """Stands for a venue's id, to reach its owner's password. No id starts with a tab."""
    return f"\towner:{venue}"


class StaffPasswords:
    """A stamp tells one setting of a password from the next, and gives away nothing about either."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def set(self, venue: str, password: str) -> str:
        """Returns the new stamp."""
        salt = secrets.token_hex(16)
        values = {"venue": venue, "salt": salt, "digest": _digest(password, salt)}
        with self._database.write(lock=f"password:{venue}") as connection:
            connection.execute(delete(staff_passwords).filter_by(venue=venue))
            connection.execute(insert(staff_passwords), values)
        return _stamp(salt)

    def check(self, venue: str, password: str) -> str | None:
        """The stamp, if the password is right."""
        stored = self._find(venue)
        digest = _digest(password, stored.salt if stored else UNSET)  # It takes as long when there is no password.
        return _stamp(stored.salt) if stored and hmac.compare_digest(digest, stored.digest) else None

    def use_up(self, venue: str, password: str) -> bool:
        """Whether it is right, which it is only once."""
        stored = self._find(venue)
        if not (stored and hmac.compare_digest(_digest(password, stored.salt), stored.digest)):
            return False
        with self._database.write() as connection:
            return connection.execute(delete(staff_passwords).filter_by(venue=venue, salt=stored.salt)).rowcount > 0

    def stamp(self, venue: str) -> str:
        stored = self._find(venue)
        return _stamp(stored.salt) if stored else UNSET

    def _find(self, venue: str) -> Row[tuple[str, str, str]] | None:
        with self._database.read() as connection:
            return connection.execute(select(staff_passwords).filter_by(venue=venue)).first()


def _digest(password: str, salt: str) -> str:
    # Keyboards differ in how they compose an accented letter.
    typed = unicodedata.normalize("NFKC", password).encode()
    return hashlib.scrypt(typed, salt=salt.encode(), n=2**14, r=8, p=5).hex()


def _stamp(salt: str) -> str:
    return hashlib.sha256(salt.encode()).hexdigest()[:16]
