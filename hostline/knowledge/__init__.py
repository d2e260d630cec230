"""Answers from a folder of documents: reading, chunking, indexing and search."""

from hostline.knowledge.folder import Knowledge
from hostline.knowledge.index import Hit, without_names
from hostline.knowledge.library import Library

__all__ = ["Hit", "Knowledge", "Library", "without_names"]
