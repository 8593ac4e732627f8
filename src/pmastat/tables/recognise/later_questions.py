"""Questions that would otherwise wait for the answer to an earlier one."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from pmastat.errors import InputError, Placeholder, Questions, Remedy, collecting
from pmastat.tables.options import ReadingOptions

_FORKS = ("sheet", "layout", "taxon", "count", "decimal")
Read_co = TypeVar("Read_co", covariant=True)


class Attempt(Protocol[Read_co]):
    def __call__(self, options: ReadingOptions, *, is_trial: bool = False) -> Read_co: ...


def looking_ahead(attempt: Attempt[Read_co], options: ReadingOptions) -> Read_co:
    """Read. Where that ends at a fork, also ask what every branch of it would go on to ask."""
    try:
        return attempt(options)
    except InputError as error:
        branches = error.questions[-1].remedies
        if not branches or not all(map(_is_branch, branches)):
            raise
        common: list[InputError] = []
        for branch in branches:
            asked: list[InputError] = []
            with collecting(asked):
                attempt(ReadingOptions.of(**branch.applied_to(options.given())), is_trial=True)
            common = _among(asked if branch is branches[0] else common, asked)
            common = [each for each in common if not _among([each], error.questions)]
            if not common:
                raise
        together = Questions([error, *common])
        together.reading = error.reading
        raise together from None


def further_questions(asked: Sequence[InputError], check: Callable[[], object]) -> list[InputError]:
    """What a check raises, unless it is about a column whose values are in question already."""
    found: list[InputError] = []
    with collecting(found):
        check()
    columns = {column for question in asked for column in _selected_on(question)}
    return [question for question in found if columns.isdisjoint(_selected_on(question))]


def _is_branch(remedy: Remedy) -> bool:
    return remedy.option in _FORKS and not isinstance(remedy.value, Placeholder)


def _among(questions: Sequence[InputError], others: Sequence[InputError]) -> list[InputError]:
    """The questions that are also in the others, though perhaps of another sheet."""
    known = [other.remedies or other.message for other in others]
    return [each for each in questions if (each.remedies or each.message) in known]


def _selected_on(question: InputError) -> list[str]:
    return [column for r in question.remedies if r.option == "where" for column in r.value]
