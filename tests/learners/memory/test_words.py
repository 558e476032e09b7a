from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from autotelic import Hypernetwork
from autotelic.errors import InputError
from autotelic.learners.memory import tuning
from autotelic.learners.memory.contents import Contents, Experience, merged

LINES = {
    "kitchen": ["The kettle is on the stove.", "Where is the café's sugar?", "I don't like tea."],
    "harbour": [
        "The boat is in the bay.",
        "Where is the old rope?",
        "Nobody saw the boat come in.",
    ],
    "мир": ["Мы идём домой.", "我喜欢喝茶。", "मुझे चाय पसंद है।", "Die Straße ist lang."],
}
corpora = st.lists(
    st.lists(st.sampled_from("abcd"), min_size=1, max_size=7), min_size=1, max_size=25
)


def learned(lines, **settings):
    memory = Hypernetwork(**settings)
    for line in lines:
        memory.learn(" ".join(line))
    return memory


def energies(memory, vocabulary, length):
    return {x: memory.energy(" ".join(x)) for x in product(vocabulary, repeat=length)}


@pytest.fixture(scope="module")
def memory():
    memory = Hypernetwork()
    for source, lines in LINES.items():
        for line in lines:
            memory.learn(line, source)
    return memory


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("the ? is on the ?", "the kettle is on the stove"),
        ("WHERE is the ? rope?", "where is the old rope"),
        ("Where is the old ??", "where is the old rope"),
        ("“?, saw the boat come in!”", "nobody saw the boat come in"),
        ("Where is the old rope?", "where is the old rope"),
        ("I don\u2019t ? tea", "i don't like tea"),
        ("i dont ? tea", "i don't like tea"),
        ("where is the cafe\u0301's ?", "where is the café's sugar"),
        ("where is the cafe's ?", "where is the café's sugar"),
        ("МЫ идем ?", "мы идём домой"),
        ("我喜欢 ? 茶\uff1f", "我喜欢喝茶"),
        ("मुझे ? पसंद है", "मुझे चाय पसंद है"),
        ("DIE STRASSE IST ?", "die straße ist lang"),
        ("nobody saw the ? on the stove", "nobody saw the boat on the stove"),
        ("Zork is in the ?", "zork is in the bay"),
        ("the ketle is on the stvoe", "the kettle is on the stove"),
        ("nobody saw the sugar come in", "nobody saw the boat come in"),
    ],
)
def test_it_completes_and_repairs_what_people_type(memory, query, answer):
    assert memory.complete(query)[0].text == answer


def test_it_names_the_source_of_old_and_new_sentences(memory):
    for source, lines in LINES.items():
        assert [memory.classify(line)[0].text for line in lines] == [source] * len(lines)
    best, *others = memory.classify("an old boat", top=3, explain=True)
    assert (best.text, best.edges[0].binds) == ("harbour", "boat")
    assert best.score + sum(other.score for other in others) == pytest.approx(1)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda memory: memory.classify("kettel"), "no word of 'kettel'. It knows kettle"),
        (lambda memory: memory.complete(" ... "), "has no words"),
        (lambda memory: memory.complete("? " * 201), "at most 200 words"),
        (lambda memory: memory.complete("a ?", top=0), "top must be"),
        (lambda memory: memory.imagine("boat"), "holds no pictures"),
        (lambda memory: Hypernetwork().complete("a ?"), "learned nothing"),
        (lambda memory: Hypernetwork(edges="fixed"), "order must be from 2"),
        (lambda memory: memory.learn("a cat", source=7), "a source must be text, not int"),
    ],
)
def test_what_has_no_answer_gets_a_clear_error(memory, ask, message):
    with pytest.raises(InputError, match=message):
        ask(memory)


@given(corpora, st.integers(0, 25), st.floats(0.0005, 0.003))
def test_contents_do_not_depend_on_how_they_were_merged_or_forgotten(lines, cut, megabytes):
    items = [Experience(line, line[0], {}) for line in lines]
    whole, early, late = (Contents.of(part) for part in (items, items[:cut], items[cut:]))
    np.testing.assert_equal(merged([Contents.of([x]) for x in items]).arrays(), whole.arrays())
    small = (early.within(megabytes) + late).within(megabytes)
    assert small.first == whole.within(megabytes).first
    np.testing.assert_equal(small.arrays(), Contents.of(items[small.first :]).arrays())
    assert small.costs().sum() <= megabytes * 1e6 or len(small) == 1


