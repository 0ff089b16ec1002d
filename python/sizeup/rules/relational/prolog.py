"""A parser and a formatter for the subset of Prolog that states ground facts."""

import re
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

_TOKEN = re.compile(
    r"""\s+|%[^\n]*|/\*.*?\*/
    |(?P<number>-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)
    |(?P<name>\w+)
    |(?P<quoted>'(?:[^'\\\n]|\\.|'')*'|"(?:[^"\\\n]|\\.)*")
    |(?P<symbol>:-|\\\+|.)""",
    re.VERBOSE | re.DOTALL,
)
_MAX_NESTING_DEPTH = 50
_MAX_INTEGER_LENGTH = 300
_ESCAPES = {"n": "\n", "t": "\t"}


class Term(NamedTuple):
    """A compound term. A list has the name "[]"."""

    name: str
    arguments: tuple[Hashable, ...]

    def __str__(self) -> str:
        arguments = ",".join(map(format_constant, self.arguments))
        if self.name == "[]":
            return f"[{arguments}]"
        return f"{format_constant(self.name)}({arguments})"


def format_constant(constant: object) -> str:
    """Format a constant so that Prolog reads it back unchanged."""
    if not isinstance(constant, str):
        lacks_decimal_point = re.fullmatch(r"-?\de.*", str(constant))
        return f"{constant:.1e}" if lacks_decimal_point else str(constant)
    if re.fullmatch(r"[a-z][A-Za-z0-9_]*", constant):
        return constant
    escaped = constant.replace("\\", "\\\\").replace("'", "\\'")
    escaped = escaped.replace("\n", "\\n").replace("\t", "\\t")
    return f"'{escaped}'"


def parse_statements(text: str) -> Iterator[tuple[bool, Term]]:
    """Yield whether each fact follows `:-` or `\\+`, and the fact. Other directives are skipped."""
    tokens: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        if token[0] == "." and tokens:
            statement = _StatementParser(tokens).parse_statement()
            if statement is not None:
                yield statement
            tokens = []
        elif token.lastgroup:
            tokens.append(token)
    if tokens:
        raise _StatementParser(tokens).build_error("does not end in a full stop")


def _unquote_atom(text: str) -> str:
    return re.sub(
        r"\\(.)|'(')", lambda match: _ESCAPES.get(match[1], match[1] or match[2]), text[1:-1]
    )


class _StatementParser:
    """A recursive-descent parser for the tokens of one statement."""

    def __init__(self, tokens: list[re.Match[str]]) -> None:
        self._first_token = tokens[0]
        self._stack = tokens[::-1]  # The next token is the last.

    def build_error(self, problem: str) -> InputError:
        text = self._first_token.string
        start = self._first_token.start()
        line_number = text.count("\n", 0, start) + 1
        excerpt = text[start : start + 200].partition("\n")[0]
        return InputError(f"Line {line_number:,}, {quote(excerpt)}, {problem}.")

    def parse_statement(self) -> tuple[bool, Term] | None:
        """Return whether the fact is denied, and the fact; or None for an ignored directive."""
        is_denied = self._accept_symbol(":-") or self._accept_symbol("\\+")
        if is_denied and not self._is_fact_or_mode():
            return None
        if any(token[0] == ":-" for token in self._stack):
            raise self.build_error("is a rule, and only facts are read")
        term = self._parse_term(0)
        if self._stack or not isinstance(term, Term) or term.name == "[]":
            raise self.build_error("is not one fact, such as parent(ann, bob)")
        return is_denied, term

    def _is_fact_or_mode(self) -> bool:
        is_compound = len(self._stack) > 1 and self._stack[-2][0] == "("
        if not is_compound:
            return False
        has_operator = any(token[0] in "/*+#" for token in self._stack)
        return not has_operator or self._stack[-1][0] == "modeb"

    def _accept_symbol(self, symbol: str) -> bool:
        """Consume the next token if it is `symbol`, and return whether it was."""
        if self._stack and self._stack[-1][0] == symbol:
            self._stack.pop()
            return True
        return False

    def _parse_term(self, depth: int) -> Hashable:
        if not self._stack or depth > _MAX_NESTING_DEPTH:
            raise self.build_error("is incomplete, or nested too deeply")
        token = self._stack.pop()
        text = token[0]
        if token.lastgroup == "number":
            is_integer = text.lstrip("-").isdecimal() and len(text) < _MAX_INTEGER_LENGTH
            return int(text) if is_integer else float(text)
        if text == "[":
            elements = () if self._accept_symbol("]") else self._parse_arguments("]", depth)
            return Term("[]", elements)
        if text in ("+", "-", "#", "*"):  # An argument of a mode declaration.
            has_type_name = self._stack and self._stack[-1]["name"]
            return text + self._stack.pop()[0] if has_type_name else text
        if token.lastgroup == "quoted":
            text = _unquote_atom(text)
        elif token.lastgroup == "symbol":
            raise self.build_error(f"has an unexpected {quote(text)}")
        elif text[0].isupper() or text[0] == "_":
            raise self.build_error(
                f"has the variable {quote(text)}: quote it, or start it in lower case"
            )
        if self._accept_symbol("("):
            return Term(text, self._parse_arguments(")", depth))
        return text

    def _parse_arguments(self, closing_symbol: str, depth: int) -> tuple[Hashable, ...]:
        arguments = [self._parse_term(depth + 1)]
        while self._accept_symbol(","):
            arguments.append(self._parse_term(depth + 1))
        if not self._accept_symbol(closing_symbol):
            raise self.build_error(
                f"lacks a comma or a {closing_symbol!r}. Is a full stop missing?"
            )
        return tuple(arguments)
