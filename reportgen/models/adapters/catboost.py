"""CatBoost's classifiers."""

from reportgen.models.adapters.protocol import KnownCategories
from reportgen.models.adapters.scikit_learn import Library, ScikitLearnAdapter


class CatBoostAdapter(ScikitLearnAdapter):
    """The `Adapter` for a CatBoostClassifier."""

    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the categorical features, without their categories: CatBoost keeps only hashes of them."""
        return {names[place]: KnownCategories(None) for place in self.estimator.get_cat_feature_indices()}


CATBOOST = Library(
    module="catboost",
    distribution="catboost",
    estimator_modules=r"catboost(\.core)?",
    adapter=CatBoostAdapter,
    short_names=("CatBoostClassifier",),
    default_params={"allow_writing_files": False},
    made_up_prefix="",  # the number alone
)
