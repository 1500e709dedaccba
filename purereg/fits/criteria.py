"""Is a higher likelihood worth the parameters that it took? Information criteria.

Each is -2ℓ, for the maximised log-likelihood ℓ, plus a price for the k parameters; lower is better.

Akaike (1974), IEEE Trans. Automat. Control 19, 716. Schwarz (1978), Ann. Statist. 6, 461.
Hurvich and Tsai (1989), Biometrika 76, 297.

>>> aic(-10.0, k=3), aicc(-10.0, k=3, n=10)
(26.0, 30.0)
"""

import math
from typing import Any


def normal_log_lik(log_residual_norm: Any, n: int) -> Any:
    """The log-likelihood of n independent normal errors at the best variance, RSS / n."""
    return -n * (log_residual_norm + (math.log(2 * math.pi / n) + 1) / 2)


def aic(log_lik: float, k: int) -> float:
    """Akaike's criterion."""
    return -2 * log_lik + 2 * k


def aicc(log_lik: float, k: int, n: int) -> float:
    """The same, corrected for there being only n rows; NaN with fewer than k + 2."""
    spare = n - k - 1
    return aic(log_lik, k) + 2 * k * (k + 1) / spare if spare > 0 else math.nan


def bic(log_lik: float, k: int, n: int) -> float:
    """Schwarz's criterion, for a likelihood of n values."""
    return -2 * log_lik + math.log(n) * k
