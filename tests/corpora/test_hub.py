"""`datasets` loads a local folder in the Hub's layout through the same call as a Hub name, so no network is needed."""

import pytest

import zoe
from tests.corpora.tables import as_json_lines, save
from zoe.corpora.catalogue import catalogue
from zoe.corpora.download import get_corpus


@pytest.fixture(autouse=True)
def datasets(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hub-cache")
    return datasets


@pytest.fixture
def reviews(datasets):
    features = datasets.Features(
        {"sentence": datasets.Value("string"), "label": datasets.ClassLabel(names=["bad", "good"])}
    )
    return datasets.Dataset.from_dict({"sentence": ["a", "b", "c"], "label": [1, 0, -1]}, features)


def repository(folder, splits, configurations=("one", "two")):
    listed = "".join(f"- config_name: {name}\n  data_dir: {name}\n" for name in configurations)
    save(folder / "README.md", f"---\nconfigs:\n{listed}---\n")
    for name in configurations:
        (folder / name).mkdir()
        for split, rows in splits.items():
            rows.to_parquet(folder / name / f"{split}.parquet")
    return folder


def labels(corpus):
    return [(record.split, record.label) for record in corpus.usable()]


def test_a_hub_data_set_keeps_its_configuration_splits_and_label_names(tmp_path, reviews):
    folder = repository(tmp_path / "repo", {"train": reviews, "validation": reviews.select([0])})
    corpus = zoe.load(f"hf:{folder}:two")
    assert labels(corpus) == [("train", "good"), ("train", "bad"), ("dev", "good")]
    assert corpus.source.skipped == {"no label": 1}
    assert labels(zoe.load(folder / "two")) == labels(corpus)  # its Parquet files, read without `datasets`
    with pytest.raises(zoe.InputError, match=r"'one', 'two'.*:CONFIG"):
        zoe.load(f"hf:{folder}")


def test_folders_from_save_to_disk(tmp_path, datasets, reviews):
    reviews.save_to_disk(tmp_path / "single")
    datasets.DatasetDict(test=reviews).save_to_disk(tmp_path / "several")
    assert labels(zoe.load(tmp_path / "single")) == [("all", "good"), ("all", "bad")]
    assert labels(zoe.load(tmp_path / "several")) == [("test", "good"), ("test", "bad")]


def test_a_loading_script_is_not_run(tmp_path):
    save(tmp_path / "repo" / "repo.py", f"open({str(tmp_path / 'ran')!r}, 'w')")
    save(tmp_path / "repo" / "train.jsonl", as_json_lines([{"text": "a"}]))
    with pytest.raises(zoe.InputError, match="runs no such code"):
        zoe.load(f"hf:{tmp_path / 'repo'}")
    assert not (tmp_path / "ran").exists()


def test_a_catalogue_corpus_on_the_hub_is_fetched_through_datasets(tmp_path, datasets):
    news = datasets.Dataset.from_dict({"article": ["It rained. It fell."], "highlights": ["It fell"], "id": ["a"]})
    folder = repository(tmp_path / "repo", dict.fromkeys(["train", "validation", "test"], news))
    get_corpus(catalogue()["cnn_dailymail"].model_copy(update={"hub": f"{folder}:one"}), lambda *_: None)
    assert zoe.load("cnn_dailymail").source.splits == {"train": 1, "dev": 1, "test": 1}
