"""The root of every error that a user can cause."""


class ExpertError(Exception):
    """A fault in a knowledge base, a table or an answer. The message names the cause."""
