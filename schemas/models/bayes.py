"""Multinomial naive Bayes."""

from schemas.labelled import LabelledSettings
from schemas.training import AddKSettings


class BayesSettings(AddKSettings, LabelledSettings):
    model = "bayes"


MODELS = {BayesSettings.model: BayesSettings}
