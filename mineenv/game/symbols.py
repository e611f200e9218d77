"""The alphabet of a mechanic's clues: which code stands for which text in an observation."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from mineenv.game.codes import OTHER_CLUE
from mineenv.game.mechanic.parts.clues import Clue
from mineenv.game.mechanic.parts.options import PartMaker
from mineenv.game.mechanic.slots import SLOTS
from mineenv.game.plain.board import PlainBoard
from mineenv.game.plain.guard import ask_clues, checked_clue
from mineenv.game.plain_games import RulesLike, shape_of
from mineenv.plugins.loading import error_with_location
from mineenv.support.errors import RuleError

_CELLS_PROBED = 12_000
_NUMBER = re.compile("0|[1-9][0-9]{0,2}")


class Alphabet:
    """A whole number is its own code, and texts take the codes that are left.

    `symbols` has an entry for each code that can appear. Where the clues may hold more than was
    listed, that is all 128 codes, and the last stands for any other text.
    """

    def __init__(self, clues: Iterable[Clue], is_complete: bool) -> None:
        listed = list(dict.fromkeys(map(str, clues)))
        self._listed = set(listed)
        #: The codes that `cover` gave out, for texts that the first release showed as OTHER_CLUE.
        self.added: list[int] = []
        limit = OTHER_CLUE + is_complete
        texts = {int(text): text for text in listed if _NUMBER.fullmatch(text)}
        texts = {code: text for code, text in texts.items() if code < limit}
        others = [text for text in listed if text not in texts.values()]
        # Beside numbers, texts count down from the top, which leaves room for rarer numbers.
        order = range(OTHER_CLUE - 1, -1, -1) if texts else range(OTHER_CLUE)
        if "" in others:
            texts.setdefault(0, "")
        free = [code for code in order if code not in texts]
        texts |= zip(free, [text for text in others if text not in texts.values()], strict=False)
        #: Whether it is known that the clue has more texts than there are codes.
        self.overflows = len(texts) < len(listed)
        self.is_complete = is_complete and not self.overflows
        size = max(texts, default=0) + 1 if self.is_complete else OTHER_CLUE
        symbols = [texts.get(code, str(code)) for code in range(size)]
        self.codes = {text: code for code, text in enumerate(symbols)}
        self.symbols = tuple(symbols if self.is_complete else [*symbols, "?"])

    def code(self, clue: Clue) -> int:
        return self.codes.get(str(clue), OTHER_CLUE)

    def cover(self, shown: Sequence[str], is_complete: bool) -> None:
        """Gives spare codes to those of all the clue's texts that have none.

        No listed text loses its code, since stored runs and adaptations rest on those.
        """
        kept = self._listed | set(shown)
        symbols = list(self.symbols[:OTHER_CLUE])
        spare = [code for code, text in enumerate(symbols) if text not in kept]
        missing = sorted(kept - set(symbols), key=lambda text: (len(text), text))
        self.added = spare[: len(missing)]
        for code, text in zip(self.added, missing, strict=False):
            symbols[code] = text
        self.overflows = len(missing) > len(spare)
        self.is_complete = is_complete and not self.overflows
        while self.is_complete and symbols[-1] not in kept:
            symbols.pop()
        self.codes = {text: code for code, text in enumerate(symbols)}
        self.symbols = tuple(symbols if self.is_complete else [*symbols, "?"])


def alphabet_of(rules: RulesLike, learnt: Sequence[str]) -> Alphabet:
    """`learnt` is all that a user's clue can show, or empty if that is not known."""
    mechanic = rules.mechanic
    clues = mechanic.clues
    is_ours = clues.is_function_of_count or SLOTS["clues"].name_of(clues) in SLOTS["clues"].built_in
    try:
        listed = clues.all_clues(len(rules._tables.shown) - 1)
        listed = listed and [checked_clue(clue) for clue in listed]
    except (TypeError, ValueError) as error:
        raise RuleError(f"The symbols of clue {clues.class_name()} are wrong: {error}.") from error
    is_complete = mechanic.traits.counts_are_true
    if listed is not None:
        found = Alphabet(listed, is_ours and is_complete)
    elif learnt and all(_NUMBER.fullmatch(text) and int(text) < OTHER_CLUE for text in learnt):
        found = Alphabet(learnt, False)
    else:
        found = _probed(rules)
    if learnt:
        found.cover(learnt, is_complete)
    return found


def _probed(rules: RulesLike) -> Alphabet:
    """The commonest texts on made-up boards, which are the same in every process."""
    size = rules.rows * rules.cols
    rng, shape, maker = random.Random(0), shape_of(rules), PartMaker(rules.mechanic.clues)
    seen = Counter[str]()
    for trial in range(min(max(_CELLS_PROBED // size, 4), 60)):
        # Denser boards than the real ones bring out the texts that are rare in play.
        density = min(rules.mines / size * (1, 1, 2, 3)[trial % 4], 0.7)
        opened, flagged = (1, 0.6, 0.3)[trial % 3], (0, 0, 0.5, 1, 0.2)[trial % 5]
        mines, flags, shown = list[int](), list[int](), list[int]()
        for cell in range(size):
            is_mine = rng.random() < density
            is_open = not is_mine and rng.random() < opened
            is_flagged = not is_open and rng.random() < flagged * (1 if is_mine else 0.1)
            for cells, is_one in ((mines, is_mine), (shown, is_open), (flags, is_flagged)):
                if is_one:
                    cells.append(cell)
        board = PlainBoard(shape, mines, flags, shown, error_with_location)
        places = [shape.places[cell] for cell in shown[:_CELLS_PROBED]]
        seen.update(ask_clues(maker.for_game(trial), board, places))
    kept = sorted(seen, key=lambda text: (-seen[text], text))[:OTHER_CLUE]
    found = Alphabet(sorted(kept, key=lambda text: (len(text), text)), False)
    found.overflows |= len(seen) > len(kept)
    return found
