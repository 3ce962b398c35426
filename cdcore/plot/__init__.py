"""Pictures of communities, drawn with matplotlib.

Each function draws on the ``ax`` that it is given, or else on a new pyplot figure, and returns the
``Axes``. A community has the same color in every picture.
"""

from cdcore._utils.extras import import_extra

import_extra("matplotlib", "a plot", "plot")

from cdcore.plot._adjacency import adjacency
from cdcore.plot._benchmark import benchmark
from cdcore.plot._choice import choice
from cdcore.plot._dendrogram import dendrogram
from cdcore.plot._network import network
from cdcore.plot._scan import scan

__all__ = ["adjacency", "benchmark", "choice", "dendrogram", "network", "scan"]
