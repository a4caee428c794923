"""Whether a fitted model's classes are the target's, and the `labels` that would make them so."""

import json
import re
from collections.abc import Sequence

from reportgen.core.classes import in_order, meaning
from reportgen.errors import InputError, listed, quoted, suggestion
from reportgen.inputs.labels import may_mean_missing
from reportgen.inputs.table import Coded
from reportgen.spec.load import LoadedSpec

_MOST_IN_EXAMPLE = 12


def refuse_shifted_classes(loaded: LoadedSpec, name: str, labels: Sequence[str], target: Coded) -> None:
    """Refuse codes, or a misspelling in `labels`, that match some of the target's classes and leave others over.

    Either side alone may have a further class: the rows can lack one, and the model may never have seen one.
    """
    spec = loaded.spec
    present = {meaning(value): value for value in target.values if not may_mean_missing(value)}
    known = {meaning(label) for label in labels}
    spare = [label for label in labels if meaning(label) not in present]
    unknown = [value for key, value in present.items() if key not in known]
    if not spare or not unknown or len(spare) == len(labels):
        return
    given = spec.named_models[name].labels
    declared = {meaning(label) for label in spec.classes or ()}
    for code, label in given.items():
        if label in spare and meaning(label) not in {*declared, meaning(code)}:
            raise InputError(
                f"{loaded.model_at(name, 'labels')}: no row has the class {quoted(label)}. "
                f"{suggestion(label, unknown, 'classes that are left')} If it is a class, list it under `classes`."
            )
    if not given and are_codes(labels):
        raise unmatched_classes(loaded.model_at(name, "file"), labels, list(present.values()))


def are_codes(labels: Sequence[str]) -> bool:
    """Return whether a model's classes are 0, 1, 2 and so on, as a label encoder leaves them."""
    return [meaning(label) for label in labels] == list(range(len(labels)))


def unmatched_classes(at: str, labels: Sequence[str], classes: Sequence[str]) -> InputError:
    """Return the error for a model whose classes are not the target's, with the line to add."""
    problem = f"{at}: the model's classes ({listed(labels)}) are not the target's ({listed(classes)})."
    if are_codes(labels) and len(labels) == len(classes) <= _MOST_IN_EXAMPLE:
        pairs = [f"{as_yaml(code)}: {as_yaml(label)}" for code, label in zip(labels, in_order(classes), strict=True)]
        return InputError(
            f"{problem} Say which is which, under the model. If they were coded in sorted order, as LabelEncoder "
            f"does, that is `labels: {{{', '.join(pairs)}}}`."
        )
    example = f"{as_yaml(labels[0])}: LABEL, {as_yaml(labels[-1])}: LABEL"
    return InputError(f"{problem} Say which is which, under the model: `labels: {{{example}}}`.")


def as_yaml(name: str) -> str:
    """Return a name as it can be pasted between a spec's brackets."""
    is_plain = re.fullmatch(r"\w[\w.-]*", name) and name.casefold() != "null"
    return name if is_plain else json.dumps(name, ensure_ascii=False)
