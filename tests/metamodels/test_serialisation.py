"""Loading a stored meta-model, or fitting one from a knowledge base."""

import io
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

import sizeup
from sizeup.metamodels.serialisation import read_stored_model
from sizeup.metamodels.supervised import SupervisedMetaModel
from sizeup.metamodels.training_data import MetaTrainingData
from tests.support import make_mixed_table


@pytest.fixture
def knowledge_copy(tmp_path):
    return shutil.copy(sizeup.KnowledgeBase.open().path, tmp_path / "copy.db")


def execute_sql(path, *statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(*statement)


def test_stored_model_matches_refitted_model():
    knowledge = sizeup.KnowledgeBase.open()
    training_data = MetaTrainingData.build_for_advice(knowledge, "regression")
    stored = read_stored_model(knowledge, "regression")
    fitted = SupervisedMetaModel.fit(training_data)
    np.testing.assert_allclose(
        stored.ranker.linear_model.coefficients, fitted.ranker.linear_model.coefficients, atol=1e-8
    )
    measures = training_data.measures.iloc[0]
    estimates = [model.predict_distribution(measures).log_errors for model in (stored, fitted)]
    np.testing.assert_allclose(*estimates, atol=0.03)  # Rounding may move a rng cut.


def test_recommend_rejects_pickled_array_in_stored_model(knowledge_copy):
    archive = io.BytesIO()
    np.savez(archive, task=np.array([print], dtype=object))
    execute_sql(knowledge_copy, "UPDATE models SET arrays = ?", (archive.getvalue(),))
    with pytest.raises(sizeup.InputError, match="damaged"):
        sizeup.recommend(make_mixed_table(), target="sold", knowledge=knowledge_copy)


def test_recommend_ranks_only_algorithms_in_knowledge_base(knowledge_copy):
    execute_sql(knowledge_copy, "DELETE FROM models")
    execute_sql(knowledge_copy, "DELETE FROM runs WHERE algorithm NOT IN ('knn', 'lda', 'tree')")
    advice = sizeup.recommend(make_mixed_table(), target="sold", knowledge=knowledge_copy)
    assert set(advice.ranking.index) == {"knn", "lda", "tree"}


def test_recommend_names_algorithm_with_stale_results(knowledge_copy):
    execute_sql(knowledge_copy, "DELETE FROM models")
    execute_sql(knowledge_copy, "UPDATE runs SET version = '0' WHERE algorithm = 'knn'")
    with pytest.raises(sizeup.InputError, match="other versions of 'knn'"):
        sizeup.recommend(make_mixed_table(), target="sold", knowledge=knowledge_copy)


def test_recommend_refits_model_with_outdated_digest(knowledge_copy):
    execute_sql(knowledge_copy, "UPDATE models SET digest = 'outdated', arrays = x'00'")
    execute_sql(knowledge_copy, "DELETE FROM runs WHERE algorithm NOT IN ('lda', 'tree')")
    advice = sizeup.recommend(make_mixed_table(), target="sold", knowledge=knowledge_copy)
    assert set(advice.ranking.index) == {"lda", "tree"}
