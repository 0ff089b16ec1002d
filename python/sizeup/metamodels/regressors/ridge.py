"""Weighted ridge regression as plain arrays."""

from dataclasses import dataclass

import numpy as np

from sizeup.utils.arrays import FloatArray


@dataclass(frozen=True, eq=False)
class Ridge:
    """A linear model that does not extrapolate: inputs are clipped to the training range."""

    input_min: FloatArray
    input_max: FloatArray
    input_mean: FloatArray
    coefficients: FloatArray
    target_mean: FloatArray

    @classmethod
    def fit(
        cls, inputs: FloatArray, targets: FloatArray, weights: FloatArray, penalty: float
    ) -> Ridge:
        input_mean = np.average(inputs, 0, weights)
        target_mean = np.average(targets, 0, weights)
        centred = inputs - input_mean
        weighted = centred.T * weights
        gram = weighted @ centred + penalty * np.eye(len(input_mean))
        coefficients = np.linalg.solve(gram, weighted @ (targets - target_mean))
        training_inputs = inputs[weights > 0]  # A held-out table has weight 0.
        return cls(
            input_min=training_inputs.min(axis=0),
            input_max=training_inputs.max(axis=0),
            input_mean=input_mean,
            coefficients=coefficients.astype(np.float64),
            target_mean=target_mean,
        )

    def predict(self, inputs: FloatArray) -> FloatArray:
        centred = inputs.clip(self.input_min, self.input_max) - self.input_mean
        return self.target_mean + centred @ self.coefficients
