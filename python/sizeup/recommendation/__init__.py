"""`recommend`, its result `Advice`, verification and explanations."""
