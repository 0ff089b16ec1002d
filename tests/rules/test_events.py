import numpy as np
import pandas as pd

from sizeup.rules import event_rules


def test_event_rules_find_the_trends_that_precede_the_event():
    rng = np.random.default_rng(0)
    changes = pd.DataFrame(rng.choice([-1.0, 0, 1], (400, 3)), columns=["heat", "flow", "hum"])
    alarm = (changes["heat"].shift(2) > 0) & (changes["flow"].shift(1) < 0)
    best_rule = event_rules(changes.cumsum().assign(alarm=alarm), target="alarm")[0]
    assert set(best_rule.conditions) == {"heat rose 2 steps before", "flow fell 1 step before"}
    assert best_rule.rows.tolist() == alarm.index[alarm & (alarm.index > 3)].tolist()
    assert best_rule.accuracy == 1
