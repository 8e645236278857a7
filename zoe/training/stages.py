"""The names of a run's stages, as the person sees them."""

RESPONSES = "Collecting responses"
CHECKING = "Checking the responses"
TESTING = "Answering the test set"
LABELLING = "Labelling the test sets"
MOVING = "Answering at each position"


def training(epoch: int) -> str:
    return f"Training epoch {epoch + 1}"


def validation(epoch: int) -> str:
    return f"Validating epoch {epoch + 1}"
