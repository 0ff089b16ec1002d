"""The ranked algorithms: registry, specifications, code generation and cross-validation."""
