"""Reading and writing users' files."""

from kronlink._text.names import read_names
from kronlink.io.features import read_features, read_sequences
from kronlink.io.readers import read_links, read_pairs, read_similarity
from kronlink.io.saved import load
from kronlink.io.write import write_table

__all__ = [
    "load",
    "read_features",
    "read_links",
    "read_names",
    "read_pairs",
    "read_sequences",
    "read_similarity",
    "write_table",
]
