"""LightGBM's classifiers."""

from reportgen.models.adapters.protocol import KnownCategories
from reportgen.models.adapters.scikit_learn import Library, ScikitLearnAdapter


class LightGBMAdapter(ScikitLearnAdapter):
    """The `Adapter` for an LGBMClassifier."""

    wants_category_type = True

    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the categories by feature. The booster lists them without names, so none if the counts differ."""
        booster = self.estimator.booster_
        category_lists = booster.pandas_categorical or []
        places = booster.params.get("categorical_column") or booster.params.get("categorical_feature") or []
        if len(places) != len(category_lists):
            return {}
        by_place = zip(sorted(places), category_lists, strict=True)
        return {names[place]: KnownCategories(values, is_native=True) for place, values in by_place}


LIGHTGBM = Library(
    module="lightgbm",
    distribution="lightgbm",
    estimator_modules=r"lightgbm(\.sklearn)?",
    adapter=LightGBMAdapter,
    short_names=("LGBMClassifier",),
    made_up_prefix="Column_",
)
