"""The one error that commands show as a line, without a traceback."""


class UserError(Exception):
    """A problem with the user's input or files. The message names the cause."""
