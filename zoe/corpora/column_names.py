"""The roles that a table's columns can have, and the names that people give them."""

import re
from functools import lru_cache

# Names in one group are equally likely, so two columns from one group are a question for the person.
_NAMES = {
    "id": "id | uid uuid guid _id pairid example_id question_id query_id sample_id idx | index",
    "group": "group group_id",
    "split": "split | set partition subset fold",
    "annotator": "annotator annotator_id worker worker_id labeler labeller rater coder",
    "dialogue": "dialogue_id dialog_id conversation_id conv_id dial_id chat_id convo_id | session_id thread_id"
    " ticket_id call_id | dialogue dialog conversation chat session thread",
    "turn": "turn turn_id turn_index turn_number turn_no turn_num utterance_index | index order position seq sequence",
    "speaker": "speaker | role from sender author who participant actor party",
    "messages": "messages conversations | transcript utterances turns | dialogue dialog conversation chat",
    "guideline": "guideline guideline_id instruction_id",
    "document": "document context passage article story doc paragraph document_text source_text | text body content",
    "passages": "passages contexts ctxs retrieved_passages retrieved_contexts retrieved documents docs paragraphs"
    " chunks options candidates passages.passage_text context.sentences",
    "question": "question questions query | prompt instruction input",
    "target": "target answer answer_text orig_answers.texts answers.text answers.input_text answer.text summary"
    " highlights gold_answer ground_truth | answers reference abstract | response output completion",
    "evidence": "evidence evidence_text rationale supporting_text support",
    "evidence_start": "evidence_start answer_start orig_answers.answer_starts answers.answer_start answer.answer_start"
    " | evidence_offset start offset start_char",
    "evidence_index": "evidence_index evidence_idx gold_index gold_idx gold_passage_index passage_index answer_index",
    "text": "text premise sentence1 text_a text1 question1 | utterance message content sentence review tweet comment"
    " body | value",
    "text_pair": "text_pair hypothesis sentence2 text_b text2 question2",
    "label": "label gold_label | labels class category sentiment intent target tag polarity | rating stars",
    "prime": "prime priming_word prime_word primed_with",
}
ROLES = tuple(_NAMES)
SUMMARY_NAMES = {"summary", "highlights", "abstract"}


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """Without case, spaces or punctuation: ` Conversation ID` is `conversation_id`."""
    return re.sub(r"[\s_\-\ufeff]+", "", name.casefold())


_RANKED = {
    role: [{plain_name(name) for name in group.split()} for group in groups.split("|")]
    for role, groups in _NAMES.items()
}
_KNOWN = {name for groups in _RANKED.values() for group in groups for name in group} | {"prediction", "predictions"}


def is_known(name: str) -> bool:
    return plain_name(name) in _KNOWN


def likeliest(role: str, columns: list[str]) -> list[str]:
    """The columns whose names suit a role best."""
    for group in _RANKED[role]:
        # A repeated header's later copies end in their number.
        if matches := [column for column in columns if plain_name(re.sub(r" \(\d+\)$", "", column)) in group]:
            return matches
    return []
