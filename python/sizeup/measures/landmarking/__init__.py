"""Fast learners and their folds, whose errors are measures."""
