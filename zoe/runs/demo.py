"""The quick demo, whose results also ship as the example runs."""

from zoe.corpora.loading import load_corpus
from zoe.experiments.plan import Plan, plan_training
from zoe.methods import DEFAULT_METHODS
from zoe.store.spec import Settings

DEMO_CORPUS = "demo-qa"
DEMO_SETTINGS = Settings(model="google/flan-t5-small", train_size=160, dev_size=24, epochs=1, max_new_tokens=48)


def plan_demo() -> Plan:
    return plan_training(load_corpus(DEMO_CORPUS), DEFAULT_METHODS, DEMO_SETTINGS)
