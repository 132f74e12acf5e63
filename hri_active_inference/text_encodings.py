"""The encoding of text that users save."""

SAMPLE_BYTES = 4_000_000
NOT_TEXT = "it is not text in UTF-8, UTF-16 or Windows-1252"
# What Excel and Windows save. Among more code pages, a table's few letters cannot decide.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def encoding_of(start: bytes) -> str:
    """By a file's first bytes. Raises `UnicodeError` if they are no text."""
    import chardet  # only where a user's file is read, which most runs of a node never do

    found = chardet.detect(start, max_bytes=SAMPLE_BYTES, include_encodings=_ENCODINGS)
    if not found["encoding"]:
        raise UnicodeError(NOT_TEXT)
    return found["encoding"].replace("ascii", "utf-8")  # accents may follow the sample
