"""Checks on numeric options."""

from pmastat.errors import InputError


def check_between(value: float, option: str, low: float, high: float, example: float) -> None:
    """Refuse a value outside the open interval."""
    if not low < value < high:
        raise InputError(
            f"{option} is {value:g}, but must lie between {low:g} and {high:g} (say {example:g})."
        )


def check_field_sd(field_sd: float | None) -> None:
    if field_sd:
        check_between(field_sd, "--field-sd", 0, 0.5, 0.05)
