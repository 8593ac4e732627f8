"""Statistics on count profiles: percent model affinity and bias-corrected discrete kernels."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Names load on first use, so that array work never pays for pandas or Matplotlib.
_NAMES_BY_MODULE = {
    "api.assess": ["assess"],
    "api.compare": ["Comparison", "compare"],
    "api.index": ["pma"],
    "api.interval": ["Difference", "Estimate", "difference", "estimate"],
    "api.models": ["build_model"],
    "api.moments": ["Moments", "moments", "sample_size"],
    "api.pairwise": ["pairwise"],
    "api.plan": ["Plan", "plan"],
    "api.significance": ["PMATestResult", "pma_test"],
    "api.smooth": ["smooth"],
    "api.smooth_table": ["SmoothedGroups", "smooth_table"],
    "api.smoothed_pmf": ["SmoothedPMF"],
    "api.smoothing_theory": ["SmoothingTheory", "smoothing_theory"],
    "assessment.model": ["Model"],
    "assessment.model_file": ["load_model", "save_model"],
    "assessment.result": ["Assessment"],
    "errors": ["InputError"],
    "output.plots.heatmap": ["plot_matrix"],
    "studies.pma": ["study_pma"],
    "studies.smoothing": ["study_smoothing"],
    "studies.study": ["Study"],
    "tables.count_table": ["CountTable"],
    "tables.read": ["read_counts"],
}
_MODULE_BY_NAME = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_BY_NAME)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_BY_NAME:
            raise AttributeError(f"module 'pmastat' has no attribute {name!r}")
        value = getattr(import_module(f"pmastat.{_MODULE_BY_NAME[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