@given(corpora, st.lists(st.sampled_from("abcd"), min_size=1, max_size=5))
def test_the_energy_is_the_sum_of_weights_that_belong_to_the_hyperedges(lines, other):
    memory, weights = learned([*lines, other]), {}
    marked = [["^", *line, "$"] for line in (*lines, other)]
    counts = Counter(
        " ".join(x[i:j]) for x in marked for j in range(9 + 1) for i in range(j) if j <= len(x)
    )
    rests = []
    for answer in memory.complete("? " * len(other), top=10, explain=True):
        for edge in answer.edges:
            assert edge.count == counts[edge.binds]
            assert weights.setdefault(edge.binds, edge.weight) == pytest.approx(edge.weight)
        rests.append(memory.energy(answer.text) + sum(edge.weight for edge in answer.edges))
    np.testing.assert_allclose(rests, rests[0])


@given(corpora, st.sampled_from([{}, {"order": 2}, {"order": 3, "edges": "fixed"}]), st.data())
def test_a_blank_gets_the_word_of_lowest_energy(lines, settings, data):
    memory, line = learned(lines, **settings), list(data.draw(st.sampled_from(lines)))
    line[data.draw(st.integers(0, len(line) - 1))] = "?"
    query = " ".join(line)
    lowest = min(memory.energy(query.replace("?", word)) for word in set().union(*lines))
    assert memory.energy(memory.complete(query, top=4)[0].text) == pytest.approx(lowest)


def test_the_weights_from_counts_are_those_of_a_distribution():
    lines = np.random.default_rng(0).choice(["a", "b"], (200, 2)).tolist()
    memory = learned(lines, order=3)
    chances = [
        np.exp(-energy) for n in range(1, 8) for energy in energies(memory, "ab", n).values()
    ]
    assert 0.98 < sum(chances) <= 1


@pytest.mark.parametrize(
    ("settings", "few", "gain"),
    [
        ({}, 64, 0),
        ({"order": 3}, 64, 0.2),
        ({"order": 3}, 0, 0.2),
        ({"order": 2, "edges": "fixed"}, 0, 0.1),
    ],
)
def test_the_learning_rule_raises_the_exact_likelihood(settings, few, gain, monkeypatch):
    monkeypatch.setattr(tuning, "_FEW", few)  # With none, the dreams are sampled.
    rng = np.random.default_rng(1)
    lines = [(a, b, a) for a, b in rng.choice(list("abcd"), (20, 2), p=[0.5, 0.3, 0.1, 0.1])]
    memory = learned(lines, **settings)

    def likelihood():
        energy = energies(memory, "abcd", 3)
        return -np.mean([energy[x] for x in lines]) - logsumexp([-e for e in energy.values()])

    before = likelihood()
    best = np.mean([np.log(lines.count(x) / len(lines)) for x in lines])
    memory.tune(60)
    assert before + gain * (best - before) < likelihood() <= best


def test_fixed_hyperedges_have_one_order_and_are_drawn_at_random():
    line = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
    found = [
        learned([line], edges="fixed", order=3, samples=3, seed=seed).complete(
            " ".join(line), explain=True
        )[0]
        for seed in range(4)
    ]
    drawn = [frozenset(edge.binds for edge in answer.edges if edge.weight) for answer in found]
    assert all(1 <= len(edges) <= 3 for edges in drawn)
    assert {len(binds.split()) for edges in drawn for binds in edges} == {3}
    assert len(set(drawn)) > 1


def test_kinds_and_gaps_carry_over_to_words_that_were_never_neighbours():
    rng, memory = np.random.default_rng(0), Hypernetwork()
    for a, b, c, d, kind in zip(
        *rng.integers(150, size=(4, 9000)), rng.integers(2, size=9000), strict=True
    ):
        first, last = (("either", "or"), ("neither", "nor"))[kind]
        memory.learn(f"{first} noun{a} verb{b} noun{c} verb{d} {last}")
    kinds = dict(zip(memory.contents.sentences.vocabulary, memory.contents.kinds, strict=True))
    assert not {kinds[f"noun{i}"] for i in range(150)} & {kinds[f"verb{i}"] for i in range(150)}
    for i in range(10):
        answer = memory.complete(f"neither noun{i} verb1 noun2 verb{i} ?", explain=True)[0]
        assert "neither ... nor" in [edge.binds for edge in answer.edges]
