"""The JSON renderer. Its output is strict JSON, in which NaN and infinity are null."""

import json
import math
from dataclasses import is_dataclass

import numpy as np
import pandas as pd


def render_json(content: object) -> str:
    """Serialise containers, frames, arrays and dataclasses that have `to_dict`."""
    return json.dumps(_convert_to_builtin(content), indent=2, allow_nan=False)


def _convert_to_builtin(value: object) -> object:
    match value:
        case pd.DataFrame():
            return _convert_to_builtin(value.to_dict("index"))
        case dict() | pd.Series():
            return {key: _convert_to_builtin(member) for key, member in value.items()}
        case np.ndarray() | np.generic():
            return _convert_to_builtin(value.tolist())
        case list() | tuple():
            return list(map(_convert_to_builtin, value))
        case float() if not math.isfinite(value):
            return None
    if is_dataclass(value) and hasattr(value, "to_dict"):
        return _convert_to_builtin(value.to_dict())
    return value
