"""Phone calls through LiveKit's SIP service."""
