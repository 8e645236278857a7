import pytest

import zoe
from benchmarks.prompts import without_test_documents
from zoe.experiments.splits import hold_out
from zoe.experiments.task_data import task_data, with_task
from zoe.store.spec import Settings


@pytest.mark.slow
@pytest.mark.parametrize("name", ["demo-qa", "demo-nli"])
def test_the_trial_of_prompts_has_every_document_but_the_tested_ones(name):
    def examples(corpus):
        return task_data(corpus, with_task(corpus, Settings())).examples

    corpus = zoe.load(name)
    whole = examples(corpus)
    tested = {example.group for example in hold_out(whole, 0, corpus.source.partial)[0]}
    left = {example.group for example in examples(without_test_documents(corpus))}
    assert tested and left
    assert left == {example.group for example in whole} - tested
