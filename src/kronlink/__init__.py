"""Predict the missing links of a network."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kronlink._job import watch_for_early_errors

if TYPE_CHECKING:
    from kronlink import baselines as baselines
    from kronlink import datasets as datasets
    from kronlink import metrics as metrics
    from kronlink._config import show_config as show_config
    from kronlink.auto import AutoLink as AutoLink
    from kronlink.auto import tune as tune
    from kronlink.evaluation import Report as Report
    from kronlink.evaluation import evaluate as evaluate
    from kronlink.io import load as load
    from kronlink.io import read_features as read_features
    from kronlink.io import read_links as read_links
    from kronlink.io import read_sequences as read_sequences
    from kronlink.io import read_similarity as read_similarity
    from kronlink.models import LatentFeatureSVM as LatentFeatureSVM
    from kronlink.models import LinkPropagation as LinkPropagation
    from kronlink.network import Distances as Distances
    from kronlink.network import Edges as Edges
    from kronlink.network import Features as Features
    from kronlink.network import Network as Network
    from kronlink.network import Sequences as Sequences

__version__ = "0.1.0"

watch_for_early_errors()

# Names are imported on first use: pandas and scikit-learn take a second to load.
_HOMES = {
    "AutoLink": "auto",
    "Distances": "network",
    "Edges": "network",
    "Features": "network",
    "LatentFeatureSVM": "models",
    "LinkPropagation": "models",
    "Network": "network",
    "Report": "evaluation",
    "Sequences": "network",
    "evaluate": "evaluation",
    "load": "io",
    "read_features": "io",
    "read_links": "io",
    "read_sequences": "io",
    "read_similarity": "io",
    "show_config": "_config",
    "tune": "auto",
}
_SUBMODULES = ("baselines", "datasets", "metrics")
__all__ = [*_HOMES, *_SUBMODULES]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"kronlink.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'kronlink' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"kronlink.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
