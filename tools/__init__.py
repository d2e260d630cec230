"""The front desk's tools, and the userdata that they share."""

from hostline.support.old_paths import keep_old_paths

_RELEASED = ("reservations", "lookups", "caller", "messages", "knowledge", "venue")
keep_old_paths(__name__, dict.fromkeys(_RELEASED, "released"))
