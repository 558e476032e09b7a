"""Mending a sentence that has wrong, misspelt, missing or extra words."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches

from autotelic.learners.memory.phrases import Phrases
from autotelic.learners.memory.search import GAP, UNKNOWN

_FAULT = 4.0  # In nats: about one word in 50 is taken to be corrupt.
_SLIP = 3.0  # What it costs besides if the fault is a misspelling.
_RARE, _NEIGHBOURS, _SUSPECTS = 300, 12, 3


def repairs(phrases: Phrases, asked: list[str]) -> list[tuple[list[str], float]]:
    """Return the sentence and those that it may be a corruption of, each with its weight.

    That is its own weight, less how unlikely the corruption is.
    """
    asked = phrases.spell(phrases.pattern(asked), asked)
    spellings = {word: near_spellings(phrases, word) for word in asked}
    respelt = [spellings[word][0] if spellings[word] else word for word in asked]
    found = [asked, respelt, *_stored(phrases, respelt), *_replaced(phrases, respelt)]
    for i, word in enumerate(asked):
        found += [[*asked[:i], spelling, *asked[i + 1 :]] for spelling in spellings[word]]
    weighed = []
    for sentence in map(list, dict.fromkeys(map(tuple, found))):
        weight = phrases.chance(phrases.pattern(sentence))
        weighed.append((sentence, weight - _cost(phrases, sentence, asked, spellings)))
    return weighed


def near_spellings(phrases: Phrases, word: str) -> list[str]:
    """Return the known words that an unknown one may be a slip for. They start as it does."""
    if word in phrases.numbers:
        return []
    known = phrases.sentences.vocabulary
    alike = known[bisect_left(known, word[0]) : bisect_left(known, chr(ord(word[0]) + 1))]
    letters = set(word)
    alike = [x for x in alike if abs(len(x) - len(word)) < 3 and len(letters ^ set(x)) < 3]
    near = get_close_matches(word, alike, 8, 0.66)
    return sorted(near, key=lambda x: -phrases.occurrences(phrases.numbers[x]))


def _stored(phrases: Phrases, asked: list[str]) -> Iterator[list[str]]:
    """Yield the stored sentences that share the most rare hyperedges with it."""
    votes: Counter[int] = Counter()
    for *_, low, high in phrases.matches(phrases.pattern(asked)):
        if high - low <= _RARE:
            votes.update(phrases.items_at(low, high).tolist())
    return (phrases.sentences[item] for item, _ in votes.most_common(_NEIGHBOURS))


def _replaced(phrases: Phrases, asked: list[str]) -> Iterator[list[str]]:
    """Yield the sentence with another word in place of each of those that fit worst."""
    pattern = phrases.pattern(asked)
    support = [-math.inf if number == UNKNOWN else 0.0 for number in pattern]
    for start, order, *_ in phrases.matches(pattern):
        for place in range(start, start + order):
            support[place] += 1
    for place in sorted(range(1, len(asked) + 1), key=support.__getitem__)[:_SUSPECTS]:
        blanked = pattern.copy()
        blanked[place] = GAP
        yield from (phrases.spell(filled, asked) for filled in phrases.fillings(blanked, 1)[:2])


def _cost(
    phrases: Phrases, meant: list[str], asked: list[str], spellings: dict[str, list[str]]
) -> float:
    """An intruding word is as likely to be any word of the text as any of the vocabulary."""
    cost, text, vocabulary = 0.0, len(phrases.index.text), len(phrases.numbers)
    for kind, a, b, c, d in SequenceMatcher(None, meant, asked, autojunk=False).get_opcodes():
        if kind != "equal":
            # Longer and shorter sentences are not fairly weighed, so such faults count double.
            cost += _FAULT * (max(b - a, d - c) + abs(b - a - d + c))
            for word in asked[c:d]:
                uses = phrases.occurrences(phrases.numbers.get(word, UNKNOWN))
                slip = any(spelling in meant[a:b] for spelling in spellings[word])
                cost += _SLIP if slip else -math.log((uses / text + 1 / vocabulary) / 2)
    return cost
