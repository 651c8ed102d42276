"""Python's patterns for JavaScript's engine, which reads the same source otherwise: its `\\w` is ASCII, for one."""

import importlib
import re
import sys
from typing import Any

_parser = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")

_UNICODE = {"DIGIT": r"\p{Nd}", "SPACE": r"\s\x1c-\x1f\x85", "WORD": r"\p{L}\p{N}_"}
_ASCII = {"DIGIT": "0-9", "SPACE": r" \t-\r", "WORD": r"\w"}


def for_javascript(pattern: re.Pattern[str]) -> dict[str, str]:
    try:
        source = _sequence(_parser.parse(pattern.pattern, pattern.flags), pattern.flags)
    except NotImplementedError:
        raise ValueError(
            f"failloud cannot use {pattern!r}. Write it with no atomic group, possessive repeat, condition or (?i:…)."
        ) from None
    return {"$pattern": source, "flags": "iv" if pattern.flags & re.IGNORECASE else "v"}


def _sequence(parts: Any, flags: int) -> str:
    return "".join(_part(str(kind), value, flags) for kind, value in parts)


def _part(kind: str, value: Any, flags: int) -> str:
    classes = _ASCII if flags & re.ASCII else _UNICODE
    match kind:
        case "LITERAL":
            return f"\\u{{{value:x}}}"
        case "NOT_LITERAL":
            return f"[^\\u{{{value:x}}}]"
        case "RANGE":
            return "-".join(_part("LITERAL", end, flags) for end in value)
        case "NEGATE":
            return "^"
        case "IN":
            return f"[{_sequence(value, flags)}]"
        case "CATEGORY":
            return f"[{'^' if '_NOT_' in str(value) else ''}{classes[str(value).split('_')[-1]]}]"
        case "ANY":
            return r"[\s\S]" if flags & re.DOTALL else r"[^\n]"
        case "AT":
            return _place(str(value), f"[{classes['WORD']}]", bool(flags & re.MULTILINE))
        case "BRANCH":
            return f"(?:{'|'.join(_sequence(branch, flags) for branch in value[1])})"
        case "SUBPATTERN" if not (value[1] | value[2]) & re.IGNORECASE:
            group, added, removed, inside = value
            return f"({'' if group else '?:'}{_sequence(inside, (flags | added) & ~removed)})"
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, inside = value
            times = f"{{{least},{'' if most == _parser.MAXREPEAT else most}}}"
            return f"(?:{_sequence(inside, flags)}){times}{'?' if kind == 'MIN_REPEAT' else ''}"
        case "ASSERT" | "ASSERT_NOT":
            return f"(?{'<' if value[0] < 0 else ''}{'=' if kind == 'ASSERT' else '!'}{_sequence(value[1], flags)})"
        case "GROUPREF":
            return f"(?:\\{value})"
    raise NotImplementedError


def _place(name: str, word: str, is_multiline: bool) -> str:
    boundary = f"(?<={word})(?!{word})|(?<!{word})(?={word})"
    return {
        "AT_BEGINNING": r"(?<=^|\n)" if is_multiline else "^",
        "AT_END": r"(?=\n|$)" if is_multiline else r"(?=\n?$)",
        "AT_BEGINNING_STRING": "^",
        "AT_END_STRING": "$",
        "AT_BOUNDARY": f"(?:{boundary})",
        "AT_NON_BOUNDARY": f"(?!{boundary})",
    }[name]
