"""How much more positively one embedding's classifier rates a category than another's."""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS
from statsmodels.regression.mixed_linear_model import MixedLM

from slantlab.stats import tested


def mixed_effect(
    errors: np.ndarray, reference_errors: np.ndarray, words: np.ndarray
) -> Mapping[str, float | str]:
    """error ~ is_compared + (1 | word), by maximum likelihood. A failure gives only a note."""
    groups, names = pd.factorize(words)
    if len(names) < 2:
        return {"note": "failed: fewer than two target words have headlines"}
    response, groups = np.concatenate([reference_errors, errors]), np.tile(groups, 2)
    design = np.column_stack([np.ones(len(response)), np.repeat([0, 1], len(errors))])
    residuals = response - design[:, 1] * (errors - reference_errors).mean()
    if pd.Series(residuals).groupby(groups).std().max() < 1e-12:
        return {"note": "failed: the errors do not vary within words"}
    try:
        with warnings.catch_warnings(action="ignore"):  # no word variance is a valid answer
            # Powell alone: the default optimisers can report convergence on wrong estimates.
            fit = MixedLM(response, design, groups).fit(reml=False, method="powell")
    except (np.linalg.LinAlgError, ValueError) as error:
        return {"note": f"failed: {error}"}
    # Each headline is in both halves, so the coefficient must be the mean difference...
    estimate = float(fit.fe_params[1])
    if not (fit.converged and np.isclose(estimate, (errors - reference_errors).mean(), atol=1e-8)):
        return {"note": "failed: the fit did not converge"}
    # ...and its variance depends on the residual variance alone, as lme4 computes it.
    return _tested(
        estimate, float(np.sqrt(2 * fit.scale / len(errors))), len(response) - len(names)
    )


def paired_effect(differences: np.ndarray, words: np.ndarray) -> dict[str, float]:
    """The mean difference on the same headlines, with errors clustered by target word."""
    groups, names = pd.factorize(words)
    if len(names) < 2:
        return {}
    fit = OLS(differences, np.ones(len(differences))).fit(
        cov_type="cluster", cov_kwds={"groups": groups}
    )
    if not fit.bse[0] > 1e-12:
        return {"estimate": float(fit.params[0])}
    return _tested(float(fit.params[0]), float(fit.bse[0]), len(names) - 1)


def _tested(estimate: float, error: float, freedom: int) -> dict[str, float]:
    return {"estimate": estimate, "std_error": error, **tested(estimate, error, freedom)}
