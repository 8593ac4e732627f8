"""The error raised for input that the user must fix."""

import re


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        # One wording serves the command line, the app and Python; only tracebacks show the note.
        if re.search(r"(?<![\w-])--[a-z]", message):
            self.add_note("In Python, an option --some-name VALUE is the keyword some_name=VALUE.")
