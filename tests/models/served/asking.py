from benchmarks.chat_server import ChatServer
from zoe.models.answerer import ChatMessage, ChoicePrompt
from zoe.models.served.answerer import ServedAnswerer
from zoe.store.spec import Settings

KEY = "sk-test/0123456789abcdef"


def opened(server, key=None, name="small", **settings):
    address = server.url if isinstance(server, ChatServer) else server
    return ServedAnswerer(name, address, key, Settings(**settings))


def chat(text="Which?"):
    return [ChatMessage("user", text)]


def choose(answerer, text="Which?", labels="ABCD"):
    (reply,) = answerer.choose([ChoicePrompt(chat(text), 1, tuple(labels), 0)])
    return reply


def reply_to(outcome, labels="ABCD"):
    with ChatServer(lambda call: outcome) as server:
        return choose(opened(server), labels=labels)
