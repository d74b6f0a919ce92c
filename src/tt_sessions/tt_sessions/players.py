"""Who is who. Names that differ only in capitals or spaces are one player's."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from tt_sessions.rules import Rules


def tidy(name: str) -> str:
    return " ".join(name.split())


def player_key(name: str) -> str:
    return tidy(unicodedata.normalize("NFKC", name).casefold())


def spellings(names: Iterable[str]) -> dict[str, str]:
    """By key, the way in which each name was typed most often. A tie goes to capitals."""
    typed: dict[str, Counter[str]] = defaultdict(Counter)
    for name in names:
        typed[player_key(name)][tidy(name)] += 1
    return {
        key: max(ways, key=lambda way: (ways[way], way.istitle(), not way.islower()))
        for key, ways in typed.items()
    }


def renamed(rules: Rules, old: str, new: str) -> Rules:
    seats = {"player": rules.player, "opponent": rules.opponent}
    own = [seat for seat, name in seats.items() if player_key(name) == player_key(old)]
    return rules.model_copy(update=dict.fromkeys(own, tidy(new)))
