"""An installation in one archive, and back again."""
