"""An algorithm's pipeline as Python source, using scikit-learn's classes where they exist."""

from dataclasses import dataclass
from functools import partial

from sizeup.data.sample import Sample
from sizeup.data.table import Table
from sizeup.portfolio.estimator_spec import EstimatorSpec, make_sizeup_spec, make_sklearn_spec
from sizeup.portfolio.registry import Algorithm
from sizeup.portfolio.source_formatter import SourceFormatter
from sizeup.portfolio.specifications import (
    GRID_SEARCH_PATH,
    INNER_FOLDS_PATH,
    MLP_PATH_PREFIX,
    TUNED_SVC_PATH,
)
from sizeup.preprocessing.encoding import MAX_INDICATORS

_PARSER_PATH = "learners.ColumnParser"


@dataclass(frozen=True)
class _Expression:
    """Source that is written verbatim."""

    text: str

    def __repr__(self) -> str:
        return self.text


def generate_source(algorithm: Algorithm, table: Table, seed: int, read_call: str | None) -> str:
    """Return source that sets `model`, a pipeline for raw rows. With `read_call`, it is fitted."""
    sample = table.to_sample()
    options: dict[str, object] = {"weekdays": True} if sample.date_indices else {}
    if read_call is None:
        parser = _build_parser_spec(table, options)
        imports, assignment = _format_pipeline(algorithm, sample, seed, parser)
        return f"{imports}\n\n{assignment}"
    parser = make_sizeup_spec(_PARSER_PATH, _Expression("table.schema"), **options)
    imports, assignment = _format_pipeline(algorithm, sample, seed, parser)
    is_clustering = algorithm.task == "clustering"
    lines = [
        "import sizeup",
        imports,
        "",
        f"table = {read_call}",
        assignment,
        "X, y = table.split()",
        "labels = model.fit_predict(X)" if is_clustering else "model.fit(X, y)",
    ]
    return "\n".join(lines)


def _build_parser_spec(table: Table, options: dict[str, object]) -> EstimatorSpec:
    """Specify a `ColumnParser` that infers the table's schema again from the training rows."""
    features = table.schema.features
    types = {
        column.name: column.column_type for column in features if column.column_type != "number"
    }
    options = dict(options)
    dropped_names = [column.name for column in table.schema.columns if column.exclusion_reason]
    if table.target is not None:
        dropped_names.append(table.target)
    if dropped_names:
        options["drop"] = dropped_names
    if any(column.decimal == "," for column in features):
        options["decimal"] = ","
    field_orders = {column.date_format.dayfirst for column in features} - {None}
    if len(field_orders) == 1:
        options["dayfirst"] = field_orders.pop()
    arguments = [types] if types else []
    return make_sizeup_spec(_PARSER_PATH, *arguments, **options)


def _format_pipeline(
    algorithm: Algorithm, sample: Sample, seed: int, parser: EstimatorSpec
) -> tuple[str, str]:
    """Return the import statements, and the statement that sets `model`."""
    encoders = _build_encoder_specs(algorithm, sample)
    if algorithm.is_built_in:
        model = algorithm.build_spec(sample, seed)
    else:
        model = algorithm.build_estimator(sample, seed)
    pipeline = make_sklearn_spec("pipeline.make_pipeline", parser, *encoders, model)
    rewrite_spec = partial(
        _replace_wrapper, is_classification=sample.task == "classification", seed=seed
    )
    formatter = SourceFormatter(rewrite_spec, round_floats=algorithm.is_built_in)
    assignment = formatter.format_value(pipeline, prefix="model = ")
    return formatter.format_imports(), assignment


def _build_encoder_specs(algorithm: Algorithm, sample: Sample) -> list[EstimatorSpec]:
    """Specify the steps between the parser and the model."""
    if algorithm.accepts_categories:
        return []
    scaler = make_sklearn_spec("preprocessing.StandardScaler")
    imputer = make_sklearn_spec("impute.SimpleImputer", strategy="median", add_indicator=True)
    if algorithm.task == "clustering":
        numeric_steps = [scaler, make_sklearn_spec("impute.KNNImputer")]
    elif algorithm.is_model_tree:
        numeric_steps = [imputer]
    else:
        numeric_steps = [imputer, scaler]
    if not sample.categorical.any() and not sample.date_indices:
        return numeric_steps

    if algorithm.is_model_tree:  # A model tree needs the levels ordered by their mean target.
        encoder = make_sklearn_spec("preprocessing.TargetEncoder", target_type="continuous")
    else:
        encoder = make_sklearn_spec(
            "preprocessing.OneHotEncoder",
            handle_unknown="infrequent_if_exist",
            max_categories=MAX_INDICATORS,
            sparse_output=False,
        )
    numeric_pipeline = make_sklearn_spec("pipeline.make_pipeline", *numeric_steps)
    numeric_selector = make_sklearn_spec("compose.make_column_selector", dtype_include="number")
    transformer = make_sklearn_spec(
        "compose.make_column_transformer", (numeric_pipeline, numeric_selector), remainder=encoder
    )
    return [transformer]


def _replace_wrapper(spec: EstimatorSpec, is_classification: bool, seed: int) -> EstimatorSpec:
    """Replace one of sizeup's wrappers by its nearest equivalent in scikit-learn.

    The wrappers only add support for tiny classes, add probabilities, or suppress warnings.
    """
    path = spec.dotted_name.removeprefix("sizeup.")
    splitter = "StratifiedKFold" if is_classification else "KFold"
    folds = make_sklearn_spec(f"model_selection.{splitter}", 3, shuffle=True, random_state=seed)
    make_search_spec = partial(make_sklearn_spec, "model_selection.GridSearchCV")
    if path == GRID_SEARCH_PATH:
        model, grid = spec.arguments[:2]
        scoring = "neg_log_loss" if is_classification else "neg_mean_squared_error"
        return make_search_spec(model, grid, scoring=scoring, cv=folds)
    if path == TUNED_SVC_PATH and spec.arguments:
        grid = spec.arguments[0]
        return make_search_spec(make_sklearn_spec("svm.SVC"), grid, cv=folds)
    if path.startswith(MLP_PATH_PREFIX):
        estimator_suffix = path.removeprefix(MLP_PATH_PREFIX)
        return make_sklearn_spec(f"neural_network.MLP{estimator_suffix}", **spec.keywords)
    if path == INNER_FOLDS_PATH:
        return folds
    return spec
