"""Every use of something that LiveKit keeps private."""
