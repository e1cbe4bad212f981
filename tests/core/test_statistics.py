import random

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from rouge import Rouge
from scipy.stats import binomtest, permutation_test

from apibank.core.statistics import clustered_interval, sign_flip_p_value, wilson_interval
from apibank.judge.rouge import rouge_l

sentences = st.lists(st.sampled_from(["a", "b", "c", "A", "d,", ".", "e.", " ", "\n"]), min_size=1).map(" ".join)


@given(sentences, sentences)
def test_rouge_l_gives_the_numbers_of_the_package_that_the_paper_used(reference, reply):
    assume(reference.strip(".") and reply.strip("."))
    assert rouge_l(reference, reply) == pytest.approx(Rouge().get_scores(reply, reference)[0]["rouge-l"]["f"], abs=1e-6)


def test_rouge_l_survives_empty_and_very_long_replies():
    assert [rouge_l("It is set", reply) for reply in ("", "...", "It is set " * 20_000)] == [0, 0, 1]


@pytest.mark.parametrize(("successes", "trials"), [(94, 100), (0, 20), (20, 20), (1, 1), (31_337, 1_000_000)])
def test_on_whole_counts_our_wilson_interval_is_scipys(successes, trials):
    theirs = binomtest(successes, trials).proportion_ci(method="wilson")
    assert wilson_interval(successes, trials) == pytest.approx((theirs.low, theirs.high), abs=1e-12)


def test_with_one_case_a_dialogue_the_interval_is_wilsons():
    assert clustered_interval([(1, 1)] * 94 + [(0, 1)] * 6) == pytest.approx(wilson_interval(94, 100))


def test_copies_of_a_case_add_no_certainty():
    assert clustered_interval([(5, 5)] * 30 + [(0, 5)] * 20) == pytest.approx(wilson_interval(30, 50))


def test_the_clustered_interval_covers_where_the_plain_one_does_not():
    chance, covered = random.Random(0), {"clustered": 0, "plain": 0}
    for _ in range(400):
        dialogues = []
        for _ in range(50):
            skill, size = chance.betavariate(0.7, 0.3), chance.randint(2, 8)
            dialogues.append((sum(chance.random() < skill for _ in range(size)), size))
        plain = wilson_interval(*map(sum, zip(*dialogues, strict=True)))
        for name, (low, high) in (("clustered", clustered_interval(dialogues)), ("plain", plain)):
            covered[name] += low <= 0.7 <= high
    assert covered["plain"] / 400 < 0.85 < 0.93 < covered["clustered"] / 400


@pytest.mark.parametrize(("wins", "losses"), [(12, 3), (5, 5), (0, 7), (250, 200)])
def test_with_one_case_a_dialogue_the_paired_test_is_mcnemars(wins, losses):
    p_value = sign_flip_p_value([1] * wins + [-1] * losses + [0] * 20)
    assert p_value == pytest.approx(binomtest(wins, wins + losses).pvalue, rel=1e-9 if wins < 100 else 0.15)


def test_on_few_dialogues_the_paired_test_is_scipys_exact_permutation_test():
    differences = [3, -1, 2, 2, 0, 1, -2, 4, 1]
    theirs = permutation_test([differences], sum, permutation_type="samples")
    assert sign_flip_p_value(differences) == pytest.approx(theirs.pvalue)


def test_many_wins_inside_one_dialogue_prove_nothing():
    assert (sign_flip_p_value([20, 0, 0]), sign_flip_p_value([0, 0])) == (1, 1)
