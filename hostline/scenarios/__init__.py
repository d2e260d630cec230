"""Whole calls written as data, and graded on what was said, called and stored."""
