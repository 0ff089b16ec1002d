"""The reasons, cautions and hardness that accompany a ranking."""
