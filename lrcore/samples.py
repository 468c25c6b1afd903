"""The sample files that ship with the dashboard."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from lrcore.helpers.app import APP_FOLDER

if TYPE_CHECKING:
    from lrcore.tables import Dataset, Table


class Sample(NamedTuple):
    """A file in sample_data/. In a table of scores, `target` is the label column."""

    name: str
    title: str
    target: str
    group: str | None = None

    @property
    def path(self) -> Path:
        return APP_FOLDER / "sample_data" / f"{self.name}.csv"


def _by_name(*samples: Sample) -> dict[str, Sample]:
    return {sample.name: sample for sample in samples}


FEATURES = _by_name(
    Sample("breast_cancer", "Breast cancer: 30 measurements, 2 diagnoses", "diagnosis"),
    Sample("vowel", "Vowels: 15 speakers, 11 vowels", "vowel", "speaker"),
    Sample("house_votes", "House votes: 16 votes with gaps, 2 parties", "party"),
    Sample("soybean", "Soybean: 35 symptoms, 19 diseases", "disease"),
    Sample("glass", "Glass: 9 skewed measurements, 6 types", "type"),
    Sample("zoo", "Zoo: 101 named animals, 7 types", "type"),
)
SCORES = _by_name(
    Sample("simulated_scores", "Simulated scores with a bias in each group", "label", "group"),
    Sample("vowel_scores", "Vowel scores: 15 speakers, 11 vowels", "vowel", "speaker"),
)
SAMPLES = FEATURES | SCORES


def load(name: str) -> "Table":
    """The sample called `name`, read as any other file is."""
    from lrcore import tables

    if name not in SAMPLES:
        raise ValueError(f"there is no sample {name!r}; choose from {', '.join(SAMPLES)}")
    return tables.read_table(SAMPLES[name].path)


def dataset(name: str) -> "Dataset":
    """The features, labels and groups of the sample called `name`."""
    from lrcore import tables

    return tables.dataset(load(name), SAMPLES[name].target, SAMPLES[name].group)
