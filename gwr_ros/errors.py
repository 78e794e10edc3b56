"""Errors whose message is meant for the user."""


class GwrError(Exception):
    """A failure with a cause the user can act on; commands print it as one line."""


class InputError(GwrError, ValueError):
    """An image, file, label, request or setting that cannot be used."""


class ModelError(GwrError):
    """A stored model that cannot be opened or written."""
