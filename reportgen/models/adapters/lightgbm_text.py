"""The text in which LightGBM saves a model: a header, the trees, the parameters, and pandas' categories."""

import re
from dataclasses import dataclass

from reportgen.models.failures import ModelError

_ENDING = re.compile(
    r"\nparameters:\n(\[\w+: .*\]\n|\n)*end of parameters\n+(parser:\n(?s:.*)end of parser\n+)?"
    r"(pandas_categorical:(null|\[.*\])\n*)?"
    r"\Z"
)


@dataclass(frozen=True)
class Header:
    """What a model's text says before its trees."""

    format_version: str  # such as v4
    objective: str | None  # None for a custom one
    outputs_per_row: int
    feature_ranges: list[str]  # [least:most] for a number, codes between colons for a category, none if unused


def header_of(text: str) -> Header:
    """Return the header of a model's text."""
    fields = _fields(text.partition("\nTree=")[0])
    return Header(
        format_version=fields["version"],
        objective=fields["objective"].split()[0] if "objective" in fields else None,
        outputs_per_row=int(fields["num_class"]),
        feature_ranges=fields["feature_infos"].split(),
    )


def declared_categorical(text: str) -> set[int]:
    """Return the places of the features that were to be split as categories, not as numbers."""
    declared = re.search(r"^\[categorical_feature: ([\d,]+)\]$", text, re.MULTILINE)
    return set(map(int, declared[1].split(","))) if declared else set()


def safe_to_load(text: str) -> str:
    """Return the text as LightGBM may be given it, or raise a ModelError for damage that would crash the process."""
    body, _, ending = text.partition("end of trees\n")
    if not _ENDING.search(ending):
        raise ModelError("it is cut short, or its end is damaged")
    head, *trees = re.split(r"^(?=Tree=\d+\n)", body, flags=re.MULTILINE)
    fields = _fields(head)
    if not _counts_agree(fields, trees):
        raise ModelError("its header does not match its trees")
    for number, tree in enumerate(trees):
        if not _is_sound(_fields(tree), feature_count=int(fields["max_feature_idx"]) + 1):
            raise ModelError(f"its tree {number} is damaged")
    # Given the sizes, LightGBM reads the trees in threads, where any error aborts the process.
    return re.sub(r"^tree_sizes=.*\n", "", text, flags=re.MULTILINE)


def _fields(block: str) -> dict[str, str]:
    return dict(line.split("=", 1) for line in block.split("\n") if "=" in line)


def _counts_agree(header: dict[str, str], trees: list[str]) -> bool:
    """Whether each tree has its stated size, and each place that gives the number of outputs gives the same."""
    outputs_per_row = int(header["num_class"])
    repeats = [header["num_tree_per_iteration"], *re.findall(r"num_class:(\d+)", header.get("objective", ""))]
    if outputs_per_row < 1 or any(int(count) != outputs_per_row for count in repeats):
        return False
    stated_sizes = [int(size) for size in header["tree_sizes"].split()]
    return stated_sizes == [len(tree) for tree in trees] and len(trees) % outputs_per_row == 0


def _is_sound(tree: dict[str, str], feature_count: int) -> bool:
    """Whether the nodes form a tree and point only at what exists. LightGBM follows them unchecked."""

    def integers(name: str) -> list[int]:
        return [int(number) for number in tree.get(name, "").split()]

    leaf_count = int(tree["num_leaves"])
    if leaf_count != len(tree["leaf_value"].split()) or leaf_count < 1:
        return False
    features = integers("split_feature") + integers("leaf_features")
    if not all(0 <= feature < feature_count for feature in features):
        return False
    if leaf_count == 1:
        return True
    leaves_and_branches = [*range(-leaf_count, 0), *range(1, leaf_count - 1)]
    if sorted(integers("left_child") + integers("right_child")) != leaves_and_branches:
        return False
    # A split on categories has an odd type, and its threshold is the number of a set of them.
    splits = zip(integers("decision_type"), tree["threshold"].split(), integers("split_feature"), strict=True)
    category_sets = [float(threshold) for kind, threshold, _ in splits if kind % 2]
    boundaries = integers("cat_boundaries")
    sets_exist = all(0 <= number < int(tree["num_cat"]) for number in category_sets)
    return sets_exist and boundaries == sorted(boundaries) and min(boundaries, default=0) == 0
