"""The collection's one exception."""


class JetforgeError(Exception):
    """A failure whose text is for the user: it names the cause and, where there is one, the remedy."""
