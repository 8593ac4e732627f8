"""The groups of a model, and the taxa that belong to each."""

from dataclasses import dataclass

AS_NAMED = "name"
"""The rank of a model whose groups are the taxon names themselves, with no lineage needed."""


@dataclass(frozen=True)
class Group:
    """A group of taxa.

    Attributes:
        name: The group's label.
        members: Taxa, of any rank and under any synonym, whose descendants belong to the group.
        excludes: Taxa inside the members that do not belong to it.
        undetermined: Taxa that belong to it when nothing finer is known, although another group
            lies inside them (bare Diptera, where Chironomidae is a group).
    """

    name: str
    members: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    undetermined: tuple[str, ...] = ()


@dataclass(frozen=True)
class Grouping:
    """Groups that together take every taxon. The last is the remainder.

    Attributes:
        groups: The named groups, then the remainder.
        rank: None for groups of mixed ranks. Otherwise the rank of every named group, or
            `AS_NAMED`; any other taxon of that rank then belongs to the remainder, and
            individuals identified less finely are left out.
    """

    groups: tuple[Group, ...]
    rank: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(group.name for group in self.groups)
