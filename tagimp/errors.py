"""The error that users see."""


class TagimpError(Exception):
    """Bad input or a missing resource. The message is one line that names the cause."""
