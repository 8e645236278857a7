"""The roles that a table's columns can have, and the names that people give them."""

import re
from collections.abc import Iterable
from functools import lru_cache

_USERS = "user customer human client"
_ASSISTANTS = "assistant agent bot"
_USER_TEXTS = "user_input user_message user_utterance user_query user_turn user_text customer_message"
_USER_TEXTS += " customer_reply customer_response customer_text user_reply user_response"
_ASSISTANT_TEXTS = "reply assistant_response assistant_message agent_response agent_message agent_reply bot_response"
_ASSISTANT_TEXTS += " agent_question agent_text assistant_reply bot_message bot_prompt bot_reply"

# Names in one group are equally likely, so two columns from one group are a question for the person.
_NAMES = {
    "id": "id | uid uuid guid _id pairid example_id question_id query_id sample_id idx | index",
    "group": "group group_id",
    "split": "split | set partition subset fold",
    "annotator": "annotator annotator_id worker worker_id labeler labeller rater coder | annotated_by completed_by"
    " | user",
    "dialogue": "dialogue_id dialog_id conversation_id conv_id dial_id chat_id convo_id | session_id thread_id"
    " ticket_id call_id | dialogue dialog conversation chat session thread | case_id interaction_id transcript_id"
    " ticket",
    "turn": "turn turn_id turn_index turn_idx turn_number turn_no turn_num utterance_index utterance_idx"
    " message_index message_number | index order position seq sequence | utterance_id message_id msg_id step | id",
    "time": "timestamp time_stamp sent_at message_time | datetime time ts created_at create_time created sent"
    " sent_time send_time posted_at created_utc time_utc timestamp_utc timestamp_ms epoch unix_time"
    " | start_time date",
    "speaker": "speaker | role from sender author who participant actor party | speaker_role speaker_type sender_type"
    " author_type author_role user_type | speaker_name speaker_id sender_name author_name user username user_name",
    "messages": "messages conversations | transcript utterances turns | dialogue dialog conversation chat",
    "prompt": f"prompt | {_USER_TEXTS} | {_USERS} | input",
    "response": f"completion | response | {_ASSISTANT_TEXTS} | {_ASSISTANTS} | output",
    "guideline": "guideline guideline_id instruction_id",
    "document": "document context passage article story doc paragraph document_text source_text | knowledge"
    " | text body content",
    "passages": "passages contexts ctxs retrieved_passages retrieved_contexts retrieval_context retrieved documents"
    " docs paragraphs chunks options candidates passages.passage_text context.sentences | reference_contexts",
    "question": f"question questions query | prompt instruction input {_USER_TEXTS} | {_USERS}",
    "target": "target answer answer_text orig_answers.texts answers.text answers.input_text answer.text summary"
    " highlights gold_answer ground_truth reference_answer | answers reference abstract expected_output"
    f" | response output completion | {_ASSISTANT_TEXTS} | {_ASSISTANTS}",
    "evidence": "evidence evidence_text rationale supporting_text support evidences gold_passages gold_contexts"
    " supporting_passages | reference_contexts",
    "evidence_start": "evidence_start answer_start orig_answers.answer_starts answers.answer_start answer.answer_start"
    " | evidence_offset start offset start_char",
    "evidence_index": "evidence_index evidence_idx gold_index gold_idx gold_passage_index passage_index answer_index"
    " evidence_indices gold_indices positive_indices relevant_indices supporting_indices",
    "text": "text premise sentence1 text_a text1 question1 | utterance message content sentence review tweet comment"
    " body | message_text message_body review_text comment_text tweet_text | value",
    "text_pair": "text_pair hypothesis sentence2 text_b text2 question2",
    "label": "label gold_label | is_duplicate labels class category sentiment intent target tag polarity"
    " | rating stars",
    "spans": "spans entities",
    "prime": "prime priming_word prime_word primed_with",
}
ROLES = tuple(_NAMES)
IGNORE = "ignore"  # given like a role, for the columns that no model sees, with commas between them
SPEAKER_NAMES = {*_USERS.split(), *_ASSISTANTS.split()}

# Exports that keep a record's own fields inside an object, and the number that a repeated header's copies get.
_AROUND_A_NAME = re.compile(r"^(?:data|fields|row|item|inputs|outputs)\.| \(\d+\)$")


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """Without case, spaces or punctuation: ` Conversation ID` is `conversation_id`."""
    return re.sub(r"[\s_\-\ufeff]+", "", name.casefold())


_RANKED = {
    role: [{plain_name(name) for name in group.split()} for group in groups.split("|")]
    for role, groups in _NAMES.items()
}
# A speaker's name stands in many rows, and so marks none of them as the header.
_KNOWN = {name for groups in _RANKED.values() for group in groups for name in group} - SPEAKER_NAMES - {"support"}
_KNOWN |= {"prediction", "predictions"}


def is_known(name: str) -> bool:
    return plain_name(name) in _KNOWN


def by_likelihood(role: str, columns: Iterable[str]) -> list[list[str]]:
    """The columns whose names suit a role, in groups of equally likely ones, the likeliest first."""
    names = {column: plain_name(_AROUND_A_NAME.sub("", column)) for column in columns}
    groups = ([column for column, name in names.items() if name in group] for group in _RANKED[role])
    return [group for group in groups if group]


def likeliest(role: str, columns: Iterable[str]) -> list[str]:
    return next(iter(by_likelihood(role, columns)), [])
