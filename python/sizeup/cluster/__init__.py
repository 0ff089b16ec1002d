"""Clusterers and PCA, with scikit-learn's conventions, and descriptions of clusters."""

from typing import TYPE_CHECKING

from sizeup.utils.lazy_imports import build_lazy_getattr

if TYPE_CHECKING:
    from sizeup.cluster.base import OnSample as OnSample
    from sizeup.cluster.description import Clusters as Clusters
    from sizeup.cluster.description import describe as describe
    from sizeup.cluster.disk_kmeans import DiskKMeans as DiskKMeans
    from sizeup.cluster.em import EM as EM
    from sizeup.cluster.farthest_first import FarthestFirst as FarthestFirst
    from sizeup.cluster.hierarchy import Agglomerative as Agglomerative
    from sizeup.cluster.hierarchy import linkage as linkage
    from sizeup.cluster.k_selection import AutoKMeans as AutoKMeans
    from sizeup.cluster.k_selection import elbow as elbow
    from sizeup.cluster.kmeans import KMeans as KMeans
    from sizeup.cluster.pca import PCA as PCA
    from sizeup.cluster.prototypes import KModes as KModes
    from sizeup.cluster.prototypes import KPrototypes as KPrototypes
    from sizeup.cluster.sklearn_adapters import Birch as Birch
    from sizeup.cluster.sklearn_adapters import Density as Density
    from sizeup.cluster.sklearn_adapters import Mixture as Mixture
    from sizeup.cluster.xmeans import XMeans as XMeans

_EXPORT_MODULES = {
    "Agglomerative": "hierarchy",
    "AutoKMeans": "k_selection",
    "Birch": "sklearn_adapters",
    "Clusters": "description",
    "Density": "sklearn_adapters",
    "DiskKMeans": "disk_kmeans",
    "EM": "em",
    "FarthestFirst": "farthest_first",
    "KMeans": "kmeans",
    "KModes": "prototypes",
    "KPrototypes": "prototypes",
    "Mixture": "sklearn_adapters",
    "OnSample": "base",
    "PCA": "pca",
    "XMeans": "xmeans",
    "describe": "description",
    "elbow": "k_selection",
    "linkage": "hierarchy",
}
__all__ = []
__all__ += _EXPORT_MODULES
__getattr__ = build_lazy_getattr(__name__, _EXPORT_MODULES)
__dir__ = __all__.copy
