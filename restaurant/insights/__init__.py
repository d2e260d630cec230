"""What the calls brought in, and what to fix."""
