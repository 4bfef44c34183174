"""The models that the command line offers, and their parameters."""

from collections.abc import Callable, Sequence
from typing import Any

import kronlink as kl
from kronlink.cli.errors import UsageError

# Lambdas, because looking a model up in the package imports scikit-learn.
MODELS: dict[str, Callable[[], Any]] = {
    "auto": lambda: kl.AutoLink(),
    "propagation": lambda: kl.LinkPropagation(),
    "paper": lambda: kl.LinkPropagation.paper(),
    "latent": lambda: kl.LatentFeatureSVM(),
    "heuristic": lambda: kl.baselines.Heuristic(),
    "kronrls": lambda: kl.baselines.KronRLS(),
    "logistic-mf": lambda: kl.baselines.LogisticMF(),
}
DEFAULT_MODEL = "auto"


def make_models(names: Sequence[str], settings: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    """Return models by name, each with those of the settings that it has a parameter for."""
    models = {name: MODELS[name]() for name in names}
    for parameter, value in settings:
        takers = [model for model in models.values() if parameter in model.get_params()]
        if not takers:
            known = sorted({name for model in models.values() for name in model.get_params()})
            raise UsageError(
                f"--set: {parameter} is no parameter of {' or '.join(models)}; "
                f"choose from {', '.join(known)}"
            )
        for model in takers:
            model.set_params(**{parameter: value})
    return models
