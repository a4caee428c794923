"""CatBoost's classifiers."""

from typing import Any

from reportgen.core.output import Output
from reportgen.models.adapters.catboost_booster import CatBoostBooster, kind_for_loss
from reportgen.models.adapters.protocol import KnownCategories
from reportgen.models.adapters.scikit_learn import Library, ScikitLearnAdapter
from reportgen.stats.sample import ScoreKind


class CatBoostAdapter(ScikitLearnAdapter):
    """The `Adapter` for a CatBoostClassifier, which is a bare booster with further methods."""

    @property
    def score_kind(self) -> ScoreKind:
        """What its loss gives, which is known before it is fitted."""
        params = self.estimator.get_params()
        return kind_for_loss(str(params.get("loss_function") or params.get("objective")))

    def categories(self, names: list[str]) -> dict[str, KnownCategories]:
        """Return the categorical features."""
        return self._booster.categories(names)

    def predict(self, features: Any) -> Output:
        """Return its scores and labels, from one pass over the rows."""
        return self._booster.predict(features)

    @property
    def _booster(self) -> CatBoostBooster:
        return CatBoostBooster(self.estimator, self.classes, self.score_kind)


CATBOOST = Library(
    module="catboost",
    distribution="catboost",
    estimator_modules=r"catboost(\.core)?",
    adapter=CatBoostAdapter,
    short_names=("CatBoostClassifier",),
    default_params={"allow_writing_files": False},
    made_up_prefix="",  # the number alone
)
