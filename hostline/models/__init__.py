"""Fetching, caching and loading the models that run on this machine."""
