"""Loading a saved model."""

import os

from kronlink import baselines, models
from kronlink.models import LinkModel
from kronlink.models.archive import read_archive


def load(path: str | os.PathLike[str]) -> LinkModel:
    """Read a model that `save` wrote. No code in the file is run.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    LinkModel
        The fitted model, with its parameters, names and network.

    Raises
    ------
    ValueError
        If the file is truncated, damaged, of another kind, or from a later release.
    """
    from kronlink import auto

    classes = {
        name: value
        for module in (models, baselines, auto)
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, LinkModel)
    }
    model: LinkModel = read_archive(path, classes)
    return model
