"""Failures that the person running Hostline can act on."""


class HostlineError(Exception):
    """Its message names the cause and the remedy, and is shown without a traceback."""


class NotFound(HostlineError):
    """What was asked for does not exist, or is not the asker's to see."""


class Conflict(HostlineError):
    """The request is sound, but the present state of things does not allow it."""


class SessionNotFound(NotFound):
    def __init__(self, session_id: str) -> None:
        super().__init__(f"There is no session {session_id}.")


class SessionEnded(Conflict):
    def __init__(self, session_id: str) -> None:
        super().__init__(f"Session {session_id} has ended. Start a new one.")


class SessionBusy(Conflict):
    def __init__(self, session_id: str) -> None:
        super().__init__(f"Session {session_id} is live on another connection. Send to it there, or stop it.")


class InvalidRequest(HostlineError):
    """A config or message that cannot be used as given."""


class AtCapacity(HostlineError):
    """This process already runs as many sessions as it may."""


class Overridable(Conflict):
    """A rule that whoever asked may choose to break, by asking again with `override`."""
