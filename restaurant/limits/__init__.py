"""What keeps one caller from doing much harm: caps, wrong codes, blocked numbers, and undoing a call."""
