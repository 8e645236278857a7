"""What is said of a training run."""

from pathlib import Path
from typing import Any

from zoe.core.wording import counts
from zoe.experiments.describe import ComparedView
from zoe.experiments.servers import server_facts, without_idle_server
from zoe.experiments.train.export import export_model
from zoe.methods.zoe import ZoeSettings
from zoe.store.run import EpochRow, Run
from zoe.tasks import TASKS, get_task
from zoe.training.dev_score import dev_score_in_words


class TrainingView(ComparedView):
    def subtitle(self, run: Run) -> str:
        """A model in a folder is called by its last part."""
        task, model = TASKS[run.spec.settings.task], str(run.spec.settings.model)
        return f"{task.label}, {Path(model).name if Path(model).is_absolute() else model}"

    def facts(self, run: Run) -> dict[str, str]:
        settings = run.spec.settings
        return {
            "Task": TASKS[settings.task].label,
            "Model": str(settings.model),
            **server_facts(settings),
            "Examples": f"{settings.train_size} train, {settings.dev_size} dev, {settings.test_size} test",
            **self.test_set_facts(run),
            "Prompt": settings.prompt or _without_a_prompt(run),
            **_training_facts(run),
        }

    def used_settings(self, run: Run) -> dict[str, Any]:
        return without_idle_server(super().used_settings(run))

    def export(self, run: Run, folder: Path) -> None:
        export_model(run, folder)


def _without_a_prompt(run: Run) -> str:
    """Before format 5, no record had a chat."""
    return "the chats' own messages" if run.spec.format >= 5 else get_task(run.spec.settings.task).defaults()[0]


def _training_facts(run: Run) -> dict[str, str]:
    settings, listed = run.spec.settings, {}
    epochs: list[EpochRow] = run.rows("epochs")
    if epochs:
        listed["Trained on"] = "biased examples only" if settings.train_on == "biased" else "the data as it is"
        listed["Training"] = f"learning rate {settings.lr:g}, batch size {settings.batch_size}, seed {settings.seed}"
        if settings.lora:
            listed["Training"] += f", LoRA of rank {settings.lora_rank}"
        listed[f"Dev {dev_score_in_words(run)}"] = ", ".join(
            f"epoch {row['epoch']}: {row['dev_score']:.3f}{' (kept)' if row['best'] else ''}" for row in epochs
        )
    if choice := run.note("choice"):
        listed["Choice"] = choice["reason"]
    if alignment := run.note("alignment"):
        zoe = ZoeSettings.of(settings)
        least = "" if alignment["threshold"] is None else f" at a threshold of {alignment['threshold']:g}"
        listed["Responses"] = (
            f"{alignment['kept']:,} of {zoe.responses_from or 'its own'} kept{least} and weighted by "
            f"α = {zoe.alpha:g}; dropped: {counts(alignment['dropped'])}"
        )
    return listed
