"""What is wrong with a model file, in its author's words rather than pydantic's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pmastat.models.schema import ModelFile
from pmastat.text import did_you_mean

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

PROPORTION_HINT = " Write proportions: 0.4 for 40%."
_SHOWN_CHARACTERS = 60
_TABLE = "a table"
_WANTED = {
    "string_type": "text in quotes",
    "string_pattern_mismatch": "a name",
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a number",
    "tuple_type": "a list in square brackets",
    "dict_type": _TABLE,
    "model_type": _TABLE,
    "dataclass_type": _TABLE,
    "literal_error": "one of {expected}",
    "greater_than_equal": "at least {ge:,.0f}",
    "less_than_equal": "at most {le:,.0f}",
}


def problem_with(error: ErrorDetails, top: dict[str, Any]) -> str:
    """The key, and what is wrong with it."""
    kind, context = error["type"], error.get("ctx", {})
    key = _path(error["loc"], top)
    if kind == "value_error":
        message = str(context["error"])
        # A check names the key that it is about, unless it is about the whole table.
        return key + ("." if message.split()[0] in _known_keys() else " ") + message
    if kind == "missing":
        return f"{key} is missing."
    if kind in ("extra_forbidden", "unexpected_keyword_argument"):
        typed = str(error["loc"][-1])
        return f"{key} is not a known key here.{did_you_mean(typed, _known_keys() - {typed})}"
    if kind == "union_tag_not_found":
        return f"{key}.kind is missing."
    if kind == "union_tag_invalid":
        return f"{key}.kind must be one of {context['expected_tags']}, not {context['tag']!r}."
    if kind == "tuple_type" and isinstance(error["input"], dict) and len(error["loc"]) == 1:
        return f"{key} is a list of tables, so head each with [[{key}]]."
    if kind not in _WANTED:
        return f"{key} cannot be used: {error['msg']}."
    hint = PROPORTION_HINT * (context.get("le") == 1)
    wanted = _WANTED[kind].format(**context)
    return f"{key} must be {wanted}, not {error['input']!r:.{_SHOWN_CHARACTERS}}.{hint}"


def syntax_problem(text: str, error: Exception) -> str:
    """The error with the line that has it, which tomlkit reports and tomllib does not."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    number = 0
    try:
        tomlkit.parse(text)
    except (TOMLKitError, ValueError, RecursionError) as located:
        number = getattr(located, "line", 0)
    line = "".join(text.split("\n")[number - 1 : number]).strip()
    return f"this is not valid TOML: {error}." + (f" The line reads: {line:.80}" if line else "")


def _known_keys() -> set[str]:
    schema = ModelFile.model_json_schema()
    return {key for table in (schema, *schema["$defs"].values()) for key in table["properties"]}


def _path(location: Sequence[int | str], value: Any) -> str:
    """`groups[Diptera].share`: an item of a list goes by its name, or else its position from 1."""
    path = ""
    for step in location:
        if isinstance(step, int):
            value = value[step]
            path += f"[{value.get('name', step + 1) if isinstance(value, dict) else step + 1}]"
        elif step != value.get("kind") or step in value:  # pydantic adds a metric's kind
            value = value.get(step)
            path += f".{step}"
    return path.lstrip(".")
