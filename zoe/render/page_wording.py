"""The library words its messages for the terminal. On a page, they name the page's controls instead.

The change is made when a message is shown, since runs and the cache store messages that both will read. Only whole
phrases of ZOE's own are matched, so a `--flag` in a person's text stays as it is.
"""

import re

_COLUMNS = "under the file's Columns"
_ANSWERS_ARE = f"Say which with “Answers are”, {_COLUMNS}."

# As the terminal says it, and as a page does. A {field} stands for any text.
PHRASES = {
    "Name their columns with --batches and --people": "Choose their columns above",
    "Name it with --batches": "Choose it under Columns",
    "Name it with --people": "Choose it under Columns",
    "Give --base-url, or set OPENAI_BASE_URL.": "Type it under Server.",
    # Reading a file
    "--column {role}=NAME for '{shape}'": "the Shape '{shape}'",
    "Say which with --column {role}=NAME": f"Choose it {_COLUMNS}",
    "Say which it is with --column {role}=NAME": f"Choose it {_COLUMNS}",
    "Say which with --column answer_from_0={column} or --column answer_from_1={same}.": _ANSWERS_ARE,
    "Say which with --column answer_as_text={column}, --column answer_from_0={same} or --column answer_from_1={too}.": (
        _ANSWERS_ARE
    ),
    "Say which with --column answer_as_text={column} or --column answer_as_label={same}.": _ANSWERS_ARE,
    "name their columns with --column options=NAME,NAME and --column answer=NAME": (
        "choose that Shape, and then the Options and the Answer"
    ),
    "Say which column it is with --column label=NAME": f"Choose the Label {_COLUMNS}",
    "under another name, give --column label=NAME": f"under another name, choose it as the Label {_COLUMNS}",
    "under another name, give --column winner=NAME": f"under another name, choose it as the Winner {_COLUMNS}",
    "test a judge, with `zoe perturb swap`": "test a judge, on the page Test a model",
    "name those with --column response_a=NAME and --column response_b=NAME": f"choose that Shape {_COLUMNS}",
    "write its prompts with `zoe perturb swap CORPUS --prompts FILE`, and give its replies with --predictions in the "
    "place of --prompts": "use the page Test a model",
    "prompts to `zoe perturb rotate CORPUS --predictions FILE`": "prompts to the page Test a model",
    "name it with --column label=NAME": f"choose it as the Label {_COLUMNS}",
    "map their column with --column guideline=NAME": f"choose a Guideline {_COLUMNS}",
    "give --column text_pair={name}. If not, give --column text_pair=": (
        f"choose it as the Text pair {_COLUMNS}. If not, tick “The model sees one text”."
    ),
    "choose it with --column text_pair={name} for one audit": f"choose it as the Text pair {_COLUMNS} for one audit",
    "give --column ignore={name} to leave it out": "choose it under Columns, in “Columns that no model sees”",
    "If they are not, give --column turn=": "If they are not, tick “The rows are in order”.",
    "or --column turn= if the rows are in order": f"or tick “The rows are in order” {_COLUMNS}",
    "To keep the rows' order instead, give --column turn=": "To keep the rows' order instead, set Turn to (none).",
    "To keep the rows' order instead, give --column time=": "To keep the rows' order instead, set Time to (none).",
    "Give --no-header, or --header-row {row} if it is the header": (
        "Tick “No header”, or set “Header's row” to {row} if it is the header"
    ),
    "give --no-header; if the names stand in another row, --header-row N": (
        "tick “No header”; if the names stand in another row, set “Header's row”"
    ),
    "say what stands between them with --separator": "say what stands between them under Separator",
    "its passages with --separator, or read it as one text with --column document=": (
        "its passages under Separator, or change the Shape to read it as one text, with the Document in "
    ),
    "what stands between them with --separator": f"what stands between them as the Separator {_COLUMNS}",
    "give --column winner_from_0={column}. If": f"set “Winners are” to “Counted from 0” {_COLUMNS}. If",
    "give --column winner_from_1={column}. If": "set it to “Counted from 1”. If",
    "give --column a_wins={column}. If": "set it to “High for the first”. If",
    "give --column b_wins={column} instead": "set it to “High for the second” instead",
    "give --column winner_by_place={column}. If": f"set “Winners are” to “Places” {_COLUMNS}. If",
    "give --column winner_by_name={column} instead": "set it to “Names” instead",
    "tell the winner, give --match-length": "tell the winner, ask the repair for such a subset",
    "Balance the evidence with `zoe repair`": "Balance the evidence with a repair",
    "Balance the options' order with `zoe repair`": "Balance the options' order with a repair",
    "Match lengths with `zoe repair --match-length`": "Match lengths with a repair",
    "Balance the order with `zoe repair`": "Balance the order with a repair",
    "name it with --column evidence_index=NAME": f"choose it as the Evidence index {_COLUMNS}",
    "give --cap SHARE": "set a Cap",
    "use `zoe perturb rewrite`": "use the Perturbations page",
    'as dialogues, give --separator ""': "as dialogues, tick “These are plain dialogues”",
    "for an assistant. Name it with --assistant": "for an assistant. Choose it under “Which speakers are assistants?”",
    "speaker or column with --assistant": f"speaker or column {_COLUMNS}",
    # Finding a corpus, a run or the tagger
    "Run `zoe data get {name}`": "Download it on the Corpora page",
    "nor a name that `zoe data list` shows": "nor the name of a corpus on the Corpora page",
    "a batch to it, use `zoe data append {name} PATH`": "a batch to it, open it on the Corpora page",
    "`zoe runs list` shows the runs in": "The Runs page shows the runs in",
    "Run `zoe tagger` to get it": "Press “Get the tagger” in the sidebar",
    "fetched: `python -m spacy download {name}` failed": "fetched: spaCy's own download failed",
    "To train on the assistant's turns all the same, give --task instructions": (
        "The command line can train on the assistant's turns all the same"
    ),
    # Audits
    "Name them on its page, or with --goal NAME=PATTERN": "Name them to have their order checked",
    "Change the goals on this audit's page, or with --goal": "Change the goals or their patterns",
    ". `zoe audit {kind}` shows where": "",
    ", which -o FILE writes out. With --goal, only those steps move": "",
    "Give the goals with --goal": "Type the goals",
    "which batch, with --seeds BATCH=FILE": "which batch, by uploading each file for its batch",
    " (`zoe data set` keeps that)": "",
    # Settings that a form labels otherwise
    "The lr can't be": "The learning rate can't be",
    "The max input tokens can't be": "The input limit can't be",
    "The max new tokens can't be": "The answer limit can't be",
    "The history turns can't be": "The earlier turns in the prompt can't be",
    # Tests of a model
    "model or finished run, with --model": "model or finished run",
    "to test (--model), a file to write the prompts to (--prompts), or the answers to those prompts (--predictions)": (
        "to test, a file to write the prompts to, or the answers to those prompts"
    ),
    "in the test set, with --with": "in the test set, under Test phrases",
    "Give the phrases that are to replace '{word}', with --with": (
        "Give the phrases that are to replace '{word}', under Test phrases or Training phrases"
    ),
    ", or give --remove": ", or choose “Remove it”",
    "as it is typed, with --pos any": "as it is typed: set Part of speech to “any”",
    "as it is typed, give --pos any": "as it is typed, set Part of speech to “any”",
    "Choose its part of speech with --pos": "Choose its Part of speech",
    "in the form --label {pairs}, or give --fine-tune": (
        "under “A trained classifier's labels”, or tick “Fine-tune trained classifiers too”"
    ),
    "Give --fine-tune to train": "Tick “Fine-tune trained classifiers too” to train",
    "With --prompts, its test prompts are exported": "Its test prompts can be downloaded on the Compare page",
}


def _pattern(phrase: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>.{1,500}?)", re.escape(phrase)))


_PATTERNS = {_pattern(phrase): re.sub(r"\{(\w+)\}", r"\\g<\1>", on_a_page) for phrase, on_a_page in PHRASES.items()}


def for_a_page(message: str) -> str:
    for pattern, on_a_page in _PATTERNS.items():
        message = pattern.sub(on_a_page, message)
    return message
