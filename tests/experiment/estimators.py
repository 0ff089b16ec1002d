"""An estimator with selectable faults, in a module that child processes can import."""

import ctypes
import os
import re
import sys
import time

import numpy as np
from sklearn.dummy import DummyRegressor


class FaultyRegressor(DummyRegressor):
    def __init__(self, fault="none"):
        super().__init__()
        self.fault = fault

    def fit(self, X, y):
        match self.fault:
            case "raises":
                raise ZeroDivisionError("on purpose")
            case "segfaults":
                ctypes.string_at(0)
            case "exits":
                os._exit(7)
            case "calls_exit":
                sys.exit(0)
            case "hangs":  # In native code that holds the GIL.
                re.fullmatch(r"(a+)+b", "a" * 99)
            case "allocates":
                self.arrays = [np.ones(10**7) for _ in range(40)]
            case "prints":
                os.write(1, b"noise on standard output")
            case "sleeps":
                time.sleep(0.9)
        return super().fit(X, y)
