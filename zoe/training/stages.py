"""The names of a run's stages, as the person sees them."""

RESPONSES = "Collecting responses"
CHECKING = "Checking the responses"
TESTING = "Answering the test set"
LABELLING = "Labelling the test sets"
MOVING = "Answering at each position"
_TRAINING = "Training epoch"


def training(epoch: int) -> str:
    return f"{_TRAINING} {epoch + 1}"


def is_training(stage: str) -> bool:
    return stage.startswith(_TRAINING)


def validation(epoch: int) -> str:
    return f"Validating epoch {epoch + 1}"
