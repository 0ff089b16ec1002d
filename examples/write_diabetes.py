"""Write scikit-learn's diabetes table as CSV: python examples/write_diabetes.py FILE"""

import sys
from pathlib import Path

from sklearn.datasets import load_diabetes

path = Path(sys.argv[1])
path.parent.mkdir(parents=True, exist_ok=True)
frame = load_diabetes(as_frame=True, scaled=False).frame
frame.rename(columns={"target": "progression"}).to_csv(path, index=False)
