"""Each row's score and label equal those of the model's own library, on a quick sample of the benchmark's trials."""

import itertools
from dataclasses import replace

import pytest

from benchmarks import differential
from benchmarks.differential import Trial, quick_trials, run, trials
from benchmarks.differential_tables import FEATURE_TYPES, FORMATS, SPELLINGS
from reportgen.models.class_map import ClassMap

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")
QUICK = quick_trials()


@pytest.mark.parametrize("way", sorted({trial.way for trial in QUICK}))
def test_scores_and_labels_equal_the_librarys(way, tmp_path):
    outcomes = {str(trial): run(trial, tmp_path) for trial in QUICK if trial.way == way}
    assert {trial: outcome.reason for trial, outcome in outcomes.items() if outcome.is_fault} == {}
    assert sum(outcome.verdict == "equal" for outcome in outcomes.values()) > len(outcomes) / 2


def test_each_way_meets_every_mix_of_labels_features_and_format():
    sample = trials()
    for way in {trial.way for trial in sample}:
        mixes = {(trial.spelling, trial.feature_type, trial.format) for trial in sample if trial.way == way}
        assert mixes == set(itertools.product(SPELLINGS, FEATURE_TYPES, FORMATS))


def test_swapped_classes_are_noticed(monkeypatch, tmp_path):
    translate = ClassMap.translate
    monkeypatch.setattr(ClassMap, "translate", lambda self, it: translate(replace(self, codes=self.codes[::-1]), it))
    assert run(Trial("GaussianNB", "object", "0/1", "floats", "csv"), tmp_path).verdict == "different"


def test_slightly_wrong_scores_are_noticed(monkeypatch, tmp_path):
    expected = differential._expected_scores
    monkeypatch.setattr(differential, "_expected_scores", lambda *given: expected(*given) + 1e-5)
    assert run(Trial("GaussianNB", "object", "0/1", "floats", "csv"), tmp_path).verdict == "different"
