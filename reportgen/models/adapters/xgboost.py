"""XGBoost's classifiers."""

from reportgen.models.adapters.protocol import KnownCategories
from reportgen.models.adapters.scikit_learn import Library, ScikitLearnAdapter


class XGBoostAdapter(ScikitLearnAdapter):
    """The `Adapter` for an XGBClassifier."""

    wants_category_type = True

    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the categorical features, with their categories if the version that fitted it kept them."""
        booster = self.estimator.get_booster()
        places = [place for place, kind in enumerate(booster.feature_types or ()) if kind == "c"]
        if places and hasattr(booster, "get_categories"):
            kept = booster.get_categories(export_to_arrow=True)
            if not kept.empty():
                columns = [values for _, values in kept.to_arrow()]
                return {names[place]: KnownCategories(columns[place].to_pylist(), is_native=True) for place in places}
        return {names[place]: KnownCategories(None, is_native=True) for place in places}


XGBOOST = Library(
    module="xgboost",
    distribution="xgboost",
    estimator_modules=r"xgboost(\.sklearn)?",
    adapter=XGBoostAdapter,
    short_names=("XGBClassifier",),
    version_warnings={"older version of XGBoost": "an older XGBoost"},
)
