"""Turn taking and speaking: listening to each person, ending their turns, giving way, and voicing replies."""
