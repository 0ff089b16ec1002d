"""Escaping of control characters in users' text."""


def escape_control_characters(text: str) -> str:
    """Escape non-printable characters, so that the text is one line without terminal commands."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
