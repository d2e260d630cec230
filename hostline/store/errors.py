"""How the database fails."""

from hostline.support.errors import HostlineError


class StoreError(HostlineError):
    """The database is locked, full, damaged or down. Unless it is `CommitUnknown`, nothing was written."""


class CommitUnknown(StoreError):
    """The connection was lost during the commit, so all of the transaction was written or none of it."""
