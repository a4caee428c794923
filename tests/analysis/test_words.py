"""Properties of the sentences, over seeded random reports of every kind."""

import functools
import re
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from reportgen.findings import FINDINGS
from tests.outputs.reading import html_of, section, view_of
from tests.support import Page, first, report

SEEDS = range(120)
NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"


def random_table(rng, rows):
    truth = rng.normal(rng.choice([0, -1.5, -3.5]), 1.8, rows)
    table = pd.DataFrame({"y": (rng.random(rows) < expit(truth)).astype(int), "g": rng.choice(["x", "z"], rows)})
    table.loc[:3, "y"] = [0, 1, 0, 1]
    for name in "abc":
        sign, noise = rng.choice([1] * 11 + [-1]), rng.choice([0.1, 0.1, 1, 4, 50])
        scores = expit(sign * truth + rng.normal(0, noise, rows))
        table[name] = rng.choice([lambda s: s, lambda s: s.round(2), lambda s: (6 * s).round() / 6])(scores)
    return table.assign(part=["validation", "validation", "test", "test"] * (rows // 4), w=rng.lognormal(0, 0.5, rows))


@functools.cache
def random_report(seed):
    rng = np.random.default_rng(seed)
    table = random_table(rng, rng.choice([80, 800, 8000]))
    spec = {"split": {"column": "part"}}
    thresholds = [None, None, 0.2, 1 / 6, 0.9, {"maximize": "f1"}, {"recall_at_least": 0.9}]
    if rng.random() < 0.5:
        spec["costs"] = {"false_positive": 1, "false_negative": int(rng.choice([1, 5, 50]))}
        thresholds.append({"minimize": "expected_cost"})
    if rng.random() < 0.3:
        spec["gates"] = [{"metric": rng.choice(["recall", "precision", "roc_auc"]), "min": rng.choice([0.3, 0.6])}]
    if rng.random() < 0.2:
        spec["weight"] = "w"
    models = {name: {"score": name, "threshold": rng.choice(thresholds)} for name in "abc"[: rng.integers(1, 4)]}
    return table, report(table, models=models, **spec)


def test_the_random_reports_reach_every_outcome():
    assert len({random_report(seed)[1].results["conclusion"]["outcome"] for seed in SEEDS}) == 8


def test_nothing_is_recommended_over_a_failed_gate_a_doubt_or_a_cheaper_constant():
    for seed in SEEDS:
        table, built = random_report(seed)
        results, name = built.results, built.results["conclusion"]["recommended"]
        assert name is not None or not results["conclusion"]["next_step"].startswith("Use "), seed
        if name is None:
            continue
        metrics = results["models"][name]["test"]["metrics"]
        assert built.passed, seed
        for gate in results["provenance"]["spec"].get("gates", []):
            assert metrics[gate["metric"]]["value"] >= gate["min"], seed
        assert not [f for f in results["findings"] if FINDINGS[f["code"]].doubt and f["model"] in (name, None)], seed
        assert not [f for f in results["findings"] if "Nothing here shows" in f["text"] and f["model"] == name], seed
        if "costs" in results:
            test = table[table.part == "test"]
            share = np.average(test.y, weights=test.w if built.settings.is_weighted else None)
            assert metrics["expected_cost"]["value"] < min(share * results["costs"]["1"]["0"], 1 - share), seed


def test_not_clearly_is_never_said_of_what_is_clearly_below():
    said = 0
    for seed in SEEDS:
        results = random_report(seed)[1].results
        for finding in results["findings"]:
            if "not clearly above" in finding["text"]:
                model, said = results["models"][finding["model"]], said + 1
                metric, constant = next(iter(model["constant"]["values"].items()))
                assert model["test"]["metrics"][metric]["high"] >= constant, seed
        if "is not clearly better" in results["verdict"][0] and "costs" in results:
            assert first(results)["constant"]["cost_difference"]["low"] <= 0, seed
    assert said > 10


def test_figures_that_are_called_different_print_differently():
    pairs = []
    for seed in SEEDS:
        built = random_report(seed)[1]
        if built.results["conclusion"]["outcome"] in ("better", "worse", "trade_off", "useful"):
            pairs += re.findall(r"([\d.,]+%?)[a-z ,]* against ([\d.,]*\d%?)", built.results["conclusion"]["reason"])
        if built.results["comparisons"]:
            comparison = section(view_of(built), "comparison")
            rows = [row for group in comparison.leading + comparison.others for row in group.rows]
            pairs += [(row.ours, row.theirs) for row in rows if row.outcome in ("better", "worse", "different")]
    assert len(pairs) > 500
    assert [pair for pair in pairs if pair[0] == pair[1]] == []


def test_the_tables_never_call_clear_what_the_conclusion_does_not():
    for seed in SEEDS:
        built = random_report(seed)[1]
        if built.results["conclusion"]["outcome"] == "better":
            for group in section(view_of(built), "comparison").leading:
                judged = built.results["conclusion"]["verdicts"].get(group.name, {})
                shown = {row.metric: row.outcome for row in group.rows if row.metric in judged}
                assert shown == judged, seed


def test_counts_agree_between_sentence_and_matrix():
    checked = 0
    for seed in SEEDS:
        built = random_report(seed)[1]
        pattern = r"f (\S+) cases .* caught (\S+) and missed (\S+); (\d\S*) of its (\S+) alerts"
        if not (match := re.search(pattern, built.results["conclusion"]["details"][0])):
            continue
        (_, false_alerts), (missed, caught) = (
            [cell.text for cell in row.cells] for row in section(view_of(built), "confusion").counts.rows
        )
        assert match.group(2, 3, 4) == (caught, missed, false_alerts), seed
        total, caught, missed, false_alerts, alerts = (float(text.replace(",", "")) for text in match.groups())
        assert (caught + missed, caught + false_alerts) == pytest.approx(
            (total, alerts), abs=1e-9 + built.settings.is_weighted
        )
        checked += 1
    assert checked > 60


def shorter_numbers(text):
    digits = len(Decimal(text).normalize().as_tuple().digits)
    if digits == 1:
        return [0.0] if float(text) else []
    return [float(Context(digits - 1, rounding).plus(Decimal(text))) for rounding in (ROUND_FLOOR, ROUND_CEILING)]


def test_a_printed_threshold_flags_the_same_rows_and_a_settled_one_is_the_shortest_that_does():
    settled = 0
    for seed in SEEDS:
        table, built = random_report(seed)
        for name, model in built.results["models"].items():
            flagged, printed = table[name] >= model["threshold"], re.search(NUMBER, model["decision"]["text"])[0]
            assert (table[name] >= float(printed)).equals(flagged), seed
            if model["decision"]["by"] == "rule":
                assert not any((table[name] >= other).equals(flagged) for other in shorter_numbers(printed)), seed
                settled += 1
    assert settled > 50


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_each_threshold_on_the_page_gives_the_recall_beside_it(seed):
    table, built = random_report(seed)
    test = table[(table.part == "test") & (table.y == 1)]
    text = Page(html_of(view_of(built), "threshold")).text
    shown = re.findall(rf"At ({NUMBER})(?:, in use)?: recall ([\d.]+)%", text)
    shown += re.findall(rf"(?:In use|Best F1|Best Youden's J|Least cost) ({NUMBER}) ([\d.]+)%", text)
    assert len(shown) > 10
    for threshold, recall in shown:
        expected = np.average(test.a >= float(threshold), weights=test.w if built.settings.is_weighted else None)
        assert float(recall) == pytest.approx(100 * expected, abs=0.051)


def test_equal_models_are_seldom_told_apart():
    rng, told_apart = np.random.default_rng(0), 0
    for _ in range(150):
        truth = rng.normal(-1, 1.8, 400)
        table = pd.DataFrame(expit(truth + rng.normal(size=(2, 400))).T, columns=["a", "b"])
        built = report(table.assign(y=rng.random(400) < expit(truth)), models={name: {"score": name} for name in "ab"})
        told_apart += built.results["conclusion"]["outcome"] != "no_detectable_difference"
    assert told_apart <= 0.05 * 150
